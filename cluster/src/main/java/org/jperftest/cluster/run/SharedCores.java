package org.jperftest.cluster.run;

import java.util.List;
import java.util.Objects;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.NodeInventory;

/**
 * Nodes that run on one host, on a software device, have no link between them. A pair's speed is
 * the share of the cores that it happened to get, so judging it would blame sound nodes.
 */
final class SharedCores {
    static final String NOTICE =
            "All nodes share one host's cores and a software device, so their speeds are not held"
                    + " against each other. To do so anyway, give --tolerance.";

    private SharedCores() {}

    /** Whether this rail is such a case, and the user has not given a tolerance. */
    static boolean leaveSpeedUnjudged(ClusterOptions options, List<NodeState> nodes, int rail) {
        List<NodeInventory> known =
                nodes.stream().map(NodeState::inventory).filter(Objects::nonNull).toList();
        return !options.settings().containsKey("tolerance")
                && known.stream().map(NodeInventory::hostname).distinct().count() == 1
                && known.stream()
                        .map(node -> node.adapters().get(rail))
                        .filter(port -> port.problem() == null)
                        .allMatch(SharedCores::hasNoRateOfItsOwn);
    }

    /** simnic is software too, but it models a link with a set rate for each node. */
    private static boolean hasNoRateOfItsOwn(NodeInventory.Port port) {
        return port.software() && !port.device().startsWith("simnic");
    }
}
