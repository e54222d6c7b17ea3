package org.jperftest.session;

import static org.jperftest.spec.Flags.DEVICE;
import static org.jperftest.spec.Flags.DEVICE_PORT;
import static org.jperftest.spec.Flags.EVENTS;
import static org.jperftest.spec.Flags.GID_INDEX;
import static org.jperftest.spec.Flags.HUGE_PAGES;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.MTU;
import static org.jperftest.spec.Flags.PARTITION;
import static org.jperftest.spec.Flags.QUEUE_PAIRS;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.RX_DEPTH;
import static org.jperftest.spec.Flags.SERVICE_LEVEL;
import static org.jperftest.spec.Flags.SHARED_RECEIVES;
import static org.jperftest.spec.Flags.THREADS;
import static org.jperftest.spec.Flags.TRAFFIC_CLASS;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.Link;
import org.jperftest.engine.LocalPath;
import org.jperftest.host.DevicePort;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** The device and port that this end runs on. */
public record Site(Device device, PortInfo port, @Nullable GidEntry gid) {
    /** What the flags say of the device. */
    public static PortChoice.Wishes wishes(Settings settings, boolean mayFallBack) {
        return new PortChoice.Wishes(
                settings.find(DEVICE),
                settings.find(DEVICE_PORT),
                settings.find(GID_INDEX),
                mayFallBack);
    }

    /** Throws if the device, port or GID that the flags name could serve no peer. */
    public static void check(Settings settings, boolean mayFallBack) {
        try {
            // With -R the address chooses the port and the GID.
            PortChoice.check(
                    wishes(
                            settings.get(RDMA_CM)
                                    ? settings.without(DEVICE_PORT, GID_INDEX)
                                    : settings,
                            mayFallBack));
        } catch (Failure | VerbsException e) {
            throw Failure.of(e).as(Problem.Kind.NO_DEVICE);
        }
    }

    /** Chooses the device, which stays open until {@code owner} closes. */
    static Site open(
            Plan plan,
            Link link,
            Environment environment,
            OpenDevices devices,
            CloseStack owner,
            Consumer<String> notices) {
        Site site;
        try {
            site = choose(plan, link, environment, devices, owner, notices);
        } catch (Failure | VerbsException e) {
            throw Failure.of(e).as(Problem.Kind.NO_DEVICE);
        }
        site.requireAble(plan);
        return site;
    }

    private static Site choose(
            Plan plan,
            Link link,
            Environment environment,
            OpenDevices devices,
            CloseStack owner,
            Consumer<String> notices) {
        // Stock perftest cannot be on shm0.
        PortChoice.Wishes wishes =
                wishes(plan.settings(), environment.mayFallBack() && plan.ownPeer());
        CmLink control = plan.get(RDMA_CM) ? requireCm(link) : null;
        if (control != null) {
            wishes = chosenByCm(plan, control, notices);
        }
        PortChoice choice =
                PortChoice.choose(
                        wishes, link.localAddress(), link.peerAddress(), devices::portsOf);
        if (choice.device().equals(Devices.SHARED_MEMORY) && !plan.settings().has(DEVICE)) {
            notices.accept(
                    "This host has no RDMA device, so the run uses shm0, which is shared memory.");
        }
        Device device =
                control != null
                        ? owner.push(control.connection().openDevice())
                        : devices.borrow(choice.device(), owner);
        PortInfo port = device.port(choice.port());
        GidEntry gid =
                plan.get(Flags.IPV6_GID) && choice.gid() != null
                        ? ipv6Gid(device, port, link)
                        : choice.gid();
        for (Flag<?> flag : List.of(Flags.IPV6_GID, Flags.FLOW_LABELS, Flags.HOP_LIMIT)) {
            if (gid == null && plan.settings().has(flag)) {
                notices.accept(flag + " has no effect without a GID (-x).");
            }
        }
        if (plan.settings().has(Flags.DESTINATION_LID)
                && port.linkLayer() != PortInfo.LinkLayer.INFINIBAND) {
            notices.accept("--dlid has an effect only on InfiniBand.");
        }
        if (plan.settings().has(Flags.HOP_LIMIT)
                && port.linkLayer() == PortInfo.LinkLayer.ETHERNET) {
            notices.accept("On RoCE the kernel replaces --hop_limit with that of the IP route.");
        }
        return new Site(device, port, gid);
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

    private static CmLink requireCm(Link link) {
        if (link instanceof CmLink control) {
            return control;
        }
        throw Failure.garbled("-R over a TCP side channel");
    }

    private static PortChoice.Wishes chosenByCm(
            Plan plan, CmLink control, Consumer<String> notices) {
        String device = control.deviceName();
        int port = control.connection().port();
        if (plan.settings().has(DEVICE) && !plan.get(DEVICE).equals(device)) {
            throw Failure.broken(
                    "With -R the address chooses the device, and it chose "
                            + device
                            + ", not "
                            + plan.get(DEVICE)
                            + ".",
                    "use an IP address that belongs to that device, or leave -d out.");
        }
        List<Flag<?>> overruled =
                Stream.<Flag<?>>of(
                                DEVICE_PORT,
                                GID_INDEX,
                                MTU,
                                SERVICE_LEVEL,
                                TRAFFIC_CLASS,
                                PARTITION)
                        .filter(plan.settings()::has)
                        .toList();
        if (!overruled.isEmpty()) {
            notices.accept(
                    "With -R, rdma_cm chooses the path, so these have no effect: "
                            + overruled
                            + ".");
        }
        return new PortChoice.Wishes(device, port, null, false);
    }

    /** The MTU that this end offers. */
    int mtu(Plan plan) {
        return plan.get(RDMA_CM) ? port.activeMtu() : Math.min(port.activeMtu(), plan.get(MTU));
    }

    private void requireAble(Plan plan) {
        DeviceInfo info = device.info();
        require(
                plan.ownPeer() || !info.name().equals(Devices.SHARED_MEMORY),
                "cannot reach stock perftest",
                "choose an RDMA device with -d.");
        requireTransport(plan);
        require(
                plan.operation() != Operation.ATOMIC || info.atomics(),
                "has no atomics",
                "use another device or test.");
        require(
                !plan.get(EVENTS) || device.supports(Capability.EVENTS),
                "has no completion events",
                "leave -e out.");
        require(
                !plan.get(SHARED_RECEIVES) || device.supports(Capability.SHARED_RECEIVE_QUEUE),
                "has no shared receive queues",
                "leave --use-srq out.");
        require(
                !plan.get(HUGE_PAGES) || device.supports(Capability.HUGE_PAGES),
                "cannot use huge pages",
                "leave --use_hugepages out.");
        require(
                plan.get(QUEUE_PAIRS) <= info.maxQueuePairs(),
                "has only " + info.maxQueuePairs() + " queue pairs",
                "lower -q.");
        require(
                plan.get(PARTITION) < Math.max(1, port.partitionKeys()),
                "has only " + port.partitionKeys() + " partition keys",
                "lower --pkey_index.");
        require(
                !plan.get(Flags.ON_DEMAND)
                        || ((!plan.posts()
                                        || device.supportsOnDemand(
                                                plan.transport(), plan.opcode(), false))
                                && (!plan.isTarget()
                                        || device.supportsOnDemand(
                                                plan.transport(), plan.opcode(), true))),
                "has no on-demand paging for this test",
                "leave --odp out.");
        require(
                !plan.settings().has(Flags.MAPPED_FILE)
                        || !info.name().equals(Devices.SHARED_MEMORY),
                "cannot register a file",
                "leave --mmap out.");
        if (info.iwarp()) {
            require(
                    !plan.get(Flags.WRITE_WITH_IMMEDIATE) && !plan.get(Flags.SEND_WITH_IMMEDIATE),
                    "is an iWARP device, which has no immediate data",
                    "leave --write_with_imm or --send_with_imm out.");
            require(
                    plan.get(RDMA_CM),
                    "is an iWARP device, which connects only through rdma_cm",
                    "add -R on both ends.");
            require(
                    !plan.get(SHARED_RECEIVES) || plan.get(QUEUE_PAIRS) <= plan.get(THREADS),
                    "is an iWARP device, where each queue pair needs credit for receives of its"
                            + " own",
                    "leave --use-srq or -q out.");
            require(
                    plan.kind() != TestKind.SEND_LAT
                            || Math.min(
                                            plan.get(RX_DEPTH),
                                            plan.isTimed() ? 2 : plan.get(ITERATIONS))
                                    > 1,
                    "is an iWARP device, where an answer that finds no receive ends the connection",
                    "raise -r and -n to 2 or more.");
        }
        LocalPath.staticRate(plan, info);
    }

    private void requireTransport(Plan plan) {
        if (device.supports(plan.transport())) {
            return;
        }
        require(
                !device.info().efa(),
                "is an EFA, which has only UD and SRD queue pairs, and jperftest does not have SRD",
                "run send-bw or send-lat with -c UD, or stock perftest with -c SRD.");
        require(false, "has no " + plan.transport() + " queue pairs", "leave -c out.");
    }

    private void require(boolean able, String lack, String remedy) {
        if (!able) {
            throw Failure.unsupported(device.info().name() + " " + lack + ".", remedy);
        }
    }
}
