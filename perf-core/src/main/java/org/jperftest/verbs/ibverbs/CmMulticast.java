package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_JOIN_MULTICAST;
import static org.jperftest.verbs.ibverbs.NativeFunction.RDMA_LEAVE_MULTICAST;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jperftest.bindings.ibv_ah_attr;
import org.jperftest.bindings.ibv_global_route;
import org.jperftest.bindings.rdma_ud_param;
import org.jperftest.bindings.rdmacm_h;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.MulticastEndpoint;
import org.jperftest.verbs.VerbsException;

/** An id in multicast groups. librdmacm attaches the queue pair as it hands over a join event. */
final class CmMulticast extends BoundId implements MulticastEndpoint {
    private final Map<InetAddress, Group> joined = new ConcurrentHashMap<>();

    CmMulticast(CmId id) {
        super(id);
    }

    @Override
    public Group join(InetAddress group, Duration timeout) {
        DeviceInfo info = queuePair().device.info();
        Group known = joined.get(group);
        if (known != null) {
            return known;
        }
        String action = "join " + group.getHostAddress() + " on " + info.name();
        String remedy =
                "use a multicast address of the same family as the port's own, and at most "
                        + info.maxGroups()
                        + " groups. Not every driver can join IPv6 groups.";
        try (var arena = Arena.ofConfined()) {
            if (RDMA_JOIN_MULTICAST.callInt(id.pointer(), encode(group, arena), 0) != 0) {
                throw new VerbsException(
                        RDMA_JOIN_MULTICAST.describe(action, Errno.last()), remedy);
            }
        }
        try {
            long deadline = CmId.deadlineAfter(timeout);
            int type = rdmacm_h.RDMA_CM_EVENT_MULTICAST_JOIN();
            Group added = describe(id.expect(type, deadline, action, remedy));
            joined.put(group, added);
            return added;
        } catch (VerbsException e) {
            leave(group);
            throw e;
        }
    }

    private Group describe(CmEvent event) {
        MemorySegment route = rdma_ud_param.ah_attr(event.datagram());
        return new Group(
                Gid.of(ibv_global_route.dgid(ibv_ah_attr.grh(route)).toArray(JAVA_BYTE)),
                Short.toUnsignedInt(ibv_ah_attr.dlid(route)),
                Byte.toUnsignedInt(ibv_ah_attr.sl(route)),
                destinationOf(event));
    }

    /** An attached queue pair cannot be destroyed. */
    @Override
    void releaseQueuePair() {
        joined.keySet().forEach(this::leave);
        joined.clear();
    }

    private void leave(InetAddress group) {
        try (var arena = Arena.ofConfined()) {
            RDMA_LEAVE_MULTICAST.call(id.pointer(), encode(group, arena));
        }
    }

    private static long encode(InetAddress group, Arena arena) {
        return SocketAddresses.encode(new InetSocketAddress(group, 0), arena);
    }
}
