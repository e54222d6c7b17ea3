package org.jperftest.toolkit.serve;

import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jperftest.cli.Cli;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Greeting;
import org.jperftest.connect.Link;
import org.jperftest.connect.LinkListener;
import org.jperftest.connect.SideChannel;

/**
 * Gives each connection a thread of its own, so that one that stays silent delays no other, and
 * lets one at a time run its test.
 */
final class Reception {
    /** Past this many connections, the oldest that runs no test is dropped. */
    static final int MOST_CONNECTIONS = 64;

    private static final Duration NAP = Duration.ofMillis(200);

    /** Within the five seconds that Ctrl-C allows. */
    private static final Duration TO_WIND_DOWN = Duration.ofSeconds(3);

    private final Terms terms;
    private final BooleanSupplier stopping;
    private final BiConsumer<InetAddress, String> log;
    private final PrintWriter err;
    private final Turn turn;
    private final List<Visit> visits = new CopyOnWriteArrayList<>();

    private record Visit(Link link, Thread thread) {}

    Reception(
            Terms terms,
            BooleanSupplier stopping,
            BiConsumer<InetAddress, String> log,
            PrintWriter err) {
        this.terms = terms;
        this.stopping = stopping;
        this.log = log;
        this.err = err;
        turn = new Turn(terms.timeout());
    }

    /** Takes connections until the server is to stop. */
    void admit(LinkListener listener) throws InterruptedException {
        while (!stopping.getAsBoolean()) {
            try {
                Link link = listener.accept(NAP);
                visits.removeIf(visit -> !visit.thread().isAlive());
                if (link != null) {
                    makeRoom();
                    var thread = Thread.ofPlatform().daemon().name("client");
                    visits.add(new Visit(link, thread.start(() -> attend(link))));
                }
            } catch (UncheckedIOException e) {
                // Such as too many open files, which passes as connections end.
                Cli.print(Failure.of(e), err);
                Thread.sleep(NAP);
            }
        }
    }

    /** Lets a running test end with a partial result, and drops every other connection. */
    void windDown() throws InterruptedException {
        for (Visit visit : visits) {
            if (!turn.isHeldBy(visit.link())) {
                visit.link().sever();
            }
        }
        for (Visit visit : visits) {
            if (!visit.thread().join(TO_WIND_DOWN)) {
                visit.link().sever();
                visit.thread().join(TO_WIND_DOWN);
            }
        }
    }

    private void makeRoom() {
        if (visits.size() >= MOST_CONNECTIONS) {
            Visit oldest = visits.get(turn.isHeldBy(visits.getFirst().link()) ? 1 : 0);
            oldest.link().sever();
            visits.remove(oldest);
        }
    }

    private void attend(Link link) {
        String outcome;
        try (link) {
            Greeting peer = Greeting.exchange(link, false, false, terms.timeout(), stopping);
            outcome = peer.wantsFreshServer() ? runInNewJvm(link) : runHere(link, peer);
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            outcome = ServedTest.refusal(Failure.of(e));
        }
        try {
            log.accept(link.peerAddress(), outcome);
        } finally {
            turn.release(link);
        }
    }

    /** The turn is taken only once the client has said what it wants. */
    private String runHere(Link link, Greeting peer) {
        return new ServedTest(terms, stopping)
                .run(link, peer, () -> turn.take(link, () -> {}), () -> turn.ending(link));
    }

    private String runInNewJvm(Link link) {
        FreshJvm jvm;
        try {
            turn.take(link, () -> SideChannel.beatOnce(link));
            jvm = new FreshJvm(terms, link, err);
        } catch (Failure e) {
            try (var channel = new SideChannel(link, false, terms.timeout(), stopping)) {
                throw channel.abort(e);
            }
        }
        try (jvm) {
            return jvm.relay(stopping, () -> turn.ending(link));
        }
    }
}
