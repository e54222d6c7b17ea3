package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jperftest.channel.Channel;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Link;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.StockChannel;
import org.jperftest.engine.Affinity;
import org.jperftest.engine.RunLimit;
import org.jperftest.host.PortChoice;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Interval;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.Measurement;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.TestResult;
import org.jperftest.session.ControlMessages.Closing;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** One end of one test. It takes over a link whose greeting is done, but does not close it. */
public final class Session implements Resource {
    private static final long NAP_NANOS = 20_000_000;

    private final Link link;
    private final Greeting peer;
    private final boolean client;
    private final Duration timeout;
    private final Environment environment;
    private final Observer observer;
    private final NodeResources node;
    private final Progress progress = new Progress();
    private final Findings findings;
    private final Instant startedAt = Instant.now();
    private final CloseStack resources = new CloseStack();

    /** Gives the calling thread its processors back, at the end of each call of this session. */
    private CloseStack placed = new CloseStack();

    private final Channel channel;
    private @Nullable Preparation preparation;
    private @Nullable Runnable protocol;
    private @Nullable Failure breakdown;
    private @Nullable IntervalSampler sampler;
    private @Nullable List<LimitCheck> limits;

    /** A session that shares nothing with any other. */
    public Session(
            Link link,
            Greeting peer,
            boolean client,
            Duration timeout,
            Environment environment,
            Observer observer) {
        this(link, peer, client, timeout, environment, observer, null);
    }

    /** One of a node's sessions, unless that is null. */
    public Session(
            Link link,
            Greeting peer,
            boolean client,
            Duration timeout,
            Environment environment,
            Observer observer,
            @Nullable NodeResources node) {
        this.node = node != null ? node : resources.push(new NodeResources(Long.MAX_VALUE, 1));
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
        return conclude(() -> connect(agree(settings)).run());
    }

    /** As a server, runs whichever test a jperftest client asks for. */
    public Conclusion serve(Function<TestKind, Settings> ownSettings) {
        progress.enter(Problem.Phase.AGREEMENT);
        return conclude(
                () ->
                        connect(
                                        Agreement.accept(
                                                ownSettings,
                                                requireOwnPeer(),
                                                timeout,
                                                findings::notice))
                                .run());
    }

    /**
     * As a client of jperftest, connects and warms up for {@link #resume} or calls of {@link
     * #measure}.
     */
    public void open(Settings settings) {
        guard(
                () -> {
                    requireOwnPeer();
                    connect(agree(settings));
                    ownProtocol().prepareLastSize();
                });
    }

    /** After {@link #open}: one run of this many messages per queue pair. Throws on damage. */
    public Measurement measure(long messages) {
        guard(
                () -> {
                    ownProtocol().row(List.of(RunLimit.count(messages, true)));
                    if (findings.isDamaged()) {
                        throw Verdict.damage(findings.total());
                    }
                });
        return findings.lastRow();
    }

    /** After {@link #open}, even one that threw: runs the test as {@link #run} would have. */
    public Conclusion resume() {
        return conclude(() -> ownProtocol().run());
    }

    /** After {@link #open}: ends the test on both ends. */
    public Conclusion finish() {
        return conclude(() -> {});
    }

    private JperftestProtocol ownProtocol() {
        return (JperftestProtocol) requireNonNull(protocol);
    }

    private SideChannel requireOwnPeer() {
        if (channel instanceof SideChannel side) {
            return side;
        }
        throw Failure.unsupported(
                "The peer is stock perftest, which does not say what test it runs.",
                "start the matching tool, such as `jperftest write-bw`, with the same flags.");
    }

    private Agreement agree(Settings settings) {
        progress.enter(Problem.Phase.AGREEMENT);
        if (channel instanceof SideChannel side) {
            return client
                    ? Agreement.propose(settings, side, findings::notice)
                    : Agreement.accept(_ -> settings, side, timeout, findings::notice);
        }
        Agreement agreement = Agreement.withStock(settings, client, findings::notice);
        if (!settings.has(Flags.VALIDATE)) {
            findings.notice("The peer is stock perftest, so validation is off.");
        }
        return agreement;
    }

    private Runnable connect(Agreement agreement) {
        progress.enter(Problem.Phase.SETUP);
        var prepared =
                new Preparation(
                        agreement.plan(), link, channel, environment, node, findings, resources);
        preparation = prepared;
        placed.push(Affinity.confine(prepared.cpus));
        // Registering touches the pools first, which puts them on the node of the thread that does
        // it.
        Preparation.Connected connected =
                Affinity.within(
                        prepared.cpus,
                        () -> prepared.connect(peer, agreement.salt(), progress, resources));
        observer.connected(connected.setup());
        sampler =
                resources.push(
                        new IntervalSampler(
                                agreement.plan(), progress, prepared::readCounters, observer));
        var end =
                new ConnectedEnd(
                        agreement.plan(),
                        connected.endpoint(),
                        connected.sizes(),
                        environment,
                        node.threads().within(prepared.cpus),
                        progress,
                        findings,
                        observer,
                        prepared.rowCounters,
                        sampler);
        protocol =
                channel instanceof SideChannel side
                        ? resources.push(new JperftestProtocol(end, side, prepared.laps))
                        : new PerftestProtocol(end, (StockChannel) channel, connected.connector());
        return protocol;
    }

    /** Tells the peer of any failure while the queue pairs still stand, and names the phase. */
    private void guard(Runnable action) {
        if (breakdown != null) {
            throw breakdown;
        }
        try (var confinement = new CloseStack()) {
            placed = confinement;
            if (preparation != null) {
                placed.push(Affinity.confine(preparation.cpus));
            }
            action.run();
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            Problem.Phase phase = progress.currentPhase();
            breakdown =
                    breakOffWithEvents(
                                    isRefusal(e, phase)
                                            ? Failure.of(e).as(Problem.Kind.UNSUPPORTED)
                                            : e)
                            .during(phase, client);
            throw breakdown;
        }
    }

    /**
     * A device that will not make the queues or the pools has refused the options; it is not
     * broken.
     */
    private boolean isRefusal(Throwable thrown, Problem.Phase phase) {
        return thrown instanceof VerbsException
                && phase == Problem.Phase.CONNECTION
                && preparation != null
                && !preparation.plan.get(Flags.RDMA_CM);
    }

    /** A port that went down shows first as a retry error, a stall or the peer's complaint. */
    private Failure breakOffWithEvents(Throwable thrown) {
        if (preparation == null) {
            return breakOff(thrown);
        }
        Failure explained = preparation.events.explain(Failure.of(thrown)).orElse(null);
        if (explained != null || thrown instanceof VerbsException) {
            node.devices().reopen(preparation.site.device().info().name());
        }
        return breakOff(explained != null ? explained : thrown);
    }

    private Failure breakOff(Throwable thrown) {
        if (!(channel instanceof SideChannel side)) {
            return Failure.of(thrown);
        }
        if (!(protocol instanceof JperftestProtocol own)) {
            return side.abort(thrown);
        }
        Failure reason = side.abort(thrown);
        own.settleBrokenRun();
        if (findings.isDamaged() && reason.status() != ExitStatus.DAMAGED) {
            findings.notice("After the damage the run broke off. " + reason.problem().cause());
        }
        return reason;
    }

    private Conclusion conclude(Runnable test) {
        var closings = new ArrayList<Closing>();
        try {
            guard(
                    () -> {
                        test.run();
                        tradeClosings(closings);
                    });
        } catch (Failure e) {
            breakdown = e;
        }
        if (sampler != null) {
            sampler.close();
        }
        Preparation prepared = preparation;
        if (prepared == null) {
            return new Conclusion(requireNonNull(breakdown).status(), null, Tally.EMPTY, breakdown);
        }
        prepared.events.notices(breakdown != null).forEach(findings::notice);
        if (breakdown == null) {
            waitBeforeTeardown(prepared.plan.get(Flags.WAIT_DESTROY));
        }
        Verdict verdict = Verdict.of(prepared.plan, findings, closings, breakdown);
        return new Conclusion(
                verdict.status(),
                result(prepared, verdict, closings),
                findings.total(),
                verdict.failure());
    }

    private void waitBeforeTeardown(Duration wait) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < wait.toNanos()
                && !environment.interrupted().getAsBoolean()) {
            LockSupport.parkNanos(NAP_NANOS);
        }
    }

    /** Adds this end's closing, and then a jperftest peer's. */
    private void tradeClosings(List<Closing> closings) {
        progress.enter(Problem.Phase.VERDICT);
        Preparation prepared = requireNonNull(preparation);
        boolean stopped = channel.stopRequested();
        LimitJudge.WorstInterval worst = worstInterval(prepared.plan);
        if (protocol instanceof JperftestProtocol own) {
            if (client) {
                own.end();
            }
            var theirs =
                    ControlMessages.exchange(
                            channel,
                            new ControlMessages.Slowest(worst),
                            ControlMessages.Slowest.class);
            worst = worst != null ? worst : theirs.interval();
        }
        List<LimitCheck> checks =
                new LimitJudge(
                                prepared.plan,
                                prepared.portGigabits(),
                                findings.judgedRows(),
                                findings.rowsWithMargins(),
                                findings.total(),
                                worst,
                                prepared.tradePortTotals())
                        .checks();
        limits = checks.isEmpty() ? null : checks;
        var mine =
                new Closing(
                        stopped,
                        Verdict.missed(findings.missedLimit(prepared.plan), checks),
                        prepared.readCounters().changeSince(prepared.countersBefore));
        closings.add(mine);
        if (protocol instanceof JperftestProtocol) {
            closings.add(ControlMessages.exchange(channel, mine, Closing.class));
        }
    }

    private LimitJudge.@Nullable WorstInterval worstInterval(Plan plan) {
        IntervalSampler intervals = requireNonNull(sampler);
        intervals.close();
        Interval worst = intervals.worst();
        return worst == null
                ? null
                : new LimitJudge.WorstInterval(
                        worst.gigabitsPerSecond(),
                        plan.posts() && plan.hasSink() ? 2 : 1,
                        worst.time().truncatedTo(ChronoUnit.MILLIS).toString());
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
                findings.rows(),
                failure == null ? null : failure.problem(),
                RowCounts.validation(prepared.plan, findings.total(), null),
                limits);
    }

    @Override
    public void close() {
        resources.close();
    }
}
