package org.jperftest.cluster.history;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.cluster.result.UplinkLoad;

/**
 * The figure of each port and uplink in one result. It is the middle one of its pairs, and of two
 * the better, so that a slow partner does not show in it.
 */
final class RunFigures {
    /**
     * A switch whose uplinks carry less than this share of what its ports offer is held back by
     * them.
     */
    private static final double SATURATED = 0.95;

    final Map<Series, Double> values = new LinkedHashMap<>();

    /** For each port, the wider parts that it is one of. */
    final Map<Series, List<Series>> parents = new HashMap<>();

    private final ClusterResult result;
    private final Map<String, NodeInventory> inventories = new HashMap<>();

    RunFigures(ClusterResult result) {
        this.result = result;
        result.nodes().stream()
                .filter(node -> node.inventory() != null)
                .forEach(node -> inventories.put(node.name(), node.inventory()));
        Map<List<Object>, List<PairResult>> pairs =
                result.pairs().stream()
                        .collect(groupingBy(pair -> List.of(pair.test(), pair.rail())));
        for (TestSummary test : result.tests()) {
            add(
                    test,
                    pairs.getOrDefault(List.of(test.test(), test.rail()), List.of()).stream()
                            .filter(pair -> test.valueOf(pair) > 0)
                            .toList());
        }
    }

    private void add(TestSummary test, List<PairResult> pairs) {
        Map<String, SwitchTree.Entry> leaves =
                result.topology() == null ? Map.of() : result.topology().leaves(test.rail());
        Function<String, String> leafOf =
                node -> leaves.containsKey(node) ? leaves.get(node).name() : "";
        Predicate<PairResult> near =
                pair ->
                        !leafOf.apply(pair.from()).isEmpty()
                                && leafOf.apply(pair.from()).equals(leafOf.apply(pair.to()));
        var ofPorts = new ArrayList<Double>();
        for (Way way : List.of(Way.SENDING, Way.RECEIVING)) {
            Function<PairResult, String> end =
                    way == Way.SENDING ? PairResult::from : PairResult::to;
            for (var own :
                    pairs.stream()
                            .collect(groupingBy(end, LinkedHashMap::new, Collectors.toList()))
                            .entrySet()) {
                // Within its leaf, a port's figure owes nothing to any uplink.
                List<PairResult> inLeaf = own.getValue().stream().filter(near).toList();
                var port =
                        new Series(
                                Series.Scope.PORT,
                                own.getKey(),
                                device(own.getKey(), test),
                                test.test(),
                                test.measuresLatency(),
                                way);
                ofPorts.add(middle(test, inLeaf.size() > 1 ? inLeaf : own.getValue()));
                values.put(port, ofPorts.getLast());
                String leaf = leafOf.apply(own.getKey());
                var above = new ArrayList<>(List.of(port.fabric()));
                if (!leaf.isEmpty()) {
                    above.add(port.in(Series.Scope.SWITCH, leaf, test.device()));
                }
                above.add(port.in(Series.Scope.NODE, own.getKey(), ""));
                parents.put(port, above);
            }
        }
        if (test.measuresLatency()) {
            pairs.stream()
                    .filter(near.negate())
                    .filter(pair -> leaves.containsKey(pair.from()))
                    .collect(groupingBy(pair -> leafOf.apply(pair.from())))
                    .forEach(
                            (leaf, own) ->
                                    values.put(
                                            uplinks(leaf, test, Way.SENDING), middle(test, own)));
        } else if (result.bisection() != null && isFirstBandwidthTest(test)) {
            double usual = Quantiles.median(ofPorts.stream().mapToDouble(value -> value));
            result.bisection().stream()
                    .filter(load -> load.rail() == test.rail())
                    .forEach(load -> add(load, test, usual));
        }
    }

    private boolean isFirstBandwidthTest(TestSummary test) {
        return result.tests().stream()
                .filter(other -> !other.measuresLatency())
                .limit(1)
                .allMatch(first -> first.test().equals(test.test()));
    }

    /** Uplinks with room to spare would carry what usual ports offer, whatever their own do. */
    private void add(UplinkLoad load, TestSummary test, double usual) {
        for (Way way : List.of(Way.SENDING, Way.RECEIVING)) {
            UplinkLoad.Total total = way == Way.SENDING ? load.out() : load.in();
            double share = total.gigabitsPerSecond() / total.offered();
            values.put(
                    uplinks(load.name(), test, way),
                    share < SATURATED ? total.gigabitsPerSecond() : share * load.ports() * usual);
        }
    }

    private static Series uplinks(String name, TestSummary test, Way way) {
        return new Series(
                Series.Scope.UPLINKS,
                name,
                test.device(),
                test.test(),
                test.measuresLatency(),
                way);
    }

    private String device(String node, TestSummary test) {
        NodeInventory inventory = inventories.get(node);
        return inventory == null || test.rail() >= inventory.adapters().size()
                ? test.device()
                : inventory.adapters().get(test.rail()).name();
    }

    private static double middle(TestSummary test, List<PairResult> pairs) {
        double[] sorted = pairs.stream().mapToDouble(test::valueOf).sorted().toArray();
        return sorted[(sorted.length - (test.measuresLatency() ? 1 : 0)) / 2];
    }
}
