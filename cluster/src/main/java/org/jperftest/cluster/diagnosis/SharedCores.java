package org.jperftest.cluster.diagnosis;

import java.util.List;
import java.util.Objects;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;

/**
 * Nodes that run on one host, on a software device, have no link between them. A pair's speed is
 * the share of the cores that it happened to get, so judging it would blame sound nodes.
 */
public final class SharedCores {
    public static final String NOTICE =
            "All nodes share one host's cores and a software device, so their speeds are not held"
                    + " against each other. To do so anyway, give --tolerance.";

    private SharedCores() {}

    /** Whether this rail is such a case, and the user has not given a tolerance. */
    public static boolean leaveSpeedUnjudged(
            ClusterOptions options, List<NodeState> nodes, int rail) {
        return !options.settings().containsKey("tolerance")
                && nodes.stream()
                                .map(NodeState::inventory)
                                .filter(Objects::nonNull)
                                .map(NodeInventory::hostname)
                                .distinct()
                                .count()
                        == 1
                && nodes.stream()
                        .flatMap(node -> node.usablePort(rail).stream())
                        .allMatch(SharedCores::hasNoRateOfItsOwn);
    }

    /** simnic is software too, but it models a link with a set rate for each node. */
    public static boolean hasNoRateOfItsOwn(Port port) {
        return port.software() && !port.device().startsWith("simnic");
    }
}
