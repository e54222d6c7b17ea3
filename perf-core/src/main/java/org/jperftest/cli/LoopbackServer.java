package org.jperftest.cli;

import java.net.InetSocketAddress;
import org.jperftest.session.Environment;
import org.jperftest.session.Loopback;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.Resource;

/** The silent server of a loopback run, for a session that is opened with {@link Links}. */
public final class LoopbackServer implements Resource {
    private final Loopback server;

    /** Starts listening for a client with these settings. */
    public LoopbackServer(Settings client, Environment environment) {
        server = new Loopback(client, environment, null);
    }

    public InetSocketAddress address() {
        return server.address();
    }

    /** Waits for the server to let go of its device. */
    @Override
    public void close() {
        server.close();
    }
}
