package org.jperftest.cluster.diagnosis;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.Quantiles;

/** Holds the figures of one test against those of their like, and against what the ports allow. */
final class Speeds {
    /** A test stalled if it waited this many times longer than is usual, and at least this long. */
    private static final double STALL_FACTOR = 5;

    private static final double LEAST_STALL_NANOS = 10e6;

    private final Diagnosis.Context context;
    private final KnownFaults findings;
    private final TestSpec test;
    private final List<List<PairTest>> steps;
    private final Criterion base;
    private final Map<Integer, ToDoubleFunction<Flow>> expectedOnRail = new TreeMap<>();

    /**
     * @param steps this test's, in the pattern
     */
    Speeds(
            Diagnosis.Context context,
            KnownFaults findings,
            TestSpec test,
            List<List<PairTest>> steps) {
        this.context = context;
        this.findings = findings;
        this.test = test;
        this.steps = steps;
        double usualWait =
                Quantiles.median(
                        steps.stream()
                                .flatMap(List::stream)
                                .mapToDouble(sample -> Criterion.longestWait(sample.result())));
        base =
                new Criterion(
                        Fault.ofFigure(test),
                        this::expected,
                        context.options().tolerance(),
                        Math.max(LEAST_STALL_NANOS, STALL_FACTOR * usualWait));
    }

    /** The figure that a test is held to; NaN if there is none. */
    double expected(Flow flow) {
        return expectedOnRail.getOrDefault(flow.rail(), _ -> Double.NaN).applyAsDouble(flow);
    }

    private double share(PairTest sample) {
        return sample.value() / expected(sample.flow());
    }

    /** Under a load, a long wait is the pattern's doing. */
    boolean fellShort(PairTest sample) {
        return base.isBad(share(sample))
                || (!context.loaded()
                        && Criterion.longestWait(sample.result()) > base.stallNanos());
    }

    /** Judges each rail by itself, since rails may differ by design. */
    void judgePorts() {
        List<NodeState> nodes = context.fabric().nodes();
        for (var onRail : byRail(steps).entrySet()) {
            if (!SharedCores.leaveSpeedUnjudged(context.options(), nodes, onRail.getKey())) {
                judgeRail(nodes, onRail.getKey(), onRail.getValue());
            }
        }
    }

    private void judgeRail(List<NodeState> nodes, int rail, List<PairTest> samples) {
        var classes = new Classes(nodes, rail, samples, base);
        var references = new HashMap<Integer, Double>();
        expectedOnRail.put(rail, flow -> references.getOrDefault(classes.of(flow), Double.NaN));
        for (var ofClass : classes.split(samples).entrySet()) {
            // A slow node of a faster class has been found among its like.
            var own = new ArrayList<>(ofClass.getValue());
            own.removeIf(sample -> findings.explain(sample.flow(), this::isOfThisTest));
            if (own.isEmpty()) {
                continue;
            }
            var retester = new Retester(context, test, List.of(rail));
            double reference = Reference.of(context, retester, own, base);
            references.put(ofClass.getKey(), reference);
            Criterion criterion = base.expecting(reference);
            Investigation.run(
                    context, criterion, retester, retester.judge(own, criterion), findings);
            PortFloor.judge(nodes, classes.members(ofClass.getKey()), own, retester)
                    .ifPresent(findings::add);
        }
    }

    private boolean isOfThisTest(Finding finding) {
        return finding.example() != null
                && finding.example().test().equals(test)
                && finding.fault() != Fault.BELOW_PORT;
    }

    /**
     * Finds the nodes whose ports are each fine alone, and not together.
     *
     * @param busy steps with all ports at work, if the pattern's own steps are not such
     */
    void judgeWholeNodes(List<List<PairTest>> busy) {
        if (expectedOnRail.size() < 2 || test.kind().isLatency()) {
            return;
        }
        // If all nodes are slower with all ports busy, each is held to that.
        var usual = new HashMap<Integer, Double>();
        for (var onRail : byRail(busy).entrySet()) {
            DoubleStream shares = onRail.getValue().stream().mapToDouble(this::share);
            usual.put(onRail.getKey(), Quantiles.median(shares));
        }
        ToDoubleFunction<Flow> expected =
                flow -> unexplained(flow) * usual.getOrDefault(flow.rail(), 1.0);
        var criterion =
                new Criterion(Fault.SLOW_WHEN_BUSY, expected, base.tolerance(), base.stallNanos());
        var retester = new Retester(context, test, List.copyOf(expectedOnRail.keySet()));
        var judged = new ArrayList<Judged>();
        for (List<PairTest> step : busy.isEmpty() ? steps : busy) {
            judged.addAll(retester.judge(present(step).toList(), criterion));
        }
        Investigation.run(context, criterion, retester, judged, findings);
    }

    /**
     * Finds the nodes that fall short too often for chance, and notes what is left.
     *
     * @param passes the rails that were tested side by side
     */
    void judgeAllSamples(List<List<Integer>> passes) {
        var criterion =
                new Criterion(base.fault(), this::unexplained, base.tolerance(), base.stallNanos());
        new Intermittence(context, findings, criterion, passes).judge(steps);
        List<PairTest> left =
                steps.stream()
                        .flatMap(this::present)
                        .filter(
                                sample ->
                                        !Double.isNaN(share(sample))
                                                && !findings.explain(sample.flow()))
                        .toList();
        long bad = left.stream().filter(this::fellShort).count();
        if (bad > 0 && !context.fabric().interrupted()) {
            String share = bad + " of " + Text.count(left.size(), "pair");
            String note = " fell short or stalled, but not again and again at one node or link.";
            context.notices().accept(test.kind().tool() + ": " + share + note);
        }
    }

    private double unexplained(Flow flow) {
        return findings.explainForGood(flow) ? Double.NaN : expected(flow);
    }

    private SortedMap<Integer, List<PairTest>> byRail(List<List<PairTest>> some) {
        return some.stream()
                .flatMap(this::present)
                .filter(sample -> !Double.isNaN(sample.value()))
                .collect(
                        groupingBy(
                                sample -> sample.flow().rail(), TreeMap::new, Collectors.toList()));
    }

    private Stream<PairTest> present(List<PairTest> step) {
        return step.stream().filter(sample -> context.canRun(sample.flow()));
    }
}
