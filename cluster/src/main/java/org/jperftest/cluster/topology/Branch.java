package org.jperftest.cluster.topology;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.cluster.launch.HostList;
import org.jspecify.annotations.Nullable;

/**
 * A place in the tree: a leaf, or the switches of one level that serve the same leaves. Slurm
 * describes a fat tree in the same way.
 */
public final class Branch {
    private final String name;
    private final List<String> switches;
    final List<Branch> children = new ArrayList<>();
    @Nullable Branch parent;
    int uplinks;
    double uplinkGigabits = Double.NaN;

    Branch(List<String> switches) {
        this.switches = List.copyOf(switches);
        name = switches.size() == 1 ? switches.getFirst() : HostList.compress(switches);
    }

    public String name() {
        return name;
    }

    public List<String> switches() {
        return switches;
    }

    public @Nullable Branch parent() {
        return parent;
    }

    /** 0 without a file. */
    public int uplinks() {
        return uplinks;
    }

    /** The rates of its uplinks, added; NaN without a file. */
    public double uplinkGigabits() {
        return uplinkGigabits;
    }

    /** 1 for a leaf. */
    public int level() {
        return children.isEmpty()
                ? 1
                : 1 + children.stream().mapToInt(Branch::level).max().orElseThrow();
    }

    /** Whether the other is this one, or below it. */
    public boolean holds(@Nullable Branch other) {
        Branch at = other;
        while (at != null && !at.equals(this)) {
            at = at.parent;
        }
        return at != null;
    }

    void adopt(Branch child) {
        child.parent = this;
        children.add(child);
    }

    @Override
    public String toString() {
        return name;
    }
}
