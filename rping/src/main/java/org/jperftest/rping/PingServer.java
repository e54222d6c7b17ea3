package org.jperftest.rping;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jperftest.channel.Acceptor;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Serves any number of clients in the background, each on a thread of its own. */
public final class PingServer implements Resource {
    /** Further requests are rejected until a client leaves. */
    static final int MOST_CLIENTS = 256;

    private final Listener listener;
    private final PingSettings settings;
    private final Terminal terminal;
    private final boolean survey;
    private final Consumer<PingCounts> onSessionEnd;
    private final boolean persistent;
    private final Semaphore places;
    private final Acceptor<Connection> acceptor;
    private final Thread accepting;
    private @Nullable Connection first;
    private volatile boolean closed;

    /**
     * Takes over the listener, and a request that it may already have handed out.
     *
     * @param persistent false to stop listening at the first client that pings
     */
    PingServer(
            Listener listener,
            @Nullable Connection first,
            boolean persistent,
            PingSettings settings,
            Terminal terminal,
            boolean survey,
            Consumer<PingCounts> onSessionEnd) {
        this.listener = listener;
        this.first = first;
        this.persistent = persistent;
        this.settings = settings;
        this.terminal = terminal.alsoStoppedBy(() -> closed);
        this.survey = survey;
        this.onSessionEnd = onSessionEnd;
        places = new Semaphore(persistent ? MOST_CLIENTS : 1);
        acceptor =
                new Acceptor<>(
                        this::nextRequest,
                        places.availablePermits() + Acceptor.MOST_PENDING_OVER_CM,
                        Thread.ofPlatform().daemon().name("rping-session"),
                        this::serve);
        accepting = Thread.ofPlatform().daemon().name("rping-listener").start(this::accept);
    }

    /** Listens at an address; port 0 picks a free port. */
    public static PingServer start(
            Fabric fabric, InetSocketAddress address, PingSettings settings) {
        Listener listener = fabric.manager.listen(address, Transport.RC);
        return new PingServer(listener, null, true, settings, Terminal.silent(), false, _ -> {});
    }

    /** Listens on a free port at an address that clients on this host can reach. */
    public static PingServer onThisHost(Fabric fabric, PingSettings settings) {
        return start(fabric, new InetSocketAddress(fabric.localAddress(), 0), settings);
    }

    public InetSocketAddress address() {
        return listener.address();
    }

    private @Nullable Connection nextRequest(Duration wait) {
        Connection request = first != null ? first : listener.next(wait);
        first = null;
        return request;
    }

    private void accept() {
        try (listener) { // So that a further client is refused and not left waiting.
            acceptor.runUntil(
                    () -> terminal.stopped() || (!persistent && places.availablePermits() == 0),
                    e -> terminal.err.println("A request was dropped. " + e.text()));
        }
    }

    private void serve(Connection request, Acceptor.Ticket ticket) {
        if (places.availablePermits() == 0) {
            request.close();
            return;
        }
        PingCounts counts =
                PingSession.serve(
                        request,
                        settings,
                        terminal.alsoStoppedBy(ticket::isDropped),
                        survey,
                        () -> ticket.admit() && places.tryAcquire());
        if (counts.admitted && persistent) {
            places.release();
        }
        onSessionEnd.accept(counts);
    }

    /** Returns once the server has stopped listening and its last session has ended. */
    void awaitEnd() {
        try {
            accepting.join();
            acceptor.awaitHandlers(ChronoUnit.CENTURIES.getDuration());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Disconnects the clients that remain. */
    @Override
    public void close() {
        closed = true;
        awaitEnd();
    }
}
