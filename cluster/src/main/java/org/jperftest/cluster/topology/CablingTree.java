package org.jperftest.cluster.topology;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jperftest.cluster.topology.Cabling.Cable;
import org.jperftest.cluster.topology.Cabling.Switch;

/**
 * Folds a file's switches into a tree. The switches of a level that reach each other through lower
 * levels are one branch, as the spines of one pod are.
 */
final class CablingTree {
    private CablingTree() {}

    static Map<Switch, Branch> of(Cabling cabling) {
        var branches = new HashMap<Switch, Branch>();
        var levels =
                cabling.switches.stream()
                        .collect(groupingBy(each -> each.level, TreeMap::new, Collectors.toList()));
        for (List<Switch> level : levels.values()) {
            var above = new HashMap<Branch, List<Switch>>();
            for (Switch each : level) {
                below(each, branches)
                        .forEach(
                                child ->
                                        above.computeIfAbsent(child, _ -> new ArrayList<>())
                                                .add(each));
            }
            for (Switch first : level) {
                if (!branches.containsKey(first)) {
                    gather(first, above, branches);
                }
            }
        }
        return branches;
    }

    private static List<Branch> below(Switch one, Map<Switch, Branch> branches) {
        return one.cables.stream()
                .filter(cable -> cable.to().level < one.level)
                .map(cable -> requireNonNull(branches.get(cable.to())))
                .distinct()
                .toList();
    }

    private static void gather(
            Switch first, Map<Branch, List<Switch>> above, Map<Switch, Branch> branches) {
        var members = new LinkedHashSet<>(List.of(first));
        var children = new LinkedHashSet<Branch>();
        for (var waiting = new ArrayDeque<>(members); !waiting.isEmpty(); ) {
            for (Branch child : below(waiting.remove(), branches)) {
                if (children.add(child)) {
                    requireNonNull(above.get(child)).stream()
                            .filter(members::add)
                            .forEach(waiting::add);
                }
            }
        }
        var branch = new Branch(members.stream().map(each -> each.name).toList());
        children.forEach(branch::adopt);
        List<Cable> uplinks =
                members.stream()
                        .flatMap(each -> each.uplinks().stream())
                        .filter(cable -> !members.contains(cable.to()))
                        .toList();
        branch.uplinks = uplinks.size();
        if (!uplinks.isEmpty() && uplinks.stream().allMatch(cable -> cable.rate().isKnown())) {
            branch.uplinkGigabits =
                    uplinks.stream().mapToDouble(cable -> cable.rate().gigabitsPerSecond()).sum();
        }
        members.forEach(each -> branches.put(each, branch));
    }
}
