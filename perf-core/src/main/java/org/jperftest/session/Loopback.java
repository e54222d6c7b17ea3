package org.jperftest.session;

import static org.jperftest.spec.Flags.BIND;
import static org.jperftest.spec.Flags.CPUS;
import static org.jperftest.spec.Flags.DEVICE;
import static org.jperftest.spec.Flags.DEVICE_PORT;
import static org.jperftest.spec.Flags.GID_INDEX;
import static org.jperftest.spec.Flags.PORT;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.REMOTE_DEVICE;
import static org.jperftest.spec.Flags.REMOTE_DEVICE_PORT;
import static org.jperftest.spec.Flags.REMOTE_GID_INDEX;
import static org.jperftest.spec.Flags.THREADS;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag.Scope;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * The server of a {@code --loopback} run, on a thread of the client's JVM. It prints nothing, since
 * the client hears of its rows and its failures.
 */
public final class Loopback implements Resource {
    private final InetSocketAddress address;
    private final CompletableFuture<Void> serving;
    private final @Nullable NodeResources node;
    private volatile boolean closing;

    /** Starts listening for a client with these settings, as part of a node unless that is null. */
    public Loopback(Settings client, Environment environment, @Nullable NodeResources node) {
        this.node = node;
        Settings settings = serverSettings(client);
        InetAddress local = localAddress(settings, environment);
        LinkListener listener =
                SideChannels.listen(
                        settings, local, client.has(PORT) ? client.get(PORT) : 0, environment);
        address = new InetSocketAddress(local, listener.port());
        serving =
                CompletableFuture.runAsync(
                        () -> serve(listener, settings, environment.shared(false)),
                        body -> Thread.ofPlatform().daemon().name("loopback-server").start(body));
    }

    public InetSocketAddress address() {
        return address;
    }

    /** The client's own flags serve for the server too, except where --remote-* says otherwise. */
    public static Settings serverSettings(Settings client) {
        // Two ends in one file would overwrite each other.
        var settings =
                new Settings(client.kind(), client.given(Scope.OWN))
                        .without(Flags.MAPPED_FILE, Flags.MAPPED_OFFSET);
        if (client.has(REMOTE_DEVICE)) {
            settings =
                    settings.without(DEVICE_PORT, GID_INDEX)
                            .with(DEVICE, client.get(REMOTE_DEVICE));
        }
        settings = client.has(REMOTE_DEVICE_PORT) ? settings.without(DEVICE_PORT) : settings;
        settings = client.has(REMOTE_GID_INDEX) ? settings.without(GID_INDEX) : settings;
        settings = client.get(RDMA_CM) ? settings.with(RDMA_CM, true) : settings;
        if (client.has(CPUS)) {
            var cpus = new ArrayList<>(client.get(CPUS));
            Collections.rotate(cpus, -client.get(THREADS));
            settings = settings.with(CPUS, cpus);
        }
        return settings;
    }

    /** rdma_cm finds a RoCE device only by the device's own address. */
    private static InetAddress localAddress(Settings settings, Environment environment) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        if (settings.has(BIND)) {
            return Hosts.resolve(settings.get(BIND));
        }
        if (settings.has(Flags.SOURCE_ADDRESS)) {
            return Hosts.resolve(
                    settings.get(Flags.SOURCE_ADDRESS), settings.get(Flags.IPV6_ADDRESS));
        }
        if (!SideChannels.overCm(settings)) {
            return loopback;
        }
        PortChoice choice;
        try {
            choice =
                    PortChoice.choose(
                            Site.wishes(settings, environment.mayFallBack()), loopback, loopback);
        } catch (Failure e) {
            if (!settings.get(RDMA_CM) || !settings.has(GID_INDEX)) {
                throw e;
            }
            // Under -R an empty entry is no obstacle, since the address chooses the GID.
            return localAddress(settings.without(GID_INDEX), environment);
        }
        GidEntry gid = choice.gid();
        boolean roce =
                gid != null
                        && gid.type() != GidEntry.Type.INFINIBAND
                        && !choice.device().equals(Devices.SHARED_MEMORY);
        return gid != null && roce ? Hosts.resolve(gid.gid().toString()) : loopback;
    }

    private void serve(LinkListener listener, Settings settings, Environment environment) {
        Link link;
        try (listener) {
            link =
                    Service.PERFTEST.acceptOne(
                            listener, settings.get(Flags.TIMEOUT), () -> closing, _ -> {});
        }
        try (link;
                Session session =
                        SideChannels.session(
                                link, false, settings, environment, Observer.NONE, node)) {
            session.run(settings);
        }
    }

    /** Waits for the server to let go of its device. Whatever ended it has ended the client too. */
    @Override
    public void close() {
        closing = true;
        serving.exceptionally(_ -> null).join();
    }
}
