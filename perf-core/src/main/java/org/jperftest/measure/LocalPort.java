package org.jperftest.measure;

import static org.jperftest.plan.Flags.ACK_TIMEOUT;
import static org.jperftest.plan.Flags.RATE_LIMIT;
import static org.jperftest.plan.Flags.RATE_LIMIT_TYPE;
import static org.jperftest.plan.Flags.RATE_UNITS;
import static org.jperftest.plan.Flags.RDMA_CM;
import static org.jperftest.plan.Flags.READS;
import static org.jperftest.plan.Flags.SERVICE_LEVEL;
import static org.jperftest.plan.Flags.TRAFFIC_CLASS;

import java.util.List;
import java.util.TreeSet;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Key;
import org.jperftest.plan.Plan;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Peering;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * This end's side of the path, from which queue pairs are connected by hand.
 *
 * @param gid null to address by LID alone
 * @param mtu the path's
 */
public record LocalPort(PortInfo port, @Nullable GidEntry gid, int mtu) {
    /** Gb/s by {@code ibv_rate} code. */
    private static final List<Double> STATIC_RATES =
            List.of(
                    0.0, 0.0, 2.5, 10.0, 30.0, 5.0, 20.0, 40.0, 60.0, 80.0, 120.0, 14.0, 56.0,
                    112.0, 168.0, 25.0, 100.0, 200.0, 300.0, 28.0, 50.0, 400.0, 600.0);

    /** 0.01 ms between our own ends; stock's 0.64 ms with stock. */
    public static int minRnrTimer(Plan plan) {
        return plan.ownPeer() ? 1 : 12;
    }

    /** The reads and atomics that may be outstanding on a queue pair. */
    public static int reads(Plan plan, DeviceInfo device) {
        int most = Math.max(1, Math.min(device.maxIncomingReads(), device.maxOutgoingReads()));
        return plan.kind().fetches() ? Math.min(plan.get(READS), most) : 1;
    }

    public Key key(Rail rail, Plan plan, DeviceInfo device) {
        return rail.key(port.lid(), reads(plan, device), gid == null ? Gid.ZERO : gid.gid());
    }

    /** Readies the queue pair to send to the peer's. */
    public void connect(Rail rail, Plan plan, Device device, Key peer) {
        var route =
                new Route(
                        port.number(),
                        peer.lid(),
                        gid == null ? null : peer.gid(),
                        gid == null ? 0 : gid.index(),
                        plan.get(SERVICE_LEVEL),
                        plan.get(TRAFFIC_CLASS),
                        staticRate(plan, device.info()));
        Key mine = key(rail, plan, device.info());
        // Stock keeps as many reads outstanding as its peer announced, so that is what we allow.
        rail.queuePair.connect(
                new Peering(
                        route,
                        peer.queuePair(),
                        mine.psn(),
                        peer.psn(),
                        mtu,
                        mine.reads(),
                        Math.clamp(peer.reads(), 1, mine.reads()),
                        minRnrTimer(plan),
                        plan.get(ACK_TIMEOUT)));
        rail.aim(peer);
        if (plan.transport() == Transport.UD) {
            rail.aim(
                    new Destination(
                            device.createAddressHandle(route),
                            peer.queuePair(),
                            QueuePairSpec.DEFAULT_QUEUE_KEY));
        }
    }

    /**
     * The {@code ibv_rate} code of a hardware rate limit, or 0. Throws if there is no such rate.
     */
    public static int staticRate(Plan plan, DeviceInfo device) {
        if (!plan.get(RATE_LIMIT_TYPE).equals("HW")) {
            return 0;
        }
        int code =
                plan.get(RATE_UNITS).equals("g") ? STATIC_RATES.indexOf(plan.get(RATE_LIMIT)) : -1;
        if (code < 0) {
            throw Failure.usage(
                    "A hardware limit is one of these rates in Gb/s: "
                            + new TreeSet<>(STATIC_RATES).tailSet(1.0)
                            + ".",
                    "choose one, or use --rate_limit_type SW.");
        }
        if (device.software() || plan.get(RDMA_CM)) {
            throw Failure.broken(
                    "A hardware rate limit would have no effect "
                            + (device.software() ? "on " + device.name() : "under -R")
                            + ".",
                    "use --rate_limit_type SW.");
        }
        return code;
    }
}
