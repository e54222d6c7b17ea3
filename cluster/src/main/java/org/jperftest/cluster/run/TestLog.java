package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.Probe;
import org.jperftest.host.PortCounters;

/** Runs steps on the fabric, and keeps all that one pass of a run has seen. */
final class TestLog {
    /** The pattern's steps, each of one test. */
    final List<List<PairTest>> steps = new ArrayList<>();

    /** By level of the tree, the steps that load its uplinks. */
    final Map<Integer, List<List<PairTest>>> bisection = new TreeMap<>();

    final List<PairTest> retests = new ArrayList<>();
    final List<PairTest> others = new ArrayList<>();
    final List<Load> loads = new ArrayList<>();
    final List<Probe> probes = new ArrayList<>();
    final List<ClusterResult.Round> rounds = new ArrayList<>();
    final Set<String> notices = new LinkedHashSet<>();

    /** By node and rail, the counters that have moved. */
    final List<List<Map<String, Long>>> counters = new ArrayList<>();

    Map<Integer, List<Map<String, Long>>> movedInBisection = Map.of();

    private final Cluster fabric;
    private final boolean bisects;
    private double measuringSeconds;

    TestLog(Cluster fabric, TrafficPattern pattern) {
        bisects = pattern == TrafficPattern.BISECTION;
        this.fabric = fabric;
        fabric.nodes()
                .forEach(
                        _ ->
                                counters.add(
                                        Stream.<Map<String, Long>>generate(TreeMap::new)
                                                .limit(fabric.rails())
                                                .toList()));
    }

    /** Runs those of the flows whose ports still work, together. */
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

    /** The same for a step that is no part of the pattern. */
    List<PairTest> runOther(List<Flow> flows) {
        List<PairTest> samples = run(flows);
        others.addAll(samples);
        return samples;
    }

    /** Runs the steps as one round, and notes how long they took. */
    void round(Runnable round) {
        long start = System.nanoTime();
        double before = measuringSeconds;
        round.run();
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

    /** The nodes with a port that works on any of these rails. */
    List<Integer> usableNodes(List<Integer> rails) {
        return IntStream.range(0, counters.size())
                .filter(node -> rails.stream().anyMatch(rail -> fabric.usable(node, rail)))
                .boxed()
                .toList();
    }

    List<Integer> allRails() {
        return IntStream.range(0, fabric.rails()).boxed().toList();
    }

    /** What moved since the last reading, which is also added to each port's total. */
    Map<Integer, List<Map<String, Long>>> readCounters() {
        Map<Integer, List<Map<String, Long>>> moved = fabric.counters();
        moved.forEach(
                (node, rails) -> {
                    for (int rail = 0; rail < rails.size(); rail++) {
                        Map<String, Long> total = counters.get(node).get(rail);
                        rails.get(rail)
                                .forEach((name, change) -> total.merge(name, change, Long::sum));
                    }
                });
        return moved;
    }

    /**
     * Takes out of each port's total what an intended overload has added, but for its cable's own
     * errors.
     */
    List<List<Map<String, Long>>> countersToJudge() {
        var judged = new ArrayList<List<Map<String, Long>>>();
        for (int node = 0; node < counters.size(); node++) {
            var own = new ArrayList<Map<String, Long>>();
            for (int rail : allRails()) {
                var left = new TreeMap<>(counters.get(node).get(rail));
                Stream.ofNullable(movedInBisection.get(node))
                        .forEach(
                                rails ->
                                        rails.get(rail)
                                                .forEach(
                                                        (name, change) ->
                                                                left.merge(
                                                                        name,
                                                                        PortCounters
                                                                                        .countsLinkErrors(
                                                                                                name)
                                                                                ? 0
                                                                                : -change,
                                                                        Long::sum)));
                own.add(left);
            }
            judged.add(own);
        }
        return judged;
    }

    double measuringSeconds() {
        return measuringSeconds;
    }

    private Stream<PairTest> inBisection() {
        return bisection.values().stream().flatMap(List::stream).flatMap(List::stream);
    }

    /** The pattern's tests. */
    Stream<PairTest> pairs() {
        return Stream.concat(
                steps.stream().flatMap(List::stream), bisects ? inBisection() : Stream.empty());
    }

    /** Those that are neither the pattern's nor retests. */
    Stream<PairTest> otherTests() {
        return Stream.concat(others.stream(), bisects ? Stream.empty() : inBisection());
    }

    List<PairTest> all() {
        return Stream.concat(Stream.concat(pairs(), otherTests()), retests.stream()).toList();
    }

    static List<Flow> flows(TestSpec test, List<Integer> rails, List<Pair> pairs) {
        return pairs.stream()
                .flatMap(pair -> rails.stream().map(rail -> pair.flow(test, rail)))
                .toList();
    }
}
