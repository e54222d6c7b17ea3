package org.jperftest.rping;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jperftest.channel.Service;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** The command as a server. */
final class ServerRun {
    private final Fabric fabric;
    private final PingSettings settings;
    private final Terminal terminal;
    private final Report report;
    private final Map<Integer, PingCounts> bySize = new TreeMap<>();
    private @Nullable Connection first;

    ServerRun(Fabric fabric, PingSettings settings, Terminal terminal, Report report) {
        this.fabric = fabric;
        this.settings = settings;
        this.terminal = terminal;
        this.report = report;
    }

    int at(InetSocketAddress address, boolean persistent, PingWarmup warmup) {
        try (Listener listener = fabric.manager.listen(address, Transport.RC)) {
            terminal.err.printf(
                    "Listening on %s port %d.%n",
                    address.getHostString(), listener.address().getPort());
            PingCounts damaged = warmup.run(() -> terminal.stopped() || hasRequest(listener));
            if (damaged != null) {
                return report.end(List.of(damaged), false, damaged.verdict());
            }
            return persistent ? serveAll(listener) : serveOne(listener);
        }
    }

    private boolean hasRequest(Listener listener) {
        if (first == null) {
            first = listener.next(Duration.ZERO);
        }
        return first != null;
    }

    private void serve(Listener listener, boolean persistent, Consumer<PingCounts> onSessionEnd) {
        boolean survey = report.wantsSurvey();
        try (var server =
                new PingServer(
                        listener, first, persistent, settings, terminal, survey, onSessionEnd)) {
            server.awaitEnd();
        }
    }

    private int serveOne(Listener listener) {
        var served = new AtomicReference<PingCounts>();
        var strangers = Service.reportingEachCauseOnce(terminal.err::println);
        serve(
                listener,
                false,
                ended -> {
                    Failure failure = ended.verdict();
                    if (ended.admitted) {
                        served.set(ended);
                    } else if (failure != null) {
                        strangers.accept(ended.peer.getAddress(), failure);
                    }
                });
        PingCounts counts = served.get();
        if (counts == null) {
            throw Failure.of(
                    Kind.INTERRUPTED,
                    "Interrupted before a client came.",
                    "start one with `rping -c -a ADDRESS`.");
        }
        if (counts.interrupted) {
            counts.fail(
                    Failure.of(
                            Kind.INTERRUPTED,
                            "Interrupted after " + counts.pings() + " pings.",
                            "end the client instead, which ends the server too."));
        }
        if (counts.pings() > 0 || counts.isDamaged()) {
            report.summarize(counts);
        }
        return report.end(List.of(counts), counts.interrupted, counts.verdict());
    }

    /** A client's own trouble is not the server's verdict, but damage is. */
    private int serveAll(Listener listener) {
        serve(listener, true, this::ended);
        List<PingCounts> allCounts = List.copyOf(bySize.values());
        if (allCounts.isEmpty()) {
            report.notice("No client made a ping, so there is no result.");
        }
        Failure damage =
                allCounts.stream()
                        .filter(PingCounts::isDamaged)
                        .findFirst()
                        .map(PingCounts::damageFailure)
                        .orElse(null);
        return report.end(allCounts, false, damage);
    }

    private synchronized void ended(PingCounts counts) {
        if (counts.pings() > 0 || counts.isDamaged()) {
            report.summarize(counts);
        }
        Failure failure = counts.verdict();
        if (failure != null) {
            terminal.err.println("Client " + counts.peer.getHostString() + ": " + failure.text());
        }
        if (counts.pings() > 0 || counts.isDamaged()) {
            bySize.merge(counts.size, counts, PingCounts::add);
        }
    }
}
