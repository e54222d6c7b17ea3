package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Diagnosis;
import org.jperftest.cluster.launch.HostList;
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
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/** One run on nodes that have joined: the pattern, the probes and the diagnosis. */
public final class ClusterRun {
    private final ClusterOptions options;
    private final Cluster fabric;
    private final Consumer<String> progress;
    private final TestLog log;
    private final Instant started = Instant.now();
    private final List<List<PairTest>> idleProbes = new ArrayList<>();
    private List<List<PairTest>> busy = List.of();
    private @Nullable TestSpec retesting;

    public ClusterRun(ClusterOptions options, Cluster fabric, Consumer<String> progress) {
        this.options = options;
        this.fabric = fabric;
        this.progress = progress;
        log = new TestLog(fabric);
    }

    /**
     * Runs all of it.
     *
     * @param untested what is known to be left out before the run begins
     */
    public ClusterResult run(List<String> notices, List<String> untested) {
        log.notices.addAll(notices);
        int target = options.pattern() == TrafficPattern.INCAST ? findTarget() : -1;
        log.readCounters();
        List<List<Integer>> passes = Passes.choose(log, options, fabric.nodes());
        if (options.loaded()) {
            passes.forEach(pass -> runAllAtOnce(pass, target));
        } else {
            runPairs(passes);
        }
        var diagnosis =
                new Diagnosis(
                        new Diagnosis.Context(fabric, options, this::retest, log.notices::add));
        boolean refused = refusedEverywhere();
        if (!refused) {
            diagnose(diagnosis, passes);
        }
        log.readCounters();
        log.others.addAll(fabric.otherDamage());
        log.notices.addAll(fabric.notices());
        log.notices.addAll(GpuNotes.of(fabric.nodes(), log.all()));
        return new Results(options, fabric, log, diagnosis).assemble(started, refused, untested);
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

    private void runPairs(List<List<Integer>> passes) {
        var rounds = new PairRounds(log, options, passes);
        Duration longest = rounds.leastTime().multipliedBy(rounds.most());
        if (!longest.isZero() && options.burnIn().compareTo(longest) > 0) {
            throw Failure.usage(
                    "A burn-in of this cluster passes the limit of %,d tests after %s."
                            .formatted(PairRounds.MOST_TESTS, time((double) longest.toSeconds())),
                    "make each test longer with -D, or shorten --burn-in.");
        }
        double burnIn = options.burnIn().toNanos() / 1e9;
        for (int round = 0; round < rounds.count() || (rounds.count() > 0 && burnIn > 0); round++) {
            if (round == rounds.most()) {
                log.notices.add(
                        "The burn-in ended early, at the limit of %,d tests."
                                .formatted(PairRounds.MOST_TESTS));
                break;
            }
            int current = round;
            log.round(() -> rounds.run(current));
            if (fabric.interrupted() || (round == 0 && refusedEverywhere())) {
                return;
            }
            ClusterResult.Round last = log.rounds.getLast();
            // Once no test can run any more, a burn-in has nothing to wait for.
            burnIn =
                    last.measuringSeconds() == 0 && round >= rounds.count()
                            ? 0
                            : burnIn - Math.max(last.seconds(), last.measuringSeconds());
            // The median, so that the timeout of a node that froze is not expected again.
            double usual =
                    Quantiles.median(
                            log.rounds.reversed().stream()
                                    .limit(ClusterOptions.DEFAULT_ROUNDS)
                                    .mapToDouble(ClusterResult.Round::seconds));
            double left = Math.max(burnIn, usual * (rounds.count() - round - 1));
            progress.accept(
                    "Round %d%s done%s"
                            .formatted(
                                    round + 1,
                                    options.burnIn().isZero() ? " of " + rounds.count() : "",
                                    left > 0 ? ", about " + time(left) + " left" : ""));
        }
        rounds.catchUp();
        busy = rounds.runBusy();
        passes.forEach(pass -> probe(pass, rounds.pairs(0), rounds.pairs(0)));
    }

    private void runAllAtOnce(List<Integer> pass, int target) {
        boolean incast = options.pattern() == TrafficPattern.INCAST;
        if (incast && target < 0) {
            log.notices.add(
                    "No node that joined is called "
                            + options.target()
                            + ", so the incast did not run.");
            return;
        }
        List<Integer> usable = log.usableNodes(pass);
        List<Pair> pairs = incast ? Schedule.incast(usable, target) : Schedule.allToAll(usable);
        log.round(() -> options.tests().forEach(test -> runLoad(test, pass, pairs, target)));
        probe(pass, pairs, incast ? pairs : Schedule.ring(usable));
    }

    private void runLoad(TestSpec test, List<Integer> pass, List<Pair> pairs, int target) {
        progress.accept(label(pass) + "Running " + test.kind().tool() + " as " + options.pattern());
        List<PairTest> step = log.run(TestLog.flows(test, pass, pairs));
        log.steps.add(step);
        var counters = log.readCounters();
        List<NodeState> nodes = fabric.nodes();
        for (int rail : pass) {
            Loads.of(
                            step.stream().filter(sample -> sample.flow().rail() == rail).toList(),
                            target < 0 ? null : nodes.get(target).name(),
                            nodes,
                            counters)
                    .ifPresent(log.loads::add);
        }
    }

    /** The load runs once more for this, so that the probes take nothing from its figures. */
    private void probe(List<Integer> pass, List<Pair> load, List<Pair> probed) {
        TestSpec probe = options.probe();
        if (probe == null || fabric.interrupted()) {
            return;
        }
        progress.accept(label(pass) + "Probing latency, idle and under load");
        List<Flow> probes = TestLog.flows(probe, pass, probed);
        List<PairTest> idle = log.runOther(probes);
        List<Flow> flows = TestLog.flows(options.bandwidthTest().orElseThrow(), pass, load);
        List<PairTest> loaded =
                log.runOther(Stream.concat(flows.stream(), probes.stream()).toList());
        idleProbes.add(idle);
        pass.forEach(rail -> log.probes.add(Probes.of(probe, rail, idle, loaded, fabric.nodes())));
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

    private void diagnose(Diagnosis diagnosis, List<List<Integer>> passes) {
        log.others.addAll(fabric.otherDamage());
        diagnosis.judgePorts(Stream.concat(log.steps.stream(), idleProbes.stream()).toList());
        diagnosis.judgeFailures(log.all());
        if (!options.loaded()) {
            diagnosis.judgeNodes(passes, busy);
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

    private String label(List<Integer> pass) {
        return pass.size() < fabric.rails()
                ? "Rail " + pass.stream().map(String::valueOf).collect(joining(",")) + ": "
                : "";
    }

    private static String time(double seconds) {
        return seconds < 120
                ? Math.round(Math.max(1, seconds)) + " s"
                : Math.round(seconds / 60) + " min";
    }
}
