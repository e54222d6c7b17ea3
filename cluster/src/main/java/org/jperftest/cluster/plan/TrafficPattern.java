package org.jperftest.cluster.plan;

import java.util.Locale;
import org.jperftest.cluster.launch.Launch;

/** Who sends to whom at the same time. */
public enum TrafficPattern {
    PAIRS(Launch.MAX_RANKS),

    /** Every node sends to one below another switch, and receives from one. */
    BISECTION(Launch.MAX_RANKS),
    /** The target has a queue pair, pools and a side channel for each sender. */
    INCAST(1024),
    /** Every node has those for every other, in each direction. */
    ALL_TO_ALL(256);

    private final int maxNodes;

    TrafficPattern(int maxNodes) {
        this.maxNodes = maxNodes;
    }

    public int maxNodes() {
        return maxNodes;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
