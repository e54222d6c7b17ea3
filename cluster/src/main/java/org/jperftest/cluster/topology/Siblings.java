package org.jperftest.cluster.topology;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/**
 * Two or more branches with one parent, or with none. Traffic between them crosses their uplinks,
 * and no higher ones.
 *
 * @param nodes for each branch, those below it whose port on the rail works
 */
public record Siblings(int rail, SequencedMap<Branch, List<Integer>> nodes) {
    /** By level, the lowest first. */
    public static SortedMap<Integer, List<Siblings>> of(
            Topology topology, int rail, IntPredicate usable) {
        var byParent = new LinkedHashMap<Optional<Branch>, Siblings>();
        for (Branch branch : topology.branches()) {
            List<Integer> own = topology.nodes(branch, rail).stream().filter(usable::test).toList();
            if (!own.isEmpty()) {
                byParent.computeIfAbsent(
                                Optional.ofNullable(branch.parent()),
                                _ -> new Siblings(rail, new LinkedHashMap<>()))
                        .nodes
                        .put(branch, own);
            }
        }
        return byParent.values().stream()
                .filter(each -> each.nodes.size() > 1)
                .collect(groupingBy(Siblings::level, TreeMap::new, Collectors.toList()));
    }

    private int level() {
        return nodes.keySet().stream().mapToInt(Branch::level).max().orElseThrow();
    }

    public List<Integer> below(Branch branch) {
        return requireNonNull(nodes.get(branch));
    }
}
