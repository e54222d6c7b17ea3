package org.jperftest.cluster.plan;

import java.util.List;
import java.util.Map;

/** The nodes, as the rounds and the diagnosis see them. Ranks stand for nodes. */
public interface Cluster {
    /** Every node as it stands now, by rank. */
    List<NodeState> nodes();

    /** Whether the node is still there, and its adapter on this rail works. */
    boolean usable(int rank, int rail);

    /** Connects all the tests, then starts them together, and waits for their ends. */
    List<PairTest> run(List<Flow> flows);

    /** Whether the user has asked for an end. */
    boolean interrupted();

    /** The port counters that moved since the last call: by rank, a map for each rail. */
    Map<Integer, List<Map<String, Long>>> counters();

    /**
     * Damage that neither {@link #run} nor an earlier call has returned: what a server saw of a
     * client that died, and what a node saw in its warm-up, as a flow from that node to itself.
     */
    List<PairTest> otherDamage();
}
