package org.jperftest.cli;

import static org.jperftest.plan.Flags.CM_SIDE_CHANNEL;
import static org.jperftest.plan.Flags.DEVICE;
import static org.jperftest.plan.Flags.FRESH_SERVER;
import static org.jperftest.plan.Flags.RDMA_CM;
import static org.jperftest.plan.Flags.TIMEOUT;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jperftest.connect.CmLink;
import org.jperftest.connect.CmListener;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Greeting;
import org.jperftest.connect.Link;
import org.jperftest.connect.LinkListener;
import org.jperftest.connect.PortChoice;
import org.jperftest.connect.TcpLink;
import org.jperftest.connect.TcpListener;
import org.jperftest.plan.Settings;
import org.jperftest.session.Environment;
import org.jperftest.session.Observer;
import org.jperftest.session.Session;
import org.jperftest.session.Site;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Devices;
import org.jspecify.annotations.Nullable;

/** Opens the side channel that the flags ask for: TCP, or rdma_cm with -R and -z. */
public final class Links {
    private Links() {}

    public static Link connect(
            Settings settings, InetSocketAddress server, Environment environment) {
        Duration timeout = settings.get(TIMEOUT);
        return overCm(settings)
                ? CmLink.connect(
                        manager(settings, environment), server, timeout, environment.interrupted())
                : TcpLink.connect(server, timeout, environment.interrupted());
    }

    /** Listens on one address, or with null on all. */
    static LinkListener listen(
            Settings settings, @Nullable InetAddress address, int port, Environment environment) {
        return overCm(settings)
                ? new CmListener(
                        manager(settings, environment), address, port, settings.get(TIMEOUT))
                : new TcpListener(address, port);
    }

    /** Trades versions, and returns a session for the peer that this finds. */
    public static Session greet(
            Link link,
            boolean client,
            Settings settings,
            Environment environment,
            Observer observer) {
        Duration timeout = settings.get(TIMEOUT);
        try {
            Greeting peer =
                    Greeting.exchange(
                            link,
                            client,
                            settings.get(FRESH_SERVER),
                            timeout,
                            environment.interrupted());
            return new Session(link, peer, client, timeout, environment, observer);
        } catch (Failure e) {
            throw e.during("the greeting");
        }
    }

    static boolean overCm(Settings settings) {
        return settings.get(RDMA_CM) || settings.get(CM_SIDE_CHANNEL);
    }

    private static ConnectionManager manager(Settings settings, Environment environment) {
        PortChoice.check(Site.wishes(settings, environment.mayFallBack()));
        boolean sharedMemory =
                settings.has(DEVICE)
                        ? settings.get(DEVICE).equals(Devices.SHARED_MEMORY)
                        : Devices.rdmaDevices().isEmpty();
        return sharedMemory ? Devices.sharedMemoryCm() : Devices.rdmaCm();
    }
}
