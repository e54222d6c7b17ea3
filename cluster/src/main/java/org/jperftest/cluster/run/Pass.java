package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Diagnosis;
import org.jperftest.cluster.diagnosis.EarlierTrials;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.Bisection;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.UplinkLoad;
import org.jperftest.cluster.topology.Siblings;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The pattern, the probes and the diagnosis, once. A burn-in has many passes, and any other run
 * one.
 */
final class Pass {
    final TestLog log;
    final Diagnosis diagnosis;
    List<UplinkLoad> uplinks = List.of();

    /** Whether it ended because no pair could run one of its tests. */
    boolean refused;

    private final ClusterOptions options;
    private final Cluster fabric;
    private final Topology topology;
    private final Consumer<String> progress;
    private final List<List<PairTest>> idleProbes = new ArrayList<>();
    private List<List<PairTest>> busy = List.of();
    private @Nullable TestSpec retesting;

    Pass(
            ClusterOptions options,
            Cluster fabric,
            Topology topology,
            EarlierTrials earlier,
            Consumer<String> progress) {
        this.options = options;
        this.fabric = fabric;
        this.topology = topology;
        this.progress = progress;
        log = new TestLog(fabric, options.pattern());
        diagnosis =
                new Diagnosis(
                        new Diagnosis.Context(
                                fabric,
                                options,
                                topology,
                                earlier,
                                this::retest,
                                log.notices::add));
    }

    /**
     * @param number counted from 0
     */
    void run(List<List<Integer>> railGroups, int number) {
        if (options.loaded()) {
            int target = options.pattern() == TrafficPattern.INCAST ? findTarget() : -1;
            railGroups.forEach(railGroup -> runAllAtOnce(railGroup, target));
        } else {
            runPairs(railGroups, number);
        }
        refused = refusedEverywhere();
        if (!refused) {
            diagnose(railGroups);
        }
        log.readCounters();
        log.others.addAll(fabric.otherDamage());
        log.notices.addAll(fabric.notices());
        log.notices.addAll(GpuNotes.of(fabric.nodes(), log.all()));
    }

    /** Negative if the target may be a node that never told us its name. */
    private int findTarget() {
        List<NodeState> nodes = fabric.nodes();
        List<String> names = nodes.stream().map(NodeState::name).toList();
        int node = names.indexOf(options.target());
        if (node < 0 && options.target().matches("\\d{1,9}")) {
            int rank = Integer.parseInt(options.target());
            node =
                    IntStream.range(0, nodes.size())
                            .filter(each -> nodes.get(each).ranks().contains(rank))
                            .findFirst()
                            .orElse(-1);
        }
        if (node < 0 && nodes.stream().allMatch(each -> each.inventory() != null)) {
            throw Failure.usage(
                    "No node is called " + Text.plain(options.target()) + ".",
                    "give --target a rank, or one of " + HostList.compress(names) + ".");
        }
        return node;
    }

    private void runPairs(List<List<Integer>> railGroups, int number) {
        var rounds = new PairRounds(log, options, topology, fabric.nodes(), railGroups, number);
        for (int round = 0; round < rounds.count(); round++) {
            int current = round;
            log.round(() -> rounds.run(current));
            if (fabric.interrupted() || (round == 0 && refusedEverywhere())) {
                return;
            }
            // The median, so that the timeout of a node that froze is not expected again.
            double left =
                    (rounds.count() - round - 1)
                            * Quantiles.median(
                                    log.rounds.stream().mapToDouble(ClusterResult.Round::seconds));
            if (number == 0) {
                progress.accept(
                        "Round %d of %d done%s"
                                .formatted(
                                        round + 1,
                                        rounds.count(),
                                        left > 0 ? ", about " + time(left) + " left" : ""));
            }
        }
        rounds.catchUp();
        busy = rounds.runBusy();
        options.bisectionTest()
                .filter(_ -> topology.isKnown())
                .ifPresent(test -> runBisection(test, railGroups, number));
        for (List<Integer> railGroup : railGroups) {
            List<Pair> probed =
                    options.pattern() == TrafficPattern.BISECTION
                            ? acrossTheTop(railGroup.getFirst())
                            : rounds.pairs(0);
            probe(railGroup, probed, probed);
        }
    }

    private List<Pair> acrossTheTop(int rail) {
        SortedMap<Integer, List<Siblings>> levels =
                Siblings.of(topology, rail, node -> fabric.usable(node, rail));
        return levels.isEmpty()
                ? List.of()
                : levels.lastEntry().getValue().stream()
                        .flatMap(top -> Bisection.step(top, 0).stream())
                        .toList();
    }

    private void runBisection(TestSpec test, List<List<Integer>> railGroups, int number) {
        log.readCounters();
        for (List<Integer> railGroup : railGroups) {
            var levels = BisectionSteps.of(test, topology, railGroup, fabric::usable);
            if (number == 0 && !levels.isEmpty()) {
                progress.accept(label(railGroup) + "Loading every uplink at once");
            }
            levels.forEach(
                    (level, steps) ->
                            steps.forEach(
                                    step ->
                                            log.bisection
                                                    .computeIfAbsent(level, _ -> new ArrayList<>())
                                                    .add(log.run(step))));
        }
        log.movedInBisection = log.readCounters();
    }

    private void runAllAtOnce(List<Integer> railGroup, int target) {
        boolean incast = options.pattern() == TrafficPattern.INCAST;
        if (incast && target < 0) {
            log.notices.add(
                    "No node that joined is called "
                            + options.target()
                            + ", so the incast did not run.");
            return;
        }
        List<Integer> usable = log.usableNodes(railGroup);
        List<Pair> pairs = incast ? Schedule.incast(usable, target) : Schedule.allToAll(usable);
        log.round(() -> options.tests().forEach(test -> runLoad(test, railGroup, pairs, target)));
        probe(railGroup, pairs, incast ? pairs : Schedule.ring(usable));
    }

    private void runLoad(TestSpec test, List<Integer> railGroup, List<Pair> pairs, int target) {
        progress.accept(
                label(railGroup) + "Running " + test.kind().tool() + " as " + options.pattern());
        List<PairTest> step = log.run(TestLog.flows(test, railGroup, pairs));
        log.steps.add(step);
        var counters = log.readCounters();
        List<NodeState> nodes = fabric.nodes();
        for (int rail : railGroup) {
            Loads.of(
                            step.stream().filter(sample -> sample.flow().rail() == rail).toList(),
                            target < 0 ? null : nodes.get(target).name(),
                            nodes,
                            counters)
                    .ifPresent(log.loads::add);
        }
    }

    /** The load runs once more for this, so that the probes take nothing from its figures. */
    private void probe(List<Integer> railGroup, List<Pair> load, List<Pair> probed) {
        TestSpec probe = options.probe();
        if (probe == null || fabric.interrupted()) {
            return;
        }
        progress.accept(label(railGroup) + "Probing latency, idle and under load");
        List<Flow> probes = TestLog.flows(probe, railGroup, probed);
        List<PairTest> idle = log.runOther(probes);
        List<Flow> flows = TestLog.flows(options.bandwidthTest().orElseThrow(), railGroup, load);
        List<PairTest> loaded =
                log.runOther(Stream.concat(flows.stream(), probes.stream()).toList());
        idleProbes.add(idle);
        railGroup.forEach(
                rail -> log.probes.add(Probes.of(probe, rail, idle, loaded, fabric.nodes())));
    }

    /** Options that no node can run are the user's to change, and no node's fault. */
    private boolean refusedEverywhere() {
        for (TestSpec test : options.tests()) {
            List<PairResult> all =
                    log.pairs()
                            .filter(sample -> sample.flow().test().equals(test))
                            .map(PairTest::result)
                            .toList();
            if (!all.isEmpty()
                    && all.stream().allMatch(figures -> figures.ended(Problem.Kind.UNSUPPORTED))) {
                log.notices.add(
                        "No pair can run "
                                + test.kind().tool()
                                + " with these options. "
                                + requireNonNull(all.getFirst().problem()).cause());
                return true;
            }
        }
        return false;
    }

    private void diagnose(List<List<Integer>> railGroups) {
        log.others.addAll(fabric.otherDamage());
        if (!options.loaded()) {
            uplinks = diagnosis.judgeSwitches(railGroups, log.steps, log.bisection);
        }
        diagnosis.judgePorts(Stream.concat(log.steps.stream(), idleProbes.stream()).toList());
        diagnosis.judgeFailures(log.all());
        if (!options.loaded()) {
            diagnosis.judgeNodes(railGroups, busy);
        }
        diagnosis.judgeLimits(Results.limited(log, options));
        diagnosis.judgeLossAndDamage(log::all);
    }

    private List<PairTest> retest(List<Flow> flows) {
        if (!flows.isEmpty()
                && !fabric.interrupted()
                && !flows.getFirst().test().equals(retesting)) {
            retesting = flows.getFirst().test();
            progress.accept("Retesting what stood out in " + retesting.kind().tool());
        }
        List<PairTest> samples = log.run(flows);
        log.retests.addAll(samples);
        return samples;
    }

    private String label(List<Integer> railGroup) {
        return railGroup.size() < fabric.rails()
                ? "Rail " + railGroup.stream().map(String::valueOf).collect(joining(",")) + ": "
                : "";
    }

    static String time(double seconds) {
        return seconds < 120
                ? Math.round(Math.max(1, seconds)) + " s"
                : Math.round(seconds / 60) + " min";
    }
}
