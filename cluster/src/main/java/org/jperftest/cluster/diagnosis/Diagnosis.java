package org.jperftest.cluster.diagnosis;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Symptom;

/**
 * Finds what explains one symptom in one test on one rail. The rounds give candidates, and only
 * retests turn a candidate into a finding. Damage is the exception: once seen it is always
 * reported.
 */
public final class Diagnosis {
    /**
     * What a diagnosis needs besides its samples.
     *
     * @param loaded whether the samples come from tests that shared their nodes
     * @param retests takes every further test that is run
     */
    public record Context(
            Cluster fabric,
            double tolerance,
            boolean loaded,
            Consumer<PairTest> retests,
            Consumer<String> notices) {}

    private Diagnosis() {}

    /** Diagnoses samples that are all of one test on one rail. */
    public static List<Finding> of(Symptom symptom, List<PairTest> all, Context context) {
        // A node that has gone is a suspect already, and its last tests say nothing of its
        // partners.
        List<PairTest> samples =
                all.stream()
                        .filter(sample -> symptom == Symptom.DAMAGE || stillThere(sample, context))
                        .toList();
        if (samples.isEmpty()) {
            return List.of();
        }
        var plain = new Criterion(symptom, Double.NaN, context.tolerance());
        if (!plain.comparesFigures()) {
            return samples.stream().allMatch(sample -> sample.result().completed())
                    ? List.of()
                    : run(new Investigation(context, plain, samples));
        }
        if (!context.loaded()) {
            var state =
                    new Investigation(
                            context,
                            Criterion.ofGoodPairs(symptom, samples, context.tolerance()),
                            samples);
            if (2 * state.candidates.size() <= state.graph.nodes().size()) {
                return run(state);
            }
            // What most nodes show is this fabric's normal, as with oversubscribed uplinks.
            state.notice("a minority of the pairs is clearly better than the median.");
        }
        double median = Quantiles.median(samples.stream().mapToDouble(PairTest::value));
        return run(new Investigation(context, plain.relativeTo(median), samples));
    }

    private static boolean stillThere(PairTest sample, Context context) {
        Flow flow = sample.flow();
        return context.fabric().usable(flow.from(), flow.rail())
                && context.fabric().usable(flow.to(), flow.rail());
    }

    private static List<Finding> run(Investigation state) {
        List<Judged> all = state.graph.without(Set.of()).toList();
        List<Judged> bad = all.stream().filter(Judged::bad).toList();
        if (bad.isEmpty()) {
            return List.of();
        }
        List<Integer> nodes = List.copyOf(state.graph.nodes());
        if (bad.size() == all.size() && nodes.size() > 2 && bad.size() >= nodes.size()) {
            // With no good pair to compare with, nothing can be narrowed down.
            state.add(Kind.GROUP, nodes, null, all, "");
            return state.findings;
        }
        var links = new LinkRetests(state);
        links.crossTest();
        state.chooseCandidates();
        new NodeRetests(state).confirm();
        links.confirm();
        boolean ofDegree = state.inRounds.comparesFigures();
        if (state.findings.isEmpty()
                && !state.context.fabric().interrupted()
                && !(state.context.loaded() && ofDegree)) {
            state.notice(
                    "%d of %s %s in the rounds, but not when retested.%s"
                            .formatted(
                                    bad.size(),
                                    Text.count(all.size(), "pair"),
                                    ofDegree ? "fell short" : "failed",
                                    Evidence.cause(bad.getFirst())));
        }
        return state.findings;
    }
}
