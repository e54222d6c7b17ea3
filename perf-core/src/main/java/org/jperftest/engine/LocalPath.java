package org.jperftest.engine;

import java.net.InetAddress;
import org.jperftest.channel.Key;
import org.jperftest.spec.PathOptions;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.Destination;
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
 * This end's side of the path, from which queue pairs are connected without rdma_cm.
 *
 * @param gid null to address by LID alone
 * @param mtu the path's
 * @param address where rdma_cm reaches the port; null without -R
 */
public record LocalPath(
        PortInfo port, @Nullable GidEntry gid, int mtu, @Nullable InetAddress address) {
    public LocalPath(PortInfo port, @Nullable GidEntry gid, int mtu) {
        this(port, gid, mtu, null);
    }

    /** 0.01 ms between our own ends; stock's 0.64 ms with stock. */
    public static int minRnrTimer(Plan plan) {
        return plan.ownPeer() ? 1 : 12;
    }

    /** The reads and atomics that may be outstanding on a queue pair. */
    public static int reads(Plan plan, DeviceInfo device) {
        return PathOptions.of(plan, device).reads();
    }

    /**
     * The {@code ibv_rate} code of a hardware rate limit, or 0. Throws if there is no such rate.
     */
    public static int staticRate(Plan plan, DeviceInfo device) {
        return PathOptions.of(plan, device).staticRate();
    }

    public Key key(QueuePairContext qp, PathOptions path) {
        return qp.key(port.lid(), path.reads(), gid == null ? Gid.ZERO : gid.gid());
    }

    /** Readies the queue pair to send to the peer's. */
    public void connect(Endpoint endpoint, QueuePairContext qp, PathOptions path, Key peer) {
        Plan plan = endpoint.geometry().plan();
        var route =
                new Route(
                        port.number(),
                        path.destinationLid() != 0 ? path.destinationLid() : peer.lid(),
                        gid == null ? null : peer.gid(),
                        gid == null ? 0 : gid.index(),
                        path.serviceLevel(),
                        path.trafficClass(),
                        path.staticRate(),
                        path.flowLabels().get(qp.number % path.flowLabels().size()),
                        path.hopLimit());
        // Stock keeps as many reads outstanding as its peer announced, so that is what we allow.
        qp.queuePair.connect(
                new Peering(
                        route,
                        peer.queuePair(),
                        key(qp, path).psn(),
                        peer.psn(),
                        mtu,
                        path.reads(),
                        Math.clamp(peer.reads(), 1, path.reads()),
                        minRnrTimer(plan),
                        path.ackTimeout(),
                        path.retryCount()));
        qp.aim(peer);
        if (plan.transport() == Transport.UD) {
            qp.aim(
                    new Destination(
                            endpoint.own(endpoint.device().createAddressHandle(route)),
                            peer.queuePair(),
                            QueuePairSpec.DEFAULT_QUEUE_KEY));
        }
    }
}
