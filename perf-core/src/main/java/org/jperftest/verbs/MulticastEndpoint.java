package org.jperftest.verbs;

import java.net.InetAddress;
import java.time.Duration;

/** One rdma_cm id and UD queue pair in any number of multicast groups. Closing leaves them all. */
public interface MulticastEndpoint extends CmEndpoint {
    /** Joins a group and attaches the queue pair, which must exist by now. */
    Group join(InetAddress group, Duration timeout);

    /**
     * A joined group.
     *
     * @param gid the destination that its datagrams carry in their GRH
     */
    record Group(Gid gid, int lid, int serviceLevel, Destination destination) {}
}
