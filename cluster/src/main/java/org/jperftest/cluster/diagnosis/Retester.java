package org.jperftest.cluster.diagnosis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule.Pair;

/** Runs one test again between chosen nodes, while the rest of the fabric is quiet. */
final class Retester {
    /**
     * Up to this many retests of a batch run one at a time. More share steps, to bound the time.
     */
    static final int MAX_STEPS = 24;

    private final Cluster fabric;
    private final TestSpec test;
    private final int rail;
    private final Consumer<PairTest> log;
    private boolean shared;

    Retester(Cluster fabric, TestSpec test, int rail, Consumer<PairTest> log) {
        this.fabric = fabric;
        this.test = test;
        this.rail = rail;
        this.log = log;
    }

    boolean usable(int node) {
        return fabric.usable(node, rail);
    }

    /** Whether every call of {@link #separately} has run its tests one at a time. */
    boolean ranAlone() {
        return !shared;
    }

    /** No node is in two tests at once. Tests that cannot run or be judged are left out. */
    Map<Pair, Judged> separately(Collection<Pair> pairs, Criterion criterion) {
        var waiting = new LinkedHashSet<>(pairs);
        int width = Math.ceilDiv(waiting.size(), MAX_STEPS);
        shared |= width > 1;
        var results = new LinkedHashMap<Pair, Judged>();
        while (!waiting.isEmpty()) {
            var step = new ArrayList<Pair>();
            var busy = new HashSet<Integer>();
            for (Pair pair : waiting) {
                if (step.size() < width
                        && !busy.contains(pair.from())
                        && !busy.contains(pair.to())) {
                    step.add(pair);
                    busy.add(pair.from());
                    busy.add(pair.to());
                }
            }
            step.forEach(waiting::remove);
            together(step, criterion).forEach(test -> results.put(test.pair(), test));
        }
        return results;
    }

    List<Judged> together(List<Pair> pairs, Criterion criterion) {
        List<Flow> flows =
                pairs.stream()
                        .filter(pair -> usable(pair.from()) && usable(pair.to()))
                        .map(pair -> pair.flow(test, rail))
                        .toList();
        if (flows.isEmpty() || fabric.interrupted()) {
            return List.of();
        }
        List<PairTest> samples = fabric.run(flows);
        samples.forEach(log);
        return samples.stream().flatMap(sample -> criterion.judge(sample).stream()).toList();
    }
}
