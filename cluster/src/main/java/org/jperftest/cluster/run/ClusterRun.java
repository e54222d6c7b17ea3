package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.Diagnosis;
import org.jperftest.cluster.diagnosis.Finding;
import org.jperftest.cluster.diagnosis.Quantiles;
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
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.Symptom;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;

/** One run on nodes that have joined: the pattern, the probes, the byte check and the diagnosis. */
public final class ClusterRun {
    private final ClusterOptions options;
    private final Cluster fabric;
    private final Consumer<String> progress;
    private final TestLog log;
    private final Instant started = Instant.now();
    private final List<Finding> findings = new ArrayList<>();
    private int target = -1;

    public ClusterRun(ClusterOptions options, Cluster fabric, Consumer<String> progress) {
        this.options = options;
        this.fabric = fabric;
        this.progress = progress;
        log = new TestLog(fabric);
    }

    public ClusterResult run(List<String> notices) {
        log.notices.addAll(notices);
        if (options.pattern() == TrafficPattern.INCAST) {
            target = findTarget();
        }
        log.readCounters();
        for (List<Integer> pass : options.passes()) {
            if (options.pattern() == TrafficPattern.PAIRS) {
                runPairs(pass);
            } else {
                runAllAtOnce(pass);
            }
        }
        boolean refused = refusedEverywhere();
        if (!refused) {
            checkEveryByte();
            diagnose();
        }
        log.readCounters();
        addLateDamage();
        return new Results(options, fabric, log).assemble(findings, started, refused);
    }

    /** Negative if the target may be a node that never told us its name. */
    private int findTarget() {
        List<String> names = fabric.nodes().stream().map(NodeState::name).toList();
        int rank = names.indexOf(options.target());
        if (rank < 0
                && options.target().matches("\\d{1,9}")
                && Integer.parseInt(options.target()) < names.size()) {
            rank = Integer.parseInt(options.target());
        }
        if (rank < 0 && fabric.nodes().stream().allMatch(node -> node.inventory() != null)) {
            throw Failure.usage(
                    "No node is called " + Text.plain(options.target()) + ".",
                    "give --target a rank, or one of " + HostList.compress(names) + ".");
        }
        return rank;
    }

    private void runPairs(List<Integer> pass) {
        var rounds = new PairRounds(log, options, pass);
        int passesLeft = options.passes().size() - 1 - options.passes().indexOf(pass);
        for (int round = 0; round < rounds.count() && !fabric.interrupted(); round++) {
            int current = round;
            log.round(() -> rounds.run(current));
            if (fabric.interrupted() || (round == 0 && refusedEverywhere())) {
                return;
            }
            // The median, so that the timeout of a node that froze is not expected again.
            double left =
                    Quantiles.median(log.rounds.stream().mapToDouble(ClusterResult.Round::seconds))
                            * (rounds.count() * (passesLeft + 1) - round - 1);
            progress.accept(
                    "%sRound %d of %d done%s"
                            .formatted(
                                    label(pass),
                                    round + 1,
                                    rounds.count(),
                                    left > 0 ? ", about " + time(left) + " left" : ""));
        }
        rounds.catchUp();
        probe(pass, rail -> rounds.pairs(rail, 0), rail -> rounds.pairs(rail, 0));
    }

    private void runAllAtOnce(List<Integer> pass) {
        boolean incast = options.pattern() == TrafficPattern.INCAST;
        if (incast && target < 0) {
            log.notices.add(
                    "No node that joined is called "
                            + options.target()
                            + ", so the incast did not run.");
            return;
        }
        IntFunction<List<Pair>> pairs =
                rail ->
                        incast
                                ? Schedule.incast(log.usableNodes(rail), target)
                                : Schedule.allToAll(log.usableNodes(rail));
        log.round(
                () -> {
                    for (TestSpec test : options.tests()) {
                        progress.accept(
                                label(pass)
                                        + "Running "
                                        + test.kind().tool()
                                        + " as "
                                        + options.pattern());
                        List<PairTest> step = log.run(flows(test, pass, pairs));
                        log.pairs.addAll(step);
                        var counters = log.readCounters();
                        List<NodeState> nodes = fabric.nodes();
                        for (int rail : pass) {
                            Loads.of(
                                            step.stream()
                                                    .filter(sample -> sample.flow().rail() == rail)
                                                    .toList(),
                                            incast ? nodes.get(target).name() : null,
                                            nodes,
                                            counters)
                                    .ifPresent(log.loads::add);
                        }
                    }
                });
        probe(pass, pairs, incast ? pairs : rail -> Schedule.ring(log.usableNodes(rail)));
    }

    /** The load runs once more for this, so that the probes take nothing from its figures. */
    private void probe(
            List<Integer> pass, IntFunction<List<Pair>> load, IntFunction<List<Pair>> probed) {
        TestSpec probe = options.probe();
        if (probe == null || fabric.interrupted()) {
            return;
        }
        progress.accept(label(pass) + "Probing latency, idle and under load");
        List<Flow> probes = flows(probe, pass, probed);
        List<PairTest> idle = log.run(probes);
        TestSpec bandwidth =
                options.tests().stream()
                        .filter(test -> !test.kind().isLatency())
                        .findFirst()
                        .orElseThrow();
        List<PairTest> loaded =
                log.run(
                        Stream.concat(flows(bandwidth, pass, load).stream(), probes.stream())
                                .toList());
        log.others.addAll(idle);
        log.others.addAll(loaded);
        pass.forEach(rail -> log.probes.add(Probes.of(probe, rail, idle, loaded)));
    }

    /** It comes last, so that what the JIT compiles for it cannot disturb a measured test. */
    private void checkEveryByte() {
        TestSpec check = options.byteCheck();
        if (check == null || fabric.interrupted()) {
            return;
        }
        progress.accept("Checking every byte, once from and once to each node");
        for (List<Integer> pass : options.passes()) {
            log.others.addAll(
                    log.run(flows(check, pass, rail -> Schedule.ring(connectedNodes(rail)))));
        }
    }

    private List<Integer> connectedNodes(int rail) {
        return log.pairs.stream()
                .filter(sample -> sample.flow().rail() == rail && sample.result().completed())
                .flatMap(sample -> Stream.of(sample.flow().from(), sample.flow().to()))
                .filter(rank -> fabric.usable(rank, rail))
                .distinct()
                .sorted()
                .toList();
    }

    private static List<Flow> flows(
            TestSpec test, List<Integer> pass, IntFunction<List<Pair>> pairs) {
        return pass.stream()
                .flatMap(rail -> pairs.apply(rail).stream().map(pair -> pair.flow(test, rail)))
                .toList();
    }

    /** Options that no node can run are the user's to change, and no node's fault. */
    private boolean refusedEverywhere() {
        for (TestSpec test : options.tests()) {
            List<PairResult> all =
                    log.pairs.stream()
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

    /** Failures and damage come after speed, since they may first show in its retests. */
    private void diagnose() {
        log.others.addAll(fabric.otherDamage());
        for (List<PairTest> series : series(log.pairs.stream())) {
            Flow any = series.getFirst().flow();
            if (SharedCores.leaveSpeedUnjudged(options, fabric.nodes(), any.rail())) {
                log.notices.add(SharedCores.NOTICE);
            } else {
                diagnose(any.test().kind().isLatency() ? Symptom.LATENCY : Symptom.SLOW, series);
            }
        }
        for (Symptom symptom : List.of(Symptom.UNREACHABLE, Symptom.DAMAGE)) {
            for (List<PairTest> series : series(log.all())) {
                // Every further test of a node that cannot be reached would cost a timeout.
                int rail = series.getFirst().flow().rail();
                Set<Integer> blamed =
                        findings.stream()
                                .filter(
                                        found ->
                                                found.symptom() == symptom
                                                        && found.example().rail() == rail)
                                .filter(found -> found.kind() == Suspect.Kind.NODE)
                                .map(found -> found.nodes().getFirst())
                                .collect(toSet());
                series.removeIf(sample -> sample.flow().from() == sample.flow().to());
                series.removeIf(
                        sample ->
                                blamed.contains(sample.flow().from())
                                        || blamed.contains(sample.flow().to()));
                diagnose(symptom, series);
            }
        }
    }

    /** A warm-up has one node at both ends, so its damage needs no diagnosis. */
    private void addLateDamage() {
        log.others.addAll(fabric.otherDamage());
        for (PairTest sample : log.others) {
            Flow flow = sample.flow();
            List<Integer> node = List.of(flow.from());
            if (flow.from() == flow.to()
                    && findings.stream()
                            .noneMatch(
                                    found ->
                                            found.symptom() == Symptom.DAMAGE
                                                    && found.nodes().equals(node))) {
                findings.add(
                        new Finding(
                                Suspect.Kind.NODE,
                                node,
                                Symptom.DAMAGE,
                                null,
                                "its warm-up, from its port to itself, had damaged or lost"
                                        + " messages.",
                                flow));
            }
        }
    }

    private void diagnose(Symptom symptom, List<PairTest> series) {
        int before = log.retests.size();
        Consumer<PairTest> retests =
                sample -> {
                    if (log.retests.size() == before) {
                        progress.accept(
                                "Retesting what stood out in "
                                        + sample.flow().test().kind().tool());
                    }
                    log.retests.add(sample);
                };
        boolean loaded = options.pattern() != TrafficPattern.PAIRS;
        findings.addAll(
                Diagnosis.of(
                        symptom,
                        series,
                        new Diagnosis.Context(
                                fabric, options.tolerance(), loaded, retests, log.notices::add)));
    }

    /** The samples of each test on each rail. */
    private static Collection<List<PairTest>> series(Stream<PairTest> samples) {
        return samples.collect(
                        groupingBy(
                                sample -> List.of(sample.flow().test(), sample.flow().rail()),
                                LinkedHashMap::new,
                                Collectors.<PairTest, List<PairTest>>toCollection(ArrayList::new)))
                .values();
    }

    private String label(List<Integer> pass) {
        return options.passes().size() > 1 ? "Rail " + pass.getFirst() + ": " : "";
    }

    private static String time(double seconds) {
        return seconds < 120
                ? Math.round(Math.max(1, seconds)) + " s"
                : Math.round(seconds / 60) + " min";
    }
}
