package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Quantiles;

/** The figure that the pairs of one class are held to, in one test on one rail. */
final class Reference {

    private final Retester retester;
    private final List<PairTest> samples;
    private final Criterion base;

    private Reference(Retester retester, List<PairTest> samples, Criterion base) {

        this.retester = retester;
        this.samples = samples;
        this.base = base;
    }

    /**
     * What two nodes reach again and again, however many do not. Under a load the shares differ by
     * design, and it is their median.
     *
     * @param samples all with a figure
     */
    static double of(
            Diagnosis.Context context, Retester retester, List<PairTest> samples, Criterion base) {
        double median = Quantiles.median(samples.stream().mapToDouble(PairTest::value));
        if (context.loaded()) {
            return median;
        }
        var reference = new Reference(retester, samples, base);
        double best = reference.raised(ofGoodPairs(samples, base));
        if (reference.holdsForAll(base.expecting(best))) {
            return best;
        }
        context.notices()
                .accept(
                        retester.test.kind().tool()
                                + ": a minority of the pairs is clearly better than the median.");
        return median;
    }

    /**
     * The median of the pairs that are as good as the best fifth. That is the plain median unless
     * many pairs are bad: with three of eight nodes behind a slow uplink, most are.
     */
    static double ofGoodPairs(List<PairTest> samples, Criterion base) {
        double best =
                Quantiles.of(
                        samples.stream().mapToDouble(PairTest::value),
                        base.fault() == Fault.LATENCY ? 0.2 : 0.8);
        return Quantiles.median(
                samples.stream()
                        .mapToDouble(PairTest::value)
                        .filter(value -> !base.isBad(value / best)));
    }

    /**
     * Looks at the few pairs that are better still. Among thousands some are by chance, so the best
     * must beat an ordinary pair twice more.
     */
    private double raised(double usual) {
        Criterion criterion = base.expecting(usual);
        List<Judged> judged = judged(criterion).sorted(Criterion.WORST_FIRST).toList();
        List<Judged> better = judged.stream().filter(test -> base.isBad(1 / test.ratio())).toList();
        if (!byTwoNodes(better)) {
            return usual;
        }
        Pair best = better.getLast().pair();
        Pair ordinary =
                Collections.min(judged, comparingDouble(test -> Math.abs(test.ratio() - 1))).pair();
        for (int attempt = 0; attempt < 2; attempt++) {
            List<Judged> again = retester.together(List.of(best), criterion);
            if (again.isEmpty() || !base.isBad(1 / again.getFirst().ratio())) {
                return usual;
            }
            List<Judged> control = retester.together(List.of(ordinary), criterion);
            if (control.isEmpty()
                    || !base.isBad(control.getFirst().ratio() / again.getFirst().ratio())) {
                return usual;
            }
        }
        return ofGoodPairs(better.stream().map(Judged::sample).toList(), base);
    }

    /**
     * If most nodes fall short of it, they are slow unless it is one node's alone, or they too
     * reach it with somebody. That is so within a leaf of an oversubscribed fabric.
     */
    private boolean holdsForAll(Criterion criterion) {
        var graph = new PairGraph(judged(criterion).toList(), true);
        int nodes = graph.nodes().size();
        List<Judged> good = judged(criterion).filter(test -> !test.bad()).toList();
        if (nodes > 2 && 2 * good.size() < samples.size() && !byTwoNodes(good)) {
            return false;
        }
        if (2 * graph.worstNodes().size() <= nodes) {
            return true;
        }
        List<Integer> others = neverReach(graph);
        if (2 * others.size() > nodes) {
            // A large cluster's rounds seldom pair neighbours, which are likeliest to share a leaf.
            List<Pair> neighbours =
                    Schedule.neighbours(others).stream()
                            .filter(pair -> graph.get(pair) == null)
                            .toList();
            retester.together(neighbours, criterion).forEach(graph::add);
            retester.together(neighbours.stream().map(Pair::reversed).toList(), criterion)
                    .forEach(graph::add);
        }
        return 2 * neverReach(graph).size() > nodes;
    }

    private static List<Integer> neverReach(PairGraph graph) {
        return graph.nodes().stream()
                .filter(
                        node ->
                                Investigation.EACH_WAY.stream()
                                        .anyMatch(
                                                way ->
                                                        graph.of(node, way, Set.of()).stream()
                                                                .allMatch(Judged::bad)))
                .toList();
    }

    private static boolean byTwoNodes(List<Judged> tests) {
        return tests.stream().map(Judged::from).distinct().count() > 1
                && tests.stream().map(Judged::to).distinct().count() > 1;
    }

    private Stream<Judged> judged(Criterion criterion) {
        return samples.stream().flatMap(sample -> criterion.judge(sample).stream());
    }
}
