package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.NodeInventory.Port;

/**
 * The nodes of one rail, by the model of their adapter on it. A pair belongs to the slower class of
 * its two nodes.
 */
final class Classes {
    /** For each node, its class's place, counted from the fastest. */
    private final int[] places;

    /**
     * @param samples of one test on this rail, all with a figure
     */
    Classes(List<NodeState> nodes, int rail, List<PairTest> samples, Criterion base) {
        List<String> models =
                nodes.stream()
                        .map(node -> node.usablePort(rail).map(Port::model).orElse(""))
                        .toList();
        var within = new HashMap<String, List<PairTest>>();
        var across = new HashMap<String, List<PairTest>>();
        for (PairTest sample : samples) {
            String from = models.get(sample.flow().from());
            String to = models.get(sample.flow().to());
            if (from.equals(to)) {
                within.computeIfAbsent(from, _ -> new ArrayList<>()).add(sample);
            } else {
                across.computeIfAbsent(from, _ -> new ArrayList<>()).add(sample);
                across.computeIfAbsent(to, _ -> new ArrayList<>()).add(sample);
            }
        }
        // A class can do at least what it does within itself, and what it does with others. Where
        // that ties, as for a class of one, its nodes may be what limits the others.
        var speeds = new HashMap<String, Double>();
        across.forEach((model, own) -> speeds.put(model, speed(own, base)));
        within.forEach((model, own) -> speeds.merge(model, speed(own, base), Math::max));
        List<String> order =
                speeds.keySet().stream()
                        .sorted(
                                comparingDouble(
                                                (String model) ->
                                                        -requireNonNull(speeds.get(model)))
                                        .thenComparing(model -> !within.containsKey(model))
                                        .thenComparing(naturalOrder()))
                        .toList();
        places = models.stream().mapToInt(order::indexOf).toArray();
    }

    private static double speed(List<PairTest> samples, Criterion base) {
        double figure = Reference.ofGoodPairs(samples, base);
        return base.fault() == Fault.LATENCY ? 1 / figure : figure;
    }

    int of(Flow flow) {
        return Math.max(places[flow.from()], places[flow.to()]);
    }

    List<Integer> members(int place) {
        return IntStream.range(0, places.length)
                .filter(node -> places[node] == place)
                .boxed()
                .toList();
    }

    /** The samples of each class, the fastest first. */
    SortedMap<Integer, List<PairTest>> split(List<PairTest> samples) {
        return samples.stream()
                .collect(
                        groupingBy(sample -> of(sample.flow()), TreeMap::new, Collectors.toList()));
    }
}
