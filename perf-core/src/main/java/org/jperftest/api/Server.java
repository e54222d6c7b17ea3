package org.jperftest.api;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jperftest.api.internal.FreshServers;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Greeting;
import org.jperftest.connect.Link;
import org.jperftest.connect.LinkListener;
import org.jperftest.connect.SideChannel;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** A node that listens, and runs whichever tests its clients ask for. See {@link Node#listen}. */
public final class Server implements Resource {
    /** The most clients that a server can be asked to take at once. */
    public static final int MOST_CLIENTS = 4096;

    /** Past this many connections that run no test, the oldest of them is dropped. */
    public static final int MOST_IDLE_CONNECTIONS = 63;

    private static final Duration NAP = Duration.ofMillis(200);

    /** Within the five seconds that Ctrl-C allows. */
    private static final Duration TO_WIND_DOWN = Duration.ofSeconds(4);

    private final Node node;
    private final InetSocketAddress address;
    private final int clients;
    private final Consumer<Outcome> outcomes;
    private final @Nullable FreshServers fresh;
    private final Admissions admissions;
    private final Queue<Visit> visits = new ConcurrentLinkedQueue<>();
    private final CompletableFuture<Void> ended;
    private volatile boolean closing;

    private record Visit(Link link, Thread thread) {}

    Server(
            Node node,
            LinkListener listener,
            @Nullable InetAddress local,
            int clients,
            Consumer<Outcome> outcomes,
            @Nullable FreshServers fresh) {
        this.node = node;
        this.clients = clients;
        this.outcomes = outcomes;
        this.fresh = fresh;
        address = new InetSocketAddress(local, listener.port());
        admissions = new Admissions(clients, node.timeout());
        ended =
                CompletableFuture.runAsync(
                        () -> acceptUntilStopped(listener),
                        body -> Thread.ofPlatform().daemon().name("jperftest-server").start(body));
        node.dependents().add(this);
    }

    /** Where it listens, with the port that it got. */
    public InetSocketAddress address() {
        return address;
    }

    /**
     * Waits until the server has been closed, or its node {@linkplain NodeOptions#stopWhen
     * stopped}.
     */
    public void await() {
        ended.join();
    }

    /** Lets the running tests end with partial results, and drops every other connection. */
    @Override
    public void close() {
        closing = true;
        await();
        node.dependents().remove(this);
    }

    private boolean isStopping() {
        return closing || node.isStopping();
    }

    private void acceptUntilStopped(LinkListener listener) {
        try (listener) {
            while (!isStopping()) {
                acceptOne(listener);
            }
        } finally {
            windDown();
        }
    }

    /** Each connection has a thread of its own, so that one that stays silent delays no other. */
    private void acceptOne(LinkListener listener) {
        try {
            Link link = listener.accept(NAP);
            visits.removeIf(visit -> !visit.thread().isAlive());
            if (link != null) {
                makeRoom();
                // A lone test polls on its own thread. Virtual threads leave that to the node's.
                Thread.Builder threads =
                        clients == 1 ? Thread.ofPlatform().daemon() : Thread.ofVirtual();
                visits.add(new Visit(link, threads.name("client").start(() -> attend(link))));
            }
        } catch (UncheckedIOException e) {
            // Such as too many open files, which passes as connections end.
            outcomes.accept(Outcome.of(e, null));
            LockSupport.parkNanos(NAP.toNanos());
        }
    }

    private void makeRoom() {
        if (visits.size() >= clients + MOST_IDLE_CONNECTIONS) {
            visits.stream()
                    .filter(visit -> !admissions.has(visit.link()))
                    .findFirst()
                    .ifPresent(
                            oldest -> {
                                oldest.link().sever();
                                visits.remove(oldest);
                            });
        }
    }

    private void windDown() {
        visits.stream().map(Visit::link).filter(link -> !admissions.has(link)).forEach(Link::sever);
        long deadline = System.nanoTime() + TO_WIND_DOWN.toNanos();
        try {
            for (Visit visit : visits) {
                if (!visit.thread().join(Duration.ofNanos(deadline - System.nanoTime()))) {
                    visit.link().sever();
                    visit.thread().join(TO_WIND_DOWN);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void attend(Link link) {
        Outcome outcome = null;
        try (link) {
            Greeting client =
                    Greeting.exchange(link, false, false, node.timeout(), this::isStopping);
            if (fresh != null && client.wantsFreshServer()) {
                relay(fresh, link, client);
            } else {
                // A client is admitted only once it has said what it wants.
                outcome =
                        node.serve(
                                link,
                                client,
                                clients,
                                this::isStopping,
                                () -> admissions.admit(link, () -> {}),
                                () -> admissions.ending(link));
            }
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            outcome = Outcome.of(e, link.peerAddress());
        }
        try {
            if (outcome != null) {
                outcomes.accept(outcome);
            }
        } finally {
            admissions.release(link);
        }
    }

    private void relay(FreshServers servers, Link link, Greeting client) {
        try {
            admissions.admit(link, () -> SideChannel.beatOnce(link));
            servers.run(link, client, this::isStopping, () -> admissions.ending(link));
        } catch (Failure e) {
            try (var channel = new SideChannel(link, false, node.timeout(), this::isStopping)) {
                throw channel.abort(e);
            }
        }
    }
}
