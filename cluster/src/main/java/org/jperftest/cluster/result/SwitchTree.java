package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The switches above the ports of a run.
 *
 * @param source the file's name, or {@code the nodes}
 * @param switches each before those below it
 * @param unplaced the nodes with a port that has no known switch, as a host list
 */
public record SwitchTree(String source, List<Entry> switches, String unplaced) {
    public SwitchTree {
        switches = List.copyOf(switches);
    }

    /**
     * A leaf, or the switches of a level that serve the same leaves.
     *
     * @param parent its place in the list
     * @param suspects the places of the suspects that name it
     */
    public record Entry(
            String name,
            @Nullable Integer parent,
            @Nullable Integer uplinks,
            @Nullable Double uplinkGigabitsPerSecond,
            List<Integer> suspects,
            List<Plug> ports) {
        public Entry {
            requireNonNull(name);
            suspects = List.copyOf(suspects);
            ports = List.copyOf(ports);
        }
    }

    /**
     * A node's port on a leaf.
     *
     * @param port the leaf's, which only a file gives
     */
    public record Plug(String node, int rail, @Nullable Integer port) {}

    /** The nodes on and below the switch of this name. */
    public List<String> nodesBelow(String name) {
        var held = new BitSet();
        for (int place = 0; place < switches.size(); place++) {
            Entry entry = switches.get(place);
            held.set(
                    place,
                    entry.name().equals(name)
                            || (entry.parent() != null && held.get(entry.parent())));
        }
        return held.stream()
                .boxed()
                .flatMap(place -> switches.get(place).ports().stream())
                .map(Plug::node)
                .distinct()
                .toList();
    }

    /** By node, the leaf of its port on a rail. */
    public Map<String, Entry> leaves(int rail) {
        var leaves = new LinkedHashMap<String, Entry>();
        for (Entry entry : switches) {
            entry.ports().stream()
                    .filter(plug -> plug.rail() == rail)
                    .forEach(plug -> leaves.put(plug.node(), entry));
        }
        return leaves;
    }
}
