package org.jperftest.session;

import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.Link;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.QueuePairContext;
import org.jperftest.host.DevicePort;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.DeviceRules;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.PathOptions;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePairAddress;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * This end's side of the path: the device and port that it runs on, from which its queue pairs are
 * connected.
 *
 * @param gid null to address by LID alone
 * @param mtu what this end offers, and once the peer has answered, the path's
 * @param cmAddress where rdma_cm reaches the port; null without -R
 */
record LocalPath(
        Device device,
        PortInfo port,
        @Nullable GidEntry gid,
        int mtu,
        @Nullable InetAddress cmAddress) {
    private static final int LARGEST_OF_ALL_SIZES = 1 << 23;

    /** What the flags say of the device. */
    static PortChoice.Wishes wishes(Settings test, boolean mayFallBack) {
        return new PortChoice.Wishes(
                test.find(Flags.DEVICE),
                test.find(Flags.DEVICE_PORT),
                test.find(Flags.GID_INDEX),
                mayFallBack);
    }

    /** Throws if the device, port or GID that the flags name could serve no peer. */
    static void check(Settings test, boolean mayFallBack) {
        try {
            PortChoice.check(
                    wishes(
                            test.get(Flags.RDMA_CM)
                                    ? test.only(flag -> !flag.is(Trait.CHOSEN_BY_CM))
                                    : test,
                            mayFallBack));
        } catch (Failure | VerbsException e) {
            throw Failure.of(e).as(Problem.Kind.NO_DEVICE);
        }
    }

    /** Chooses a device that can run the test. It stays open until {@code owner} closes. */
    static LocalPath open(
            Settings test,
            Plan plan,
            Link link,
            LocalNode node,
            CloseStack owner,
            Notices notices) {
        LocalPath path;
        try {
            CmLink control = link.overRdmaCm();
            if (!test.get(Flags.RDMA_CM)) {
                control = null;
            } else if (control == null) {
                throw Failure.garbled("-R over a TCP side channel");
            }
            PortChoice.Wishes wishes =
                    control != null
                            ? chosenByCm(test, control)
                            : wishes(
                                    test,
                                    node.mayFallBack() && plan.peerTraits().usesSharedMemory());
            PortChoice choice =
                    PortChoice.choose(
                            wishes,
                            link.localAddress(),
                            link.peerAddress(),
                            node.devices()::portsOf);
            Device device =
                    control != null
                            ? owner.push(control.connection().openDevice())
                            : node.devices().borrow(choice.device(), owner);
            PortInfo port = device.port(choice.port());
            GidEntry gid =
                    test.get(Flags.IPV6_GID) && choice.gid() != null
                            ? ipv6Gid(device, port, link)
                            : choice.gid();
            path =
                    control != null
                            ? new LocalPath(
                                    device, port, gid, port.activeMtu(), link.localAddress())
                            : new LocalPath(
                                    device,
                                    port,
                                    gid,
                                    Math.min(port.activeMtu(), test.get(Flags.MTU)),
                                    null);
        } catch (Failure | VerbsException e) {
            throw Failure.of(e).as(Problem.Kind.NO_DEVICE);
        }
        notices.addOfPath(test, path);
        new DeviceRules(path.device, path.port).check(test, plan);
        return path;
    }

    private static PortChoice.Wishes chosenByCm(Settings test, CmLink control) {
        String device = control.deviceName();
        if (test.has(Flags.DEVICE) && !test.get(Flags.DEVICE).equals(device)) {
            throw Failure.broken(
                    "With -R the address chooses the device, and it chose "
                            + device
                            + ", not "
                            + test.get(Flags.DEVICE)
                            + ".",
                    "use an IP address that belongs to that device, or leave -d out.");
        }
        return new PortChoice.Wishes(device, control.connection().port(), null, false);
    }

    private static GidEntry ipv6Gid(Device device, PortInfo port, Link link) {
        List<GidEntry> entries =
                device.gids(port.number()).stream().filter(entry -> !entry.gid().isIpv4()).toList();
        return new DevicePort(device.info().name(), port, entries)
                .gid(null, link.localAddress())
                .orElseThrow(
                        () ->
                                Failure.broken(
                                        device.info().name() + " has no IPv6 GID.",
                                        "give its network interface an IPv6 address, or leave"
                                                + " --ipv6 out."));
    }

    /** The same with the smaller of the two ends' MTUs. */
    LocalPath withinMtu(int peerMtu) {
        return new LocalPath(device, port, gid, Math.min(mtu, peerMtu), cmAddress);
    }

    /** The message sizes in order. Throws if the path cannot carry the largest. */
    List<Integer> sizes(Settings test) {
        boolean all = test.get(Flags.ALL_SIZES);
        int largest = all ? LARGEST_OF_ALL_SIZES : test.sizes().getLast().intValue();
        if (!test.get(Flags.CONNECTION).isConnected() && largest > mtu) {
            if (test.has(Flags.SIZE) && !all) {
                throw Failure.unsupported(
                        "A datagram of " + largest + " bytes is past the MTU of " + mtu + ".",
                        "lower -s, or use -c RC.");
            }
            largest = mtu;
        }
        if (largest > port.maxMessageBytes()) {
            throw Failure.unsupported(
                    "A message of "
                            + largest
                            + " bytes is past this port's limit of "
                            + port.maxMessageBytes()
                            + " (max_msg_sz).",
                    "choose a smaller size with -s.");
        }
        int last = largest;
        return all
                ? Stream.iterate(2, size -> size <= last, size -> 2 * size).toList()
                : test.sizes().stream().map(size -> (int) Math.min(size, last)).toList();
    }

    /** Adds the queue pairs that rdma_cm has not, and returns the addresses of all. */
    List<QueuePairAddress> addQueuePairs(Endpoint endpoint) {
        while (endpoint.qps().size() < endpoint.queuePairs()) {
            endpoint.addQueuePair();
        }
        int reads = endpoint.geometry().plan().path().readsOn(device.info());
        return endpoint.qps().stream()
                .map(qp -> qp.address(port.lid(), reads, gid == null ? Gid.ZERO : gid.gid()))
                .toList();
    }

    /** Readies each queue pair to send to the peer's. */
    void connect(Endpoint endpoint, List<QueuePairAddress> remote) {
        connect(endpoint, remote, cmAddress != null);
    }

    /** Connects the two ends of a warm-up. Only iWARP needs rdma_cm for that. */
    void connectPrivately(Endpoint near, Endpoint far, CloseStack owner) {
        InetAddress address = device.info().iwarp() ? cmAddress : null;
        if (address != null) {
            CmLoopback.connect(near, far, address, owner);
        }
        List<QueuePairAddress> ofNear = addQueuePairs(near);
        connect(near, addQueuePairs(far), address != null);
        connect(far, ofNear, address != null);
    }

    private void connect(Endpoint endpoint, List<QueuePairAddress> remote, boolean byCm) {
        for (int i = 0; i < remote.size(); i++) {
            endpoint.qps().get(i).setRemoteBuffer(remote.get(i));
            if (!byCm) {
                connectByHand(endpoint, i, remote.get(i));
            }
        }
    }

    private void connectByHand(Endpoint endpoint, int number, QueuePairAddress peer) {
        Plan plan = endpoint.geometry().plan();
        PathOptions options = plan.path();
        QueuePairContext qp = endpoint.qps().get(number);
        if (gid != null) {
            PortChoice.requireSameFamily(gid.gid(), peer.gid());
        }
        var route =
                new Route(
                        port.number(),
                        options.destinationLid() != 0 ? options.destinationLid() : peer.lid(),
                        gid == null ? null : peer.gid(),
                        gid == null ? 0 : gid.index(),
                        options.serviceLevel(),
                        options.trafficClass(),
                        options.staticRate(),
                        options.flowLabels().get(number % options.flowLabels().size()),
                        options.hopLimit());
        int reads = options.readsOn(device.info());
        // Stock keeps as many reads outstanding as its peer announced, so that is what we allow.
        qp.queuePair()
                .connect(
                        new Peering(
                                route,
                                peer.queuePair(),
                                qp.psn(),
                                peer.psn(),
                                mtu,
                                reads,
                                Math.clamp(peer.reads(), 1, reads),
                                plan.peerTraits().minRnrTimer(),
                                options.ackTimeout(),
                                options.retryCount()));
        if (options.staticRate() != 0) {
            options.requireStaticRate(qp.queuePair().staticRate(), device.info().name());
        }
        if (!plan.transport().isConnected()) {
            qp.setDestination(
                    new Destination(
                            endpoint.own(device.createAddressHandle(route)),
                            peer.queuePair(),
                            QueuePairSpec.DEFAULT_QUEUE_KEY));
        }
    }
}
