package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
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
import org.jperftest.cluster.result.Suspect.Kind;

/** Holds the figures of one test against those of their like, and against what the ports allow. */
final class Speeds {
    /** A test stalled if it waited this many times longer than is usual, and at least this long. */
    private static final double STALL_FACTOR = 5;

    private static final double LEAST_STALL_NANOS = 10e6;

    /**
     * Tests share a full uplink unevenly, but seldom leave one less than this of its fair share.
     */
    private static final double LEAST_OF_FAIR_SHARE = 0.5;

    private final Diagnosis.Context context;
    private final KnownFaults findings;
    private final TestSpec test;
    private final List<List<PairTest>> steps;
    private final Criterion base;
    private final Map<Integer, ToDoubleFunction<Flow>> expectedOnRail = new TreeMap<>();
    private final List<SwitchLevel> slowSwitches = new ArrayList<>();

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
        return Math.min(ofItsLike(flow), context.uplinks().dueShare(flow));
    }

    private double ofItsLike(Flow flow) {
        return expectedOnRail.getOrDefault(flow.rail(), _ -> Double.NaN).applyAsDouble(flow);
    }

    /** What sound nodes would reach through the switches as they are. */
    private double possible(Flow flow) {
        if (mayMeetBadPath(flow)) {
            return Double.NaN;
        }
        boolean latency = test.kind().isLatency();
        double ratio = 1;
        for (SwitchLevel slow : slowSwitches) {
            ratio = latency ? Math.max(ratio, slow.ratio(flow)) : Math.min(ratio, slow.ratio(flow));
        }
        // An uplink's limit is itself a measurement, and may lie too high.
        double share = context.uplinks().share(flow);
        return Math.min(
                ratio * ofItsLike(flow),
                fillsUplink(flow) ? (1 - base.tolerance() / 2) * share : share);
    }

    private boolean mayMeetBadPath(Flow flow) {
        return findings.explain(flow, found -> found.kind() == Kind.PATH);
    }

    private boolean fillsUplink(Flow flow) {
        return context.uplinks().share(flow) < ofItsLike(flow);
    }

    /**
     * A test that an uplink holds back would clear a slow node. Where a leaf has too few partners
     * to do without such tests, those count that had the uplink to themselves or fell short all the
     * same.
     */
    private boolean bearsOnNodes(PairTest sample) {
        Flow flow = sample.flow();
        double ratio = sample.value() / possible(flow);
        return !fillsUplink(flow)
                || ratio < LEAST_OF_FAIR_SHARE
                || (hasFewNeighbours(flow)
                        && (base.isBad(ratio) || !context.uplinks().isShared(flow)));
    }

    private boolean hasFewNeighbours(Flow flow) {
        return Stream.of(flow.from(), flow.to())
                .map(node -> context.topology().leaf(node, flow.rail()))
                .anyMatch(
                        leaf ->
                                leaf == null
                                        || context.topology().nodes(leaf, flow.rail()).size() < 3);
    }

    private double share(PairTest sample) {
        return sample.value() / expected(sample.flow());
    }

    /** Under a load, a long wait is the pattern's doing. */
    boolean fellShort(PairTest sample) {
        return base.isBad(share(sample))
                || (!context.loaded()
                        && !fillsUplink(sample.flow())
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

    /** The pairs that are held to one figure. Each switch on the way adds to a latency. */
    private record Like(int place, int distance) {}

    private void judgeRail(List<NodeState> nodes, int rail, List<PairTest> samples) {
        var classes = new Classes(nodes, rail, samples, base);
        Function<Flow, Like> likeOf =
                flow ->
                        new Like(
                                classes.of(flow),
                                test.kind().isLatency()
                                        ? context.topology().distance(rail, flow.from(), flow.to())
                                        : 0);
        var references = new HashMap<Like, Double>();
        expectedOnRail.put(rail, flow -> references.getOrDefault(likeOf.apply(flow), Double.NaN));
        var retester = new Retester(context, test, List.of(rail));
        Runnable judge =
                () ->
                        classes.split(samples)
                                .values()
                                .forEach(own -> judgeClass(rail, own, likeOf, references));
        List<Finding> found = findings.addedBy(judge);
        List<Finding> shared =
                SharedFaults.of(context, found.stream().filter(SharedFaults::mayBeShared).toList());
        if (!shared.isEmpty()) {
            // Held to their switch's level, the nodes that are slower still stand out.
            findings.remove(found);
            List<Judged> judged = retester.judge(samples, base.expecting(this::ofItsLike));
            for (Finding each : shared) {
                findings.add(each);
                slowSwitches.add(new SwitchLevel(each, judged));
            }
            judge.run();
        }
        classes.split(samples)
                .forEach(
                        (place, own) ->
                                PortFloor.judge(
                                                nodes,
                                                classes.members(place),
                                                withoutKnownFaults(own).stream()
                                                        .filter(
                                                                sample ->
                                                                        !fillsUplink(sample.flow()))
                                                        .toList(),
                                                retester)
                                        .ifPresent(findings::add));
    }

    /** A slow node of a faster class has been found among its like. */
    private List<PairTest> withoutKnownFaults(List<PairTest> samples) {
        return samples.stream()
                .filter(
                        sample ->
                                !findings.explain(sample.flow(), this::isOfThisTest)
                                        && !mayMeetBadPath(sample.flow()))
                .toList();
    }

    private void judgeClass(
            int rail,
            List<PairTest> samples,
            Function<Flow, Like> likeOf,
            Map<Like, Double> references) {
        List<PairTest> own = withoutKnownFaults(samples);
        var retester = new Retester(context, test, List.of(rail));
        own.stream()
                .collect(
                        groupingBy(
                                sample -> likeOf.apply(sample.flow()),
                                LinkedHashMap::new,
                                Collectors.toList()))
                .forEach(
                        (like, alike) ->
                                references.computeIfAbsent(
                                        like,
                                        _ ->
                                                Reference.of(
                                                        context,
                                                        retester,
                                                        unhindered(alike),
                                                        base)));
        Criterion criterion = base.expecting(this::possible);
        Investigation.run(
                context,
                criterion,
                retester,
                retester.judge(own.stream().filter(this::bearsOnNodes).toList(), criterion),
                findings);
    }

    /** Those that crossed no uplink with a limit, if there are any. */
    private List<PairTest> unhindered(List<PairTest> samples) {
        List<PairTest> free =
                samples.stream()
                        .filter(sample -> Double.isInfinite(context.uplinks().share(sample.flow())))
                        .toList();
        return free.isEmpty() ? samples : free;
    }

    private boolean isOfThisTest(Finding finding) {
        return finding.example() != null
                && finding.example().test().equals(test)
                && finding.fault() != Fault.BELOW_PORT
                && finding.blame() == null;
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
     * @param railGroups the rails that were tested side by side
     */
    void judgeAllSamples(List<List<Integer>> railGroups) {
        var criterion =
                new Criterion(base.fault(), this::unexplained, base.tolerance(), base.stallNanos());
        new Intermittence(context, findings, criterion, railGroups, context.earlier().of(test))
                .judge(steps);
        if (context.hasBisection() && !test.kind().isLatency()) {
            clearPortsThatAreSoundInTheirLeaf();
        }
        List<PairTest> left =
                steps.stream()
                        .flatMap(this::present)
                        .filter(
                                sample ->
                                        !Double.isNaN(share(sample))
                                                && !fillsUplink(sample.flow())
                                                && !findings.explain(sample.flow()))
                        .toList();
        long bad = left.stream().filter(this::fellShort).count();
        if (bad > 0 && !context.fabric().interrupted()) {
            String share = bad + " of " + Text.count(left.size(), "pair");
            String note = " fell short or stalled, but not again and again at one node or link.";
            context.notices().accept(test.kind().tool() + ": " + share + note);
        }
    }

    private void clearPortsThatAreSoundInTheirLeaf() {
        Criterion criterion = base.expecting(this::possible);
        Map<Integer, List<PairTest>> byNode = new HashMap<>();
        List<Finding> slow =
                findings.all().stream()
                        .filter(found -> found.kind() == Kind.NODE && isOfThisTest(found))
                        .toList();
        slow.forEach(found -> byNode.put(found.nodes().getFirst(), new ArrayList<>()));
        steps.stream()
                .flatMap(this::present)
                .forEach(
                        sample ->
                                Stream.of(sample.flow().from(), sample.flow().to())
                                        .map(byNode::get)
                                        .filter(Objects::nonNull)
                                        .forEach(own -> own.add(sample)));
        for (Finding found : slow) {
            List<Judged> own =
                    requireNonNull(byNode.get(found.nodes().getFirst())).stream()
                            .filter(sample -> found.rails().contains(sample.flow().rail()))
                            .flatMap(sample -> criterion.judge(sample).stream())
                            .toList();
            BeyondLeaf.of(context, found, own)
                    .ifPresent(
                            path -> {
                                findings.remove(List.of(found));
                                findings.add(path);
                            });
        }
    }

    private double unexplained(Flow flow) {
        return findings.explainForGood(flow)
                        || fillsUplink(flow)
                        || context.uplinks().isShared(flow)
                ? Double.NaN
                : expected(flow);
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
