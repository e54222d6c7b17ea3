package org.jperftest.cluster.diagnosis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Symptom;
import org.jperftest.cluster.result.Suspect.Way;
import org.jspecify.annotations.Nullable;

/** What is known so far of one symptom in one test on one rail, and the means to test more. */
final class Investigation {
    static final int ATTEMPTS = 3;
    static final List<Way> EACH_WAY = List.of(Way.SENDING, Way.RECEIVING);

    final Diagnosis.Context context;
    final Criterion inRounds;
    final Retester retester;
    final PairGraph graph = new PairGraph();
    final List<Finding> findings = new ArrayList<>();

    /** The nodes that would explain the bad tests. */
    Set<Integer> candidates = Set.of();

    List<Integer> goodNodes = List.of();
    private final String test;
    private @Nullable Criterion inRetests;

    Investigation(Diagnosis.Context context, Criterion criterion, List<PairTest> samples) {
        this.context = context;
        this.inRounds = criterion;
        Flow any = samples.getFirst().flow();
        test = any.test().kind().tool();
        retester = new Retester(context.fabric(), any.test(), any.rail(), context.retests());
        samples.forEach(sample -> criterion.judge(sample).ifPresent(graph::add));
        chooseCandidates();
    }

    /** Chooses the candidates, and their partners for retests: nodes without a bad test first. */
    void chooseCandidates() {
        candidates = graph.worstNodes();
        List<Integer> others =
                graph.nodes().stream()
                        .filter(node -> !candidates.contains(node) && retester.usable(node))
                        .toList();
        List<Integer> spotless =
                others.stream().filter(node -> PairGraph.bad(tests(node, Way.BOTH)) == 0).toList();
        goodNodes = spotless.size() >= ATTEMPTS ? spotless : others;
    }

    List<Judged> tests(int node, Way direction) {
        return graph.of(node, direction, candidates);
    }

    Map<Pair, Judged> retest(Collection<Pair> pairs) {
        return pairs.isEmpty() ? Map.of() : retester.separately(pairs, retestCriterion());
    }

    /**
     * Retests are held to good pairs that run the same way. Alone, those are faster than under a
     * load; and if the whole fabric has slowed since the rounds, that must not convict anybody.
     */
    Criterion retestCriterion() {
        if (inRetests == null) {
            inRetests = inRounds.comparesFigures() ? measureControls() : inRounds;
        }
        return inRetests;
    }

    private Criterion measureControls() {
        List<Judged> good = graph.without(candidates).filter(known -> !known.bad()).toList();
        var controls = new ArrayList<Judged>();
        for (int attempt = 0; attempt < ATTEMPTS && !good.isEmpty(); attempt++) {
            Pair pair = good.get(attempt * good.size() / ATTEMPTS).pair();
            controls.addAll(retester.together(List.of(pair), inRounds));
            if (!context.loaded() && PairGraph.bad(controls) < controls.size()) {
                return inRounds;
            }
        }
        if (controls.isEmpty()) {
            // No good pair was left, or none could run. Retests still need a reference.
            return inRounds;
        }
        return inRounds.relativeTo(
                Quantiles.median(
                        controls.stream().mapToDouble(control -> control.sample().value())));
    }

    static Pair pair(int node, Way way, int partner) {
        return way == Way.SENDING ? new Pair(node, partner) : new Pair(partner, node);
    }

    boolean isDamage() {
        return inRounds.symptom() == Symptom.DAMAGE;
    }

    String alone() {
        return retester.ranAlone() ? " alone" : "";
    }

    void add(
            Kind kind,
            List<Integer> nodes,
            @Nullable Way direction,
            List<Judged> shown,
            String retests) {
        Judged example =
                shown.stream().filter(Judged::bad).min(inRounds.worstFirst()).orElseThrow();
        findings.add(
                new Finding(
                        kind,
                        nodes,
                        inRounds.symptom(),
                        direction,
                        Evidence.of(inRounds, shown) + retests + "." + Evidence.cause(example),
                        example.sample().flow()));
    }

    void notice(String text) {
        context.notices().accept(test + ": " + text);
    }
}
