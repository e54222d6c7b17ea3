package org.jperftest.cluster.plan;

import java.util.List;
import java.util.Optional;
import org.jperftest.cluster.diagnosis.SharedCores;
import org.jperftest.cluster.result.NodeInventory.Port;

/** What makes a connection on a rail take one path or another. */
public enum PathChoice {
    /** RoCE v2 derives the UDP source port from the flow label, and switches hash that. */
    FLOW_LABEL(""),
    INFINIBAND("InfiniBand routes by LID"),
    SOFT_ROCE("this software device ignores them (Soft-RoCE hashes the queue pair's number)"),
    RDMA_CM("rdma_cm sets them itself");

    private final String why;

    PathChoice(String why) {
        this.why = why;
    }

    public static PathChoice of(ClusterOptions options, List<NodeState> nodes, int rail) {
        List<Port> ports = nodes.stream().flatMap(node -> node.usablePort(rail).stream()).toList();
        if (ports.stream().anyMatch(Port::onInfiniBand)) {
            return INFINIBAND;
        }
        if (ports.stream().anyMatch(SharedCores::hasNoRateOfItsOwn)) {
            return SOFT_ROCE;
        }
        return options.usesCm() ? RDMA_CM : FLOW_LABEL;
    }

    /** The label of a pair's path, counted from 1; 0 where labels are of no use. */
    public int label(int path) {
        return this == FLOW_LABEL ? path : 0;
    }

    public Optional<String> notice(int paths) {
        return this == FLOW_LABEL
                ? Optional.empty()
                : Optional.of(
                        ("Flow labels cannot choose a path here, since %s. Each pair made %d"
                             + " connections with other queue pair numbers instead, and met other"
                             + " partners; a retest cannot repeat a connection's path.")
                                .formatted(why, paths));
    }
}
