package org.jperftest.cluster.diagnosis;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule.Pair;

/** Runs one test again between chosen nodes, while the rest of the fabric is quiet. */
final class Retester {
    /**
     * Up to this many retests of a batch run one at a time. More share steps, to bound the time.
     */
    private static final int MOST_ALONE = 24;

    /** With few good partners, a batch that would take more steps than this is cut short. */
    private static final int MOST_STEPS = 48;

    final TestSpec test;
    final List<Integer> rails;
    private final Diagnosis.Context context;
    private boolean shared;

    /** Each pair runs on all of these rails at once. */
    Retester(Diagnosis.Context context, TestSpec test, List<Integer> rails) {
        this.context = context;
        this.test = test;
        this.rails = rails;
    }

    boolean usable(int node) {
        return rails.stream().anyMatch(rail -> context.fabric().usable(node, rail));
    }

    /** Whether every call of {@link #separately} has run its tests one at a time. */
    boolean ranAlone() {
        return !shared;
    }

    /**
     * One at a time where that bears on the fault. Tests that cannot run or be judged are left out.
     */
    Map<Pair, Judged> separately(Collection<Pair> pairs, Criterion criterion) {
        int width =
                criterion.fault().comparesFigures()
                        ? Math.ceilDiv(pairs.size(), MOST_ALONE)
                        : Integer.MAX_VALUE;
        shared |= width > 1;
        return inSteps(pairs, criterion, width);
    }

    /** Up to {@code width} at a time, with no node in two of them. */
    Map<Pair, Judged> inSteps(Collection<Pair> pairs, Criterion criterion, int width) {
        var waiting = new LinkedHashSet<>(pairs);
        var results = new LinkedHashMap<Pair, Judged>();
        for (int steps = 0; steps < MOST_STEPS && !waiting.isEmpty(); steps++) {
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
            together(step, criterion).forEach(judged -> results.put(judged.pair(), judged));
        }
        return results;
    }

    List<Judged> together(List<Pair> pairs, Criterion criterion) {
        return judge(
                context.run(
                        pairs.stream()
                                .flatMap(pair -> rails.stream().map(rail -> pair.flow(test, rail)))
                                .toList()),
                criterion);
    }

    /**
     * One verdict for each pair of a step. On several rails it is that of the second worst port: a
     * bottleneck that the ports share slows more than one, and chance seldom does.
     */
    List<Judged> judge(List<PairTest> step, Criterion criterion) {
        Stream<Judged> judged = step.stream().flatMap(sample -> criterion.judge(sample).stream());
        if (rails.size() == 1) {
            return judged.toList();
        }
        return judged
                .collect(groupingBy(Judged::pair, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .flatMap(ports -> ports.stream().sorted(Criterion.WORST_FIRST).skip(1).limit(1))
                .toList();
    }
}
