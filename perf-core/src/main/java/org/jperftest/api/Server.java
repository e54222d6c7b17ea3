package org.jperftest.api;

import java.net.InetSocketAddress;
import java.util.Set;
import org.jperftest.session.StandingServer;
import org.jperftest.verbs.Resource;

/** A node that listens, and runs whichever tests its clients ask for. See {@link Node#listen}. */
public final class Server implements Resource {
    /** The most clients that a server can be asked to take at once. */
    public static final int MOST_CLIENTS = StandingServer.MOST_CLIENTS;

    private final StandingServer server;
    private final Set<Resource> siblings;

    /** It stays among {@code siblings} until it is closed. */
    Server(StandingServer server, Set<Resource> siblings) {
        this.server = server;
        this.siblings = siblings;
        siblings.add(this);
    }

    /** Where it listens, with the port that it got. */
    public InetSocketAddress address() {
        return server.address();
    }

    /**
     * Waits until the server has been closed, or its node {@linkplain NodeOptions#stopWhen
     * stopped}.
     */
    public void await() {
        server.await();
    }

    /** Lets the running tests end with partial results, and drops every other connection. */
    @Override
    public void close() {
        server.close();
        siblings.remove(this);
    }
}
