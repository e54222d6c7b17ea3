package org.jperftest.cluster.diagnosis;

import static java.util.stream.Collectors.groupingBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.topology.Topology;

/**
 * What each port of a rail has shown that it can send and receive, in Gb/s. Uplinks and paths are
 * held to that, so that a slow node does not count against its switch.
 */
final class PortRates {
    /** That of the good pairs. */
    final double usual;

    private final Map<Integer, Double> sent;
    private final Map<Integer, Double> received;

    /**
     * @param samples of one bandwidth test on one rail
     */
    PortRates(Topology topology, List<PairTest> samples, double tolerance) {
        List<PairTest> measured = samples.stream().filter(sample -> sample.value() > 0).toList();
        List<PairTest> near =
                measured.stream()
                        .filter(
                                sample ->
                                        topology.sameLeaf(
                                                sample.flow().rail(),
                                                sample.flow().from(),
                                                sample.flow().to()))
                        .toList();
        usual =
                Reference.ofGoodPairs(
                        near.isEmpty() ? measured : near,
                        new Criterion(Fault.SLOW, _ -> Double.NaN, tolerance, Double.NaN));
        sent = rates(measured, near, Flow::from);
        received = rates(measured, near, Flow::to);
    }

    /** One of its better tests within its leaf. With one or none of those it is its best of all. */
    private static Map<Integer, Double> rates(
            List<PairTest> all, List<PairTest> near, Function<Flow, Integer> end) {
        var rates = new HashMap<Integer, Double>();
        all.forEach(sample -> rates.merge(end.apply(sample.flow()), sample.value(), Math::max));
        for (var own :
                near.stream().collect(groupingBy(sample -> end.apply(sample.flow()))).entrySet()) {
            double[] sorted =
                    own.getValue().stream().mapToDouble(PairTest::value).sorted().toArray();
            if (sorted.length > 1) {
                rates.put(own.getKey(), sorted[sorted.length * 2 / 3]);
            }
        }
        return rates;
    }

    /** A good test lies above the truth, so it counts only up to the usual. */
    double of(Flow flow) {
        return Math.min(
                usual,
                Math.min(
                        sent.getOrDefault(flow.from(), usual),
                        received.getOrDefault(flow.to(), usual)));
    }
}
