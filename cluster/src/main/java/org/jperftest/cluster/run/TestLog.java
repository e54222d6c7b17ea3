package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.Probe;

/** Runs steps on the fabric, and keeps all that a run has seen. */
final class TestLog {
    final List<PairTest> pairs = new ArrayList<>();
    final List<PairTest> retests = new ArrayList<>();
    final List<PairTest> others = new ArrayList<>();
    final List<Load> loads = new ArrayList<>();
    final List<Probe> probes = new ArrayList<>();
    final List<ClusterResult.Round> rounds = new ArrayList<>();
    final Set<String> notices = new LinkedHashSet<>();

    private final Cluster fabric;
    private final Map<List<Integer>, Map<String, Long>> counters = new HashMap<>();
    private double measuringSeconds;

    TestLog(Cluster fabric) {
        this.fabric = fabric;
    }

    /** Runs those of the flows whose nodes are still there, together. */
    List<PairTest> run(List<Flow> flows) {
        List<Flow> possible =
                flows.stream()
                        .filter(flow -> fabric.usable(flow.from(), flow.rail()))
                        .filter(flow -> fabric.usable(flow.to(), flow.rail()))
                        .toList();
        if (possible.isEmpty() || fabric.interrupted()) {
            return List.of();
        }
        List<PairTest> samples = fabric.run(possible);
        measuringSeconds += longest(samples);
        return samples;
    }

    /** Runs the steps as one round, and notes how long they took. */
    void round(Runnable steps) {
        long start = System.nanoTime();
        double before = measuringSeconds;
        steps.run();
        if (!fabric.interrupted()) {
            rounds.add(
                    new ClusterResult.Round(
                            (System.nanoTime() - start) / 1e9, measuringSeconds - before));
        }
    }

    static double longest(List<PairTest> samples) {
        return samples.stream()
                .mapToDouble(sample -> requireNonNullElse(sample.result().seconds(), 0.0))
                .max()
                .orElse(0);
    }

    List<Integer> usableNodes(int rail) {
        return IntStream.range(0, fabric.nodes().size())
                .filter(rank -> fabric.usable(rank, rail))
                .boxed()
                .toList();
    }

    /** What moved since the last reading, which is also added to each node's total. */
    Map<Integer, List<Map<String, Long>>> readCounters() {
        Map<Integer, List<Map<String, Long>>> moved = fabric.counters();
        moved.forEach(
                (rank, rails) -> {
                    for (int rail = 0; rail < rails.size(); rail++) {
                        Map<String, Long> total =
                                counters.computeIfAbsent(List.of(rank, rail), _ -> new TreeMap<>());
                        rails.get(rail)
                                .forEach((name, change) -> total.merge(name, change, Long::sum));
                    }
                });
        return moved;
    }

    Map<String, Long> totalCounters(int rank, int rail) {
        return counters.getOrDefault(List.of(rank, rail), Map.of());
    }

    Stream<PairTest> all() {
        return Stream.of(pairs, others, retests).flatMap(List::stream);
    }
}
