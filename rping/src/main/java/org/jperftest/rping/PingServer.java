package org.jperftest.rping;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jperftest.connect.Failure;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Serves any number of clients in the background, each on a thread of its own. */
public final class PingServer implements Resource {
    /** Further requests are rejected until a client leaves. */
    static final int MOST_CLIENTS = 256;

    static final Duration NAP = Duration.ofMillis(200);

    private final Listener listener;
    private final PingSettings settings;
    private final Terminal terminal;
    private final boolean survey;
    private final Consumer<PingCounts> onSessionEnd;
    private final Set<Thread> sessions = ConcurrentHashMap.newKeySet();
    private final Thread acceptor;
    private volatile boolean closed;

    /** Takes over the listener, and a request that it may already have handed out. */
    PingServer(
            Listener listener,
            @Nullable Connection first,
            PingSettings settings,
            Terminal terminal,
            boolean survey,
            Consumer<PingCounts> onSessionEnd) {
        this.listener = listener;
        this.settings = settings;
        this.terminal = terminal.alsoStoppedBy(() -> closed);
        this.survey = survey;
        this.onSessionEnd = onSessionEnd;
        acceptor = Thread.ofPlatform().daemon().name("rping-listener").start(() -> accept(first));
    }

    /** Listens at an address; port 0 picks a free port. */
    public static PingServer start(
            Fabric fabric, InetSocketAddress address, PingSettings settings) {
        Listener listener = fabric.manager.listen(address, Transport.RC);
        return new PingServer(listener, null, settings, Terminal.silent(), false, _ -> {});
    }

    /** Listens on a free port at an address that clients on this host can reach. */
    public static PingServer onThisHost(Fabric fabric, PingSettings settings) {
        return start(fabric, new InetSocketAddress(fabric.localAddress(), 0), settings);
    }

    public InetSocketAddress address() {
        return listener.address();
    }

    private void accept(@Nullable Connection first) {
        admit(first);
        while (!terminal.stopped()) {
            try {
                admit(listener.next(NAP));
            } catch (VerbsException e) {
                // Such as no descriptor to spare, which passes when a client leaves.
                terminal.err.println("A request was dropped. " + Failure.of(e).text());
                LockSupport.parkNanos(NAP.toNanos());
            }
        }
    }

    private void admit(@Nullable Connection request) {
        if (request == null) {
            return;
        }
        if (sessions.size() >= MOST_CLIENTS) {
            request.close();
            return;
        }
        Thread session =
                Thread.ofPlatform().daemon().name("rping-session").unstarted(() -> serve(request));
        sessions.add(session);
        session.start();
    }

    private void serve(Connection request) {
        try {
            onSessionEnd.accept(PingSession.serve(request, settings, terminal, survey));
        } finally {
            sessions.remove(Thread.currentThread());
        }
    }

    /** Returns once the server has been stopped and its last session has ended. */
    void awaitEnd() {
        join(acceptor);
        sessions.forEach(PingServer::join);
    }

    private static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Disconnects the clients that remain. */
    @Override
    public void close() {
        closed = true;
        awaitEnd();
        listener.close();
    }
}
