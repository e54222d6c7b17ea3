package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jperftest.connect.Channel;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Greeting;
import org.jperftest.connect.Link;
import org.jperftest.connect.PortChoice;
import org.jperftest.connect.SideChannel;
import org.jperftest.connect.StockChannel;
import org.jperftest.measure.Quota;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Settings;
import org.jperftest.plan.TestKind;
import org.jperftest.pool.Tally;
import org.jperftest.result.Host;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.session.Wire.Closing;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** One end of one test. It takes over a link whose greeting is done, but does not close it. */
public final class Session implements Resource {
    private final Link link;
    private final Greeting peer;
    private final boolean client;
    private final Duration timeout;
    private final Environment environment;
    private final Observer observer;
    private final Progress progress = new Progress();
    private final Findings findings;
    private final Instant startedAt = Instant.now();
    private final CloseStack resources = new CloseStack();
    private final Channel channel;
    private @Nullable Preparation preparation;
    private @Nullable OwnScript ownScript;

    public Session(
            Link link,
            Greeting peer,
            boolean client,
            Duration timeout,
            Environment environment,
            Observer observer) {
        this.link = link;
        this.peer = peer;
        this.client = client;
        this.timeout = timeout;
        this.environment = environment;
        this.observer = observer;
        findings = new Findings(observer);
        channel =
                resources.push(
                        peer.jperftest()
                                ? new SideChannel(link, client, timeout, environment.interrupted())
                                : new StockChannel(
                                        link, client, timeout, environment.interrupted()));
    }

    public Progress progress() {
        return progress;
    }

    /** Runs the test that these settings describe, as a client or as a server for that one tool. */
    public Conclusion run(Settings settings) {
        return conclude(() -> runAll(agree(settings)));
    }

    /** As a server, runs whichever test a jperftest client asks for. */
    public Conclusion serve(Function<TestKind, Settings> ownSettings) {
        return conclude(() -> runAll(Agreement.accept(ownSettings, requireOwnPeer(), timeout)));
    }

    /** As a client of jperftest, connects and warms up for calls of {@link #measure}. */
    public void open(Settings settings) {
        guard(
                () -> {
                    requireOwnPeer();
                    Stage stage = connect(agree(settings)).stage();
                    requireNonNull(ownScript).prepare(stage.sizes().getLast());
                });
    }

    /** After {@link #open}: one run of this many messages per queue pair. Throws on damage. */
    public Measurement measure(long messages) {
        guard(
                () -> {
                    requireNonNull(ownScript).row(List.of(Quota.count(messages, true)));
                    if (findings.isDamaged()) {
                        throw Verdict.damage(findings.total());
                    }
                });
        return findings.lastRow();
    }

    /** After {@link #open}: ends the test on both ends. */
    public Conclusion finish() {
        return conclude(() -> {});
    }

    private SideChannel requireOwnPeer() {
        if (channel instanceof SideChannel side) {
            return side;
        }
        throw Failure.broken(
                "The peer is stock perftest, which does not say what test it runs.",
                "start the matching tool, such as `jperftest write-bw`, with the same flags.");
    }

    private Agreement agree(Settings settings) {
        progress.enter("the agreement on the test");
        if (channel instanceof SideChannel side) {
            return client
                    ? Agreement.propose(settings, side)
                    : Agreement.accept(_ -> settings, side, timeout);
        }
        Agreement agreement = Agreement.withStock(settings, client);
        if (!settings.has(Flags.VALIDATE)) {
            findings.notice("The peer is stock perftest, so validation is off.");
        }
        return agreement;
    }

    private record Ready(Stage stage, Wiring wiring) {}

    private Ready connect(Agreement agreement) {
        progress.enter("the set-up");
        var prepared =
                new Preparation(agreement.plan(), link, channel, environment, findings, resources);
        preparation = prepared;
        Preparation.Connected connected =
                prepared.connect(peer, agreement.salt(), progress, resources);
        observer.connected(connected.setup());
        var stage =
                new Stage(
                        agreement.plan(),
                        connected.endpoint(),
                        connected.sizes(),
                        environment,
                        progress,
                        findings,
                        observer);
        if (channel instanceof SideChannel side) {
            ownScript = resources.push(new OwnScript(stage, side, prepared.laps));
        }
        return new Ready(stage, connected.wiring());
    }

    private void runAll(Agreement agreement) {
        Ready ready = connect(agreement);
        if (channel instanceof StockChannel stock) {
            new StockScript(ready.stage(), stock, ready.wiring()).run();
        } else {
            requireNonNull(ownScript).run();
        }
    }

    /** Tells the peer of any failure while the queue pairs still stand, and names the phase. */
    private void guard(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException | VirtualMachineError e) {
            throw (channel instanceof SideChannel side ? side.abort(e) : Failure.of(e))
                    .during(progress.phase());
        }
    }

    private Conclusion conclude(Runnable test) {
        var closings = new ArrayList<Closing>();
        Failure breakdown = null;
        try {
            guard(
                    () -> {
                        test.run();
                        tradeClosings(closings);
                    });
        } catch (Failure e) {
            breakdown = e;
        }
        Preparation prepared = preparation;
        if (prepared == null) {
            return new Conclusion(requireNonNull(breakdown).status(), null, Tally.EMPTY, breakdown);
        }
        Verdict verdict = Verdict.of(prepared.plan, findings, closings, breakdown);
        return new Conclusion(
                verdict.status(),
                result(prepared, verdict, closings),
                findings.total(),
                verdict.failure());
    }

    /** Adds this end's closing, and then a jperftest peer's. */
    private void tradeClosings(List<Closing> closings) {
        progress.enter("the verdict");
        Preparation prepared = requireNonNull(preparation);
        var mine =
                new Closing(
                        channel.stopRequested(),
                        findings.missedLimit(prepared.plan),
                        prepared.readCounters().changeSince(prepared.countersBefore));
        closings.add(mine);
        if (ownScript != null) {
            if (client) {
                ownScript.end();
            }
            closings.add(Wire.exchange(channel, mine, Closing.class));
        }
    }

    private TestResult result(Preparation prepared, Verdict verdict, List<Closing> closings) {
        Host local =
                prepared.local.withCounters(
                        closings.isEmpty()
                                ? prepared.readCounters().changeSince(prepared.countersBefore)
                                : closings.getFirst().counters());
        Host remote =
                prepared.remote != null && closings.size() > 1
                        ? prepared.remote.withCounters(closings.getLast().counters())
                        : prepared.remote;
        boolean software =
                local.adapter().software() || (remote != null && remote.adapter().software());
        Failure failure = verdict.failure();
        return new TestResult(
                TestResult.FORMAT,
                prepared.plan.kind().tool(),
                verdict.status() == ExitStatus.PASSED,
                verdict.partial(),
                failure == null ? null : failure.text(),
                environment.version(),
                startedAt.toString(),
                client ? "client" : "server",
                PortChoice.sameHost(link.localAddress(), link.peerAddress()),
                new TestResult.DeviceUsed(local.adapter().name(), software),
                prepared.settings,
                local,
                remote,
                prepared.warmup,
                findings.notices(),
                findings.rows());
    }

    @Override
    public void close() {
        resources.close();
    }
}
