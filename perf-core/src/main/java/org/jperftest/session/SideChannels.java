package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;
import static org.jperftest.spec.Flags.CM_SIDE_CHANNEL;
import static org.jperftest.spec.Flags.DEVICE;
import static org.jperftest.spec.Flags.FRESH_SERVER;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.TIMEOUT;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.CmListener;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.TcpLink;
import org.jperftest.channel.TcpListener;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * Opens the side channel that the flags ask for, TCP or rdma_cm with -R and -z, and a session on
 * it.
 */
public final class SideChannels {
    private SideChannels() {}

    /** The release, or {@code development} outside a built jar. */
    public static String version() {
        return requireNonNullElse(
                SideChannels.class.getPackage().getImplementationVersion(), "development");
    }

    public static Link connect(
            Settings settings, InetSocketAddress server, Environment environment) {
        Duration timeout = settings.get(TIMEOUT);
        ConnectionManager manager = overCm(settings) ? manager(settings, environment) : null;
        InetAddress source =
                settings.has(Flags.SOURCE_ADDRESS)
                        ? Hosts.resolve(
                                settings.get(Flags.SOURCE_ADDRESS),
                                server.getAddress() instanceof Inet6Address)
                        : null;
        try {
            return manager != null
                    ? CmLink.connect(manager, source, server, timeout, environment.interrupted())
                    : TcpLink.connect(source, server, timeout, environment.interrupted());
        } catch (Failure | VerbsException e) {
            throw Failure.of(e)
                    .as(
                            environment.interrupted().getAsBoolean()
                                    ? Problem.Kind.INTERRUPTED
                                    : Problem.Kind.UNREACHABLE);
        }
    }

    /** Listens on one address, or with null on that of --bind_source_ip, or else on all. */
    public static LinkListener listen(
            Settings settings, @Nullable InetAddress named, int port, Environment environment) {
        InetAddress address =
                named == null && settings.has(Flags.SOURCE_ADDRESS)
                        ? Hosts.resolve(
                                settings.get(Flags.SOURCE_ADDRESS),
                                settings.get(Flags.IPV6_ADDRESS))
                        : named;
        return overCm(settings)
                ? new CmListener(
                        manager(settings, environment), address, port, settings.get(TIMEOUT))
                : new TcpListener(address, port);
    }

    /** Trades versions, and so finds out who the peer is. */
    public static Greeting greet(
            Link link, boolean client, Settings settings, Environment environment) {
        try {
            return Greeting.exchange(
                    link,
                    client,
                    settings.get(FRESH_SERVER),
                    settings.get(TIMEOUT),
                    environment.interrupted());
        } catch (Failure e) {
            throw e.during(Problem.Phase.GREETING, client);
        }
    }

    /** Greets the peer, and returns a session with it: one of a node's, unless that is null. */
    public static Session session(
            Link link,
            boolean client,
            Settings settings,
            Environment environment,
            Observer observer,
            @Nullable NodeResources node) {
        return new Session(
                link,
                greet(link, client, settings, environment),
                client,
                settings.get(TIMEOUT),
                environment,
                observer,
                node);
    }

    public static boolean overCm(Settings settings) {
        return settings.get(RDMA_CM) || settings.get(CM_SIDE_CHANNEL);
    }

    private static ConnectionManager manager(Settings settings, Environment environment) {
        Site.check(settings, environment.mayFallBack());
        boolean sharedMemory =
                settings.has(DEVICE)
                        ? settings.get(DEVICE).equals(Devices.SHARED_MEMORY)
                        : Devices.rdmaDevices().isEmpty();
        return sharedMemory ? Devices.sharedMemoryCm() : Devices.rdmaCm();
    }
}
