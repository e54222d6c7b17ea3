package org.jperftest.cluster.run;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.SharedCores;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.Quantiles;

/**
 * Finds how many of a node's ports can run side by side. Two ports in one PCIe slot, or too few
 * cores, would lower every figure, and so hide a slow port.
 */
final class RailGroups {
    /** A port that comes this close to what it allows has nothing to gain from running alone. */
    private static final double FULL = 0.9;

    private final TestLog log;
    private final ClusterOptions options;
    private final TestSpec test;
    private final List<Integer> rails;
    private final List<Pair> pairs;

    private RailGroups(TestLog log, ClusterOptions options, TestSpec test) {
        this.log = log;
        this.options = options;
        this.test = test;
        rails = log.allRails();
        pairs = Schedule.neighbours(log.usableNodes(rails));
    }

    /**
     * The sets of rails that are tested at once. An incast or an all-to-all takes one at a time.
     */
    static List<List<Integer>> choose(TestLog log, ClusterOptions options, List<NodeState> nodes) {
        List<Integer> rails = log.allRails();
        if (options.loaded() && !options.together()) {
            return split(rails, rails.size());
        }
        if (options.together()
                || rails.size() == 1
                || SharedCores.leaveSpeedUnjudged(options, nodes, 0)) {
            return List.of(rails);
        }
        return options.bandwidthTest()
                .map(test -> new RailGroups(log, options, test).measure(nodes))
                .orElse(List.of(rails));
    }

    private List<List<Integer>> measure(List<NodeState> nodes) {
        double[] together = best(run(List.of(rails)));
        double[] allowed = rails.stream().mapToDouble(rail -> allowed(nodes, rail)).toArray();
        if (worstShare(together, allowed) >= FULL) {
            return List.of(rails);
        }
        double[] alone = best(runAlone());
        if (isRight(together, alone)) {
            return List.of(rails);
        }
        // The first step may have met a JIT that was still at work, so it gets a second chance.
        together = best(run(List.of(rails)));
        int count = 1;
        for (double[] figures = together; !isRight(figures, alone) && count < rails.size(); ) {
            count = Math.min(2 * count, rails.size());
            figures = count < rails.size() ? best(run(split(rails, count))) : alone;
        }
        if (count > 1) {
            log.notices.add(
                    ("With all ports busy, even the best nodes reach only %.0f%% of a port's rate"
                         + " alone, so the ports were tested %d at a time. They may share a PCIe"
                         + " link, or have too few cores.")
                            .formatted(
                                    100 * worstShare(together, alone),
                                    Math.ceilDiv(rails.size(), count)));
        }
        return split(rails, count);
    }

    private static double allowed(List<NodeState> nodes, int rail) {
        Stream<Port> ports = nodes.stream().flatMap(node -> node.usablePort(rail).stream());
        return Quantiles.median(ports.mapToDouble(Port::allowedGigabitsPerSecond));
    }

    /** Neighbouring ports are the likeliest to share a slot, so they go to different groups. */
    private static List<List<Integer>> split(List<Integer> rails, int count) {
        return List.copyOf(
                rails.stream()
                        .collect(
                                groupingBy(rail -> rail % count, TreeMap::new, Collectors.toList()))
                        .values());
    }

    private List<PairTest> run(List<List<Integer>> railGroups) {
        return railGroups.stream()
                .flatMap(railGroup -> log.runOther(TestLog.flows(test, railGroup, pairs)).stream())
                .toList();
    }

    /** Each pair takes another rail, so that few steps cover them all. */
    private List<PairTest> runAlone() {
        var samples = new ArrayList<PairTest>();
        for (int first = 0; first < rails.size() && !pairs.isEmpty(); first += pairs.size()) {
            var step = new ArrayList<Flow>();
            for (Pair pair : pairs) {
                step.add(pair.flow(test, (first + step.size()) % rails.size()));
            }
            samples.addAll(log.runOther(step));
        }
        return samples;
    }

    /** For each rail, what its better pairs reach. A bad node must not decide for all. */
    private double[] best(List<PairTest> samples) {
        return rails.stream()
                .mapToDouble(
                        rail ->
                                Quantiles.of(
                                        samples.stream()
                                                .filter(sample -> sample.flow().rail() == rail)
                                                .mapToDouble(PairTest::value),
                                        0.8))
                .toArray();
    }

    private boolean isRight(double[] figures, double[] alone) {
        return worstShare(figures, alone) >= 1 - options.tolerance();
    }

    private static double worstShare(double[] figures, double[] of) {
        return IntStream.range(0, of.length)
                .mapToDouble(rail -> figures[rail] / of[rail])
                .filter(share -> !Double.isNaN(share))
                .min()
                .orElse(1);
    }
}
