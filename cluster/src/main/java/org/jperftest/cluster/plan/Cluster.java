package org.jperftest.cluster.plan;

import java.util.List;
import java.util.Map;

/**
 * The nodes, as the rounds and the diagnosis see them. A node's number is its place in {@link
 * #nodes}.
 */
public interface Cluster {
    /** Every node as it stands now, in the order of their ranks. */
    List<NodeState> nodes();

    /**
     * The most fabric ports that a node has. A port is tested with the other nodes' on its rail.
     */
    int rails();

    /** Whether the node is still there, and its port on this rail works. */
    boolean usable(int node, int rail);

    /** Connects all the tests, then starts them together, and waits for their ends. */
    List<PairTest> run(List<Flow> flows);

    /** Whether the run must end early, as when the user has asked for that. */
    boolean interrupted();

    /** What the user should know of how the run went, beyond its tests. */
    List<String> notices();

    /** The port counters that moved since the last call: by node, a map for each rail. */
    Map<Integer, List<Map<String, Long>>> counters();

    /**
     * Damage that neither {@link #run} nor an earlier call has returned: what a server saw of a
     * client that died, and what a node saw in its warm-up, as a flow from that node to itself.
     */
    List<PairTest> otherDamage();
}
