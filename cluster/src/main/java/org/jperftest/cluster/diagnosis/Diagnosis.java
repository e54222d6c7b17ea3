package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.Grade;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.result.UplinkLoad;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Problem;

/** Turns all that a run has seen into suspects, and into a grade for each test. */
public final class Diagnosis {
    /**
     * What a diagnosis needs besides its samples.
     *
     * @param retest runs one step, of the flows that can still run
     */
    public record Context(
            Cluster fabric,
            ClusterOptions options,
            Topology topology,
            EarlierTrials earlier,
            UplinkLimits uplinks,
            Function<List<Flow>, List<PairTest>> retest,
            Consumer<String> notices) {
        public Context(
                Cluster fabric,
                ClusterOptions options,
                Topology topology,
                EarlierTrials earlier,
                Function<List<Flow>, List<PairTest>> retest,
                Consumer<String> notices) {
            this(fabric, options, topology, earlier, new UplinkLimits(topology), retest, notices);
        }

        List<PairTest> run(List<Flow> flows) {
            List<PairTest> step = retest.apply(flows);
            uplinks.note(step);
            return step;
        }

        boolean hasBisection() {
            return topology.isKnown() && !loaded() && options.bandwidthTest().isPresent();
        }

        boolean loaded() {
            return options.loaded();
        }

        /**
         * A node that has gone is a suspect already, and its last tests say nothing of its
         * partners.
         */
        boolean canRun(Flow flow) {
            return fabric.usable(flow.from(), flow.rail()) && fabric.usable(flow.to(), flow.rail());
        }
    }

    /** How many times the expected one a median latency may be. */
    public static final double LATENCY_FACTOR = 2;

    private final Context context;
    private final KnownFaults findings = new KnownFaults();
    private final Map<TestSpec, Speeds> speeds = new LinkedHashMap<>();

    public Diagnosis(Context context) {
        this.context = context;
    }

    /**
     * Judges paths and uplinks. It comes first, and returns what the uplinks carried.
     *
     * @param bisection by level of the tree, the steps between its branches
     */
    public List<UplinkLoad> judgeSwitches(
            List<List<Integer>> railGroups,
            List<List<PairTest>> rounds,
            Map<Integer, List<List<PairTest>>> bisection) {
        var checks = new SwitchChecks(context, findings);
        checks.judge(railGroups, rounds, bisection);
        return checks.loads;
    }

    /** Judges the figures of each port, in steps that are each of one test. */
    public void judgePorts(List<List<PairTest>> steps) {
        steps.stream()
                .filter(step -> !step.isEmpty())
                .collect(
                        groupingBy(
                                step -> step.getFirst().flow().test(),
                                LinkedHashMap::new,
                                Collectors.toList()))
                .forEach((test, own) -> speeds.put(test, new Speeds(context, findings, test, own)));
        speeds.values().forEach(Speeds::judgePorts);
    }

    /**
     * Judges what no single port accounts for, in the rounds of pairs.
     *
     * @param railGroups the rails that were tested side by side
     * @param busy steps of the first bandwidth test with all ports busy, if that is not one group
     */
    public void judgeNodes(List<List<Integer>> railGroups, List<List<PairTest>> busy) {
        for (TestSpec test : context.options().tests()) {
            Speeds own = speeds.get(test);
            if (own != null
                    && (railGroups.size() == 1
                            || context.options().bandwidthTest().equals(Optional.of(test)))) {
                own.judgeWholeNodes(busy);
            }
        }
        context.options().tests().stream()
                .map(speeds::get)
                .filter(Objects::nonNull)
                .forEach(own -> own.judgeAllSamples(railGroups));
    }

    public void judgeFailures(List<PairTest> all) {
        judge(all, _ -> Fault.FAILURE);
        List<PairTest> left =
                all.stream()
                        .filter(sample -> sample.result().failed())
                        .filter(sample -> context.canRun(sample.flow()))
                        .filter(sample -> !findings.explain(sample.flow()))
                        .toList();
        if (!left.isEmpty() && !context.fabric().interrupted()) {
            String cause = requireNonNull(left.getFirst().result().problem()).cause();
            String tests = Text.count(left.size(), "test");
            context.notices().accept(tests + " failed, but not when retested. The first: " + cause);
        }
    }

    /** Only in the pattern's own tests and its probes is a limit the user's demand. */
    public void judgeLimits(List<PairTest> limited) {
        judge(limited, test -> test.kind().isLatency() ? Fault.LATENCY_LIMIT : Fault.RATE_LIMIT);
    }

    /** This comes after the other retests, since it may first show in them. */
    public void judgeLossAndDamage(Supplier<List<PairTest>> all) {
        judge(all.get(), _ -> Fault.LOSS);
        judge(all.get(), _ -> Fault.DAMAGE);
    }

    /** For a fault that a test either has or has not: each test on each rail by itself. */
    private void judge(List<PairTest> all, Function<TestSpec, Fault> faultOf) {
        var series = new LinkedHashMap<TestSpec, Map<Integer, List<PairTest>>>();
        for (PairTest sample : all) {
            Flow flow = sample.flow();
            series.computeIfAbsent(flow.test(), _ -> new TreeMap<>())
                    .computeIfAbsent(flow.rail(), _ -> new ArrayList<>())
                    .add(sample);
        }
        for (var ofTest : series.entrySet()) {
            Criterion criterion = Criterion.of(faultOf.apply(ofTest.getKey()));
            for (var onRail : ofTest.getValue().entrySet()) {
                List<PairTest> samples = onRail.getValue();
                samples.removeIf(sample -> !needsDiagnosis(sample.flow(), criterion.fault()));
                var retester = new Retester(context, ofTest.getKey(), List.of(onRail.getKey()));
                Investigation.run(
                        context, criterion, retester, retester.judge(samples, criterion), findings);
            }
        }
    }

    /** A node that is known for the fault is left out: each further test might cost a timeout. */
    private boolean needsDiagnosis(Flow flow, Fault fault) {
        Predicate<Finding> known =
                found ->
                        (found.kind() == Kind.NODE || found.kind() == Kind.PATH)
                                && found.fault().symptom == fault.symptom;
        return flow.from() != flow.to()
                && (fault == Fault.DAMAGE || context.canRun(flow))
                && !findings.explain(flow, known);
    }

    /**
     * Adds what needs no retest, once no more tests will run.
     *
     * @param counters by node and rail, those that moved
     */
    public List<Suspect> conclude(
            List<PairTest> all,
            List<List<Map<String, Long>>> counters,
            List<Deviation> differences) {
        List<NodeState> nodes = context.fabric().nodes();
        all.stream()
                .filter(sample -> sample.result().ended(Problem.Kind.DAMAGE))
                .forEach(this::addDamage);
        PortStates.judge(nodes, context.fabric().rails(), findings);
        // An interrupted test leaves requests unanswered, which an adapter counts too.
        boolean quiet = !context.loaded() && !context.fabric().interrupted();
        for (int rail = 0; rail < context.fabric().rails(); rail++) {
            int position = rail;
            new PortErrors(findings, rail, counters.stream().map(own -> own.get(position)).toList())
                    .judge(quiet ? all.stream().map(PairTest::flow) : Stream.empty());
        }
        SharedFaults.replace(context, findings);
        CablingFindings.add(context, findings);
        return new Suspects(
                        nodes,
                        context.options(),
                        context.topology(),
                        differences,
                        context.fabric().rails())
                .of(findings.all());
    }

    /**
     * That of a warm-up, which has one node at both ends, or that which came too late for retests.
     */
    private void addDamage(PairTest sample) {
        Flow flow = sample.flow();
        if (findings.explain(
                flow,
                found ->
                        found.fault() == Fault.DAMAGE
                                && (flow.from() != flow.to() || found.kind() == Kind.NODE))) {
            return;
        }
        boolean warmUp = flow.from() == flow.to();
        findings.add(
                new Finding(
                        warmUp ? Kind.NODE : Kind.LINK,
                        warmUp ? List.of(flow.from()) : List.of(flow.from(), flow.to()),
                        List.of(flow.rail()),
                        Fault.DAMAGE,
                        warmUp ? null : Way.SENDING,
                        (warmUp ? "its warm-up, from its port to itself," : "one pair")
                                + " had damaged or lost messages.",
                        flow,
                        1));
    }

    /** The figure that a test is held to; NaN if there is none. */
    public double expected(Flow flow) {
        Speeds own = speeds.get(flow.test());
        return own == null ? Double.NaN : own.expected(flow);
    }

    /**
     * What the verdict makes of one test.
     *
     * @param comparable whether it ran as the pattern's tests did, so that it can be held to them
     */
    public Grade grade(PairTest sample, boolean comparable) {
        PairResult result = sample.result();
        Flow flow = sample.flow();
        if (result.ended(Problem.Kind.DAMAGE)) {
            return Grade.DAMAGED;
        } else if (result.failed()) {
            return Grade.FAILED;
        } else if (Criterion.losesTooMuch(sample)) {
            return Grade.LOST;
        } else if (result.ended(Problem.Kind.LIMIT)) {
            return Grade.LIMIT;
        } else if (!comparable || Double.isNaN(sample.value() / expected(flow))) {
            return Grade.UNJUDGED;
        } else if (requireNonNull(speeds.get(flow.test())).fellShort(sample)) {
            return findings.explain(flow) ? Grade.BAD : Grade.SHORT;
        }
        return findings.explain(
                        flow,
                        found ->
                                found.fault() == Fault.BELOW_PORT
                                        && requireNonNull(found.example())
                                                .test()
                                                .equals(flow.test()))
                ? Grade.BAD
                : Grade.GOOD;
    }
}
