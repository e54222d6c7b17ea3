package org.jperftest.session;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag.Scope;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Resource;

/**
 * The server of a {@code --loopback} run, on a thread of the client's JVM. It prints nothing, since
 * the client hears of its rows and its failures.
 */
final class Loopback implements Resource {
    private final InetSocketAddress address;
    private final CompletableFuture<Void> serving;
    private volatile boolean closing;

    /** Starts listening for a client with these settings. */
    Loopback(LocalNode node, Settings client, BooleanSupplier stop) {
        Settings test = serverSettings(client);
        InetAddress local = localAddress(test, node.mayFallBack());
        LinkListener listener =
                node.listen(test, local, client.has(Flags.PORT) ? client.get(Flags.PORT) : 0);
        address = new InetSocketAddress(local, listener.port());
        var terms = new Session.Terms(false, false, 2, false, test.get(Flags.TIMEOUT), stop);
        Runnable serve =
                () -> {
                    Link link;
                    try (listener) {
                        link =
                                Service.PERFTEST.acceptOne(
                                        listener, terms.timeout(), () -> closing, _ -> {});
                    }
                    try (link) {
                        node.greetAndRun(link, test, terms, Observer.NONE, Runs::runAll);
                    }
                };
        serving =
                CompletableFuture.runAsync(
                        serve, Thread.ofPlatform().daemon().name("loopback-server")::start);
    }

    InetSocketAddress address() {
        return address;
    }

    /** The client's own flags serve for the server too, except where --remote-* says otherwise. */
    static Settings serverSettings(Settings client) {
        // Two ends in one file would overwrite each other.
        Settings test = client.only(Scope.OWN).without(Flags.MAPPED_FILE, Flags.MAPPED_OFFSET);
        if (client.has(Flags.REMOTE_DEVICE)) {
            test =
                    test.without(Flags.DEVICE_PORT, Flags.GID_INDEX)
                            .with(Flags.DEVICE, client.get(Flags.REMOTE_DEVICE));
        }
        test = client.has(Flags.REMOTE_DEVICE_PORT) ? test.without(Flags.DEVICE_PORT) : test;
        test = client.has(Flags.REMOTE_GID_INDEX) ? test.without(Flags.GID_INDEX) : test;
        test = client.has(Flags.REMOTE_CUDA) ? test.without(Flags.CUDA, Flags.CUDA_BUS_ID) : test;
        test = client.get(Flags.RDMA_CM) ? test.with(Flags.RDMA_CM, true) : test;
        if (client.has(Flags.CPUS)) {
            var cpus = new ArrayList<>(client.get(Flags.CPUS));
            Collections.rotate(cpus, -client.get(Flags.THREADS));
            test = test.with(Flags.CPUS, cpus);
        }
        return test;
    }

    /** rdma_cm finds a RoCE device only by the device's own address. */
    private static InetAddress localAddress(Settings test, boolean mayFallBack) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        if (test.has(Flags.BIND)) {
            return Hosts.resolve(test.get(Flags.BIND));
        }
        if (test.has(Flags.SOURCE_ADDRESS)) {
            return Hosts.resolve(test.get(Flags.SOURCE_ADDRESS), test.get(Flags.IPV6_ADDRESS));
        }
        if (!test.hasSideChannelOverCm()) {
            return loopback;
        }
        PortChoice choice;
        try {
            choice = PortChoice.choose(LocalPath.wishes(test, mayFallBack), loopback, loopback);
        } catch (Failure e) {
            if (!test.get(Flags.RDMA_CM) || !test.has(Flags.GID_INDEX)) {
                throw e;
            }
            // Under -R an empty entry is no obstacle, since the address chooses the GID.
            return localAddress(test.without(Flags.GID_INDEX), mayFallBack);
        }
        GidEntry gid = choice.gid();
        boolean roce =
                gid != null
                        && gid.type() != GidEntry.Type.INFINIBAND
                        && !choice.device().equals(Devices.SHARED_MEMORY);
        return gid != null && roce ? Hosts.resolve(gid.gid().toString()) : loopback;
    }

    /** Waits for the server to let go of its device. Whatever ended it has ended the client too. */
    @Override
    public void close() {
        closing = true;
        serving.exceptionally(_ -> null).join();
    }
}
