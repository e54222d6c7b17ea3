package org.jperftest.cluster.run;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.Bisection;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.topology.Siblings;
import org.jperftest.cluster.topology.Topology;

/** Loads all uplinks of a level at once, for each level of the tree. */
final class BisectionSteps {
    private BisectionSteps() {}

    /** By level, each step's tests on these rails. */
    static SortedMap<Integer, List<List<Flow>>> of(
            TestSpec test,
            Topology topology,
            List<Integer> rails,
            BiPredicate<Integer, Integer> usable) {
        var levels = new TreeMap<Integer, List<Siblings>>();
        for (int rail : rails) {
            Siblings.of(topology, rail, node -> usable.test(node, rail))
                    .forEach(
                            (level, own) ->
                                    levels.computeIfAbsent(level, _ -> new ArrayList<>())
                                            .addAll(own));
        }
        var steps = new TreeMap<Integer, List<List<Flow>>>();
        levels.forEach(
                (level, all) ->
                        steps.put(
                                level,
                                IntStream.range(
                                                0,
                                                all.stream()
                                                        .mapToInt(Bisection::steps)
                                                        .max()
                                                        .orElseThrow())
                                        .mapToObj(step -> flows(test, all, step))
                                        .toList()));
        return steps;
    }

    private static List<Flow> flows(TestSpec test, List<Siblings> level, int step) {
        return level.stream()
                .filter(siblings -> step < Bisection.steps(siblings))
                .flatMap(
                        siblings ->
                                Bisection.step(siblings, step).stream()
                                        .map(pair -> pair.flow(test, siblings.rail())))
                .toList();
    }
}
