package org.jperftest.cluster.diagnosis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;
import org.jspecify.annotations.Nullable;

/**
 * Finds what explains one fault in one test. The rounds give candidates, and retests turn a
 * candidate into a finding.
 */
final class Investigation {
    static final int ATTEMPTS = 3;
    static final List<Way> EACH_WAY = List.of(Way.SENDING, Way.RECEIVING);

    final Diagnosis.Context context;
    final Criterion inRounds;
    final Retester retester;
    final PairGraph graph;

    /** The nodes that would explain the bad tests. */
    Set<Integer> candidates = Set.of();

    List<Integer> goodNodes = List.of();

    private final KnownFaults findings;
    private @Nullable Criterion inRetests;

    private Investigation(
            Diagnosis.Context context,
            Criterion criterion,
            Retester retester,
            List<Judged> tests,
            KnownFaults findings) {
        this.context = context;
        this.inRounds = criterion;
        this.retester = retester;
        this.findings = findings;
        graph = new PairGraph(tests, criterion.fault().comparesFigures());
        chooseCandidates();
    }

    /** Adds to {@code findings} what these tests come to. */
    static void run(
            Diagnosis.Context context,
            Criterion criterion,
            Retester retester,
            List<Judged> tests,
            KnownFaults findings) {
        if (PairGraph.bad(tests) > 0) {
            new Investigation(context, criterion, retester, tests, findings).run();
        }
    }

    private void run() {
        List<Judged> all = graph.without(Set.of()).toList();
        List<Integer> nodes = List.copyOf(graph.nodes());
        if (PairGraph.bad(all) == all.size() && nodes.size() > 2 && all.size() >= nodes.size()) {
            // With no good pair to compare with, nothing can be narrowed down.
            add(inRounds.fault(), Kind.GROUP, nodes, null, all, "");
            return;
        }
        var links = new LinkRetests(this);
        links.crossTest();
        chooseCandidates();
        new NodeRetests(this).confirm();
        links.confirm();
    }

    /** Chooses the candidates, and their partners for retests: nodes without a bad test first. */
    private void chooseCandidates() {
        candidates = graph.worstNodes();
        List<Integer> others =
                graph.nodes().stream()
                        .filter(node -> !candidates.contains(node) && retester.usable(node))
                        .toList();
        List<Integer> spotless =
                others.stream().filter(node -> PairGraph.bad(tests(node, Way.BOTH)) == 0).toList();
        goodNodes = spotless.size() >= ATTEMPTS ? spotless : others;
    }

    /** The good nodes of its own leaf, where uplinks or paths would bear on a test with others. */
    List<Integer> goodNeighbours(int node) {
        int rail = retester.rails.getFirst();
        return !context.uplinks().anyBelowOnePort && !findings.blamesSwitches()
                ? List.of()
                : goodNodes.stream()
                        .filter(other -> context.topology().sameLeaf(rail, node, other))
                        .toList();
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
            inRetests = inRounds.fault().comparesFigures() ? measureControls() : inRounds;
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
        return inRounds.scaledBy(Quantiles.median(controls.stream().mapToDouble(Judged::ratio)));
    }

    static Pair pair(int node, Way way, int partner) {
        return way == Way.SENDING ? new Pair(node, partner) : new Pair(partner, node);
    }

    boolean needsNoRetest() {
        return inRounds.fault().needsNoRetest();
    }

    /**
     * It is intermittent if the bad tests are stalls, or a good part of the tests is as fast as
     * any.
     */
    Fault faultOf(List<Judged> tests) {
        long stalls = tests.stream().filter(test -> test.bad() && test.stalled()).count();
        long full =
                tests.stream()
                        .filter(test -> test.severity() < 1 + inRounds.tolerance() / 4)
                        .count();
        boolean comesAndGoes = 2 * stalls > PairGraph.bad(tests) || 4 * full >= tests.size();
        return inRounds.fault().comparesFigures() && !context.loaded() && comesAndGoes
                ? Fault.INTERMITTENT
                : inRounds.fault();
    }

    String alone() {
        return retester.ranAlone() && retester.rails.size() == 1 ? " alone" : "";
    }

    void add(
            Fault fault,
            Kind kind,
            List<Integer> nodes,
            @Nullable Way direction,
            List<Judged> shown,
            String retests) {
        List<Judged> bad = shown.stream().filter(Judged::bad).toList();
        Judged example = Collections.min(bad, Criterion.WORST_FIRST);
        findings.add(
                new Finding(
                        kind,
                        nodes,
                        retester.rails,
                        fault,
                        direction,
                        Evidence.of(fault, shown) + retests + "." + Evidence.cause(example),
                        example.sample().flow(),
                        Quantiles.median(bad.stream().mapToDouble(Judged::severity))));
    }

    void notice(String text) {
        context.notices().accept(retester.test.kind().tool() + ": " + text);
    }
}
