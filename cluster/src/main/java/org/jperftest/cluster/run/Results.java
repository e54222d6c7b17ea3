package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cli.Cli;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.diagnosis.Finding;
import org.jperftest.cluster.diagnosis.Quantiles;
import org.jperftest.cluster.diagnosis.Suspects;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Problem;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Devices;
import org.jspecify.annotations.Nullable;

/** Puts what a run has seen into the records of cluster.json, and gives the verdict. */
final class Results {
    /** A median below this share of the port's rate is worth a word. */
    private static final double WELL_USED = 0.8;

    private final ClusterOptions options;
    private final Cluster fabric;
    private final TestLog log;
    private final List<NodeState> nodes;

    Results(ClusterOptions options, Cluster fabric, TestLog log) {
        this.options = options;
        this.fabric = fabric;
        this.log = log;
        nodes = fabric.nodes();
    }

    /**
     * @param refused whether the run ended because no pair could run one of its tests
     */
    ClusterResult assemble(List<Finding> findings, Instant started, boolean refused) {
        List<Deviation> differences = Differences.among(nodes);
        List<Suspect> suspects = Suspects.of(findings, nodes, differences, options.rails());
        List<TestSummary> summaries = summaries();
        boolean partial = refused || fabric.interrupted();
        if (fabric.interrupted()) {
            log.notices.add("The run was interrupted, so this result is partial.");
        } else if (suspects.isEmpty() && options.pattern() == TrafficPattern.PAIRS) {
            summaries.forEach(this::noteIfEvenlySlow);
        }
        List<PairTest> limited =
                Stream.concat(
                                log.pairs.stream(),
                                log.others.stream()
                                        .filter(
                                                sample ->
                                                        sample.flow()
                                                                .test()
                                                                .equals(options.probe())))
                        .toList();
        List<PairTest> missed =
                limited.stream()
                        .filter(sample -> sample.result().ended(Problem.Kind.LIMIT))
                        .toList();
        noteMissedLimits(missed, limited.size());
        ExitStatus status = status(suspects, partial, !missed.isEmpty());
        return new ClusterResult(
                ClusterResult.FORMAT,
                ClusterResult.TOOL,
                status == ExitStatus.PASSED,
                partial,
                status.code(),
                Cli.version(),
                started.toString(),
                options.pattern().toString(),
                Math.round(options.tolerance() * 1e8) / 1e6,
                options.settings(),
                suspects,
                HostList.compress(healthy(suspects)),
                List.copyOf(log.notices),
                summaries,
                log.loads,
                log.probes,
                differences,
                log.rounds,
                IntStream.range(0, nodes.size()).mapToObj(this::node).toList(),
                pairs(log.pairs),
                pairs(log.retests),
                pairs(log.others));
    }

    private ExitStatus status(List<Suspect> suspects, boolean partial, boolean limitMissed) {
        if (log.all().anyMatch(sample -> sample.result().ended(Problem.Kind.DAMAGE))) {
            return ExitStatus.DAMAGED;
        }
        if (partial || log.pairs.stream().noneMatch(sample -> sample.result().completed())) {
            return ExitStatus.BROKEN;
        }
        if (!suspects.isEmpty()) {
            return suspects.getFirst().symptom().status();
        }
        return limitMissed ? ExitStatus.LIMIT_MISSED : ExitStatus.PASSED;
    }

    /** The nodes under no suspicion that met the limits with most partners, in each test. */
    private List<String> healthy(List<Suspect> suspects) {
        var tested = new BitSet();
        var missesOverPasses = new HashMap<List<Object>, int[]>();
        for (PairTest sample : log.pairs) {
            Flow flow = sample.flow();
            if (sample.result().completed()) {
                int[] balance =
                        missesOverPasses.computeIfAbsent(
                                List.of(flow.test().kind(), flow.rail()),
                                _ -> new int[nodes.size()]);
                for (int rank : List.of(flow.from(), flow.to())) {
                    tested.set(rank);
                    balance[rank] += sample.result().ended(Problem.Kind.LIMIT) ? 1 : -1;
                }
            }
        }
        Set<String> suspected =
                suspects.stream().flatMap(suspect -> suspect.nodes().stream()).collect(toSet());
        return tested.stream()
                .filter(
                        rank ->
                                missesOverPasses.values().stream()
                                        .allMatch(balance -> balance[rank] <= 0))
                .mapToObj(rank -> nodes.get(rank).name())
                .filter(name -> !suspected.contains(name))
                .toList();
    }

    private List<TestSummary> summaries() {
        var summaries = new ArrayList<TestSummary>();
        for (TestSpec test : options.tests()) {
            for (int rail = 0; rail < options.rails(); rail++) {
                summaries.add(summary(test, rail));
            }
        }
        return summaries;
    }

    private TestSummary summary(TestSpec test, int rail) {
        List<PairTest> samples =
                log.pairs.stream()
                        .filter(
                                sample ->
                                        sample.flow().rail() == rail
                                                && sample.flow().test().equals(test))
                        .filter(sample -> !Double.isNaN(sample.value()))
                        .toList();
        List<NodeInventory.Port> ports =
                nodes.stream()
                        .map(node -> node.port(rail))
                        .filter(port -> port != null && port.problem() == null)
                        .map(Objects::requireNonNull)
                        .toList();
        boolean latency = test.kind().isLatency();
        double[] values = samples.stream().mapToDouble(PairTest::value).toArray();
        return new TestSummary(
                test.kind().tool(),
                rail,
                ports.stream().map(NodeInventory.Port::device).distinct().collect(joining(",")),
                samples.size(),
                latency ? TestSummary.MICROSECONDS : TestSummary.GIGABITS,
                known(Quantiles.median(DoubleStream.of(values))),
                known(Quantiles.of(DoubleStream.of(values), latency ? 0.95 : 0.05)),
                latency ? known(worstP99(samples)) : null,
                latency
                        ? null
                        : known(
                                Quantiles.median(
                                        ports.stream()
                                                .filter(
                                                        port ->
                                                                !port.device()
                                                                        .equals(
                                                                                Devices
                                                                                        .SHARED_MEMORY))
                                                .mapToDouble(
                                                        NodeInventory.Port::portGigabitsPerSecond)
                                                .filter(rate -> rate > 0))));
    }

    private static double worstP99(List<PairTest> samples) {
        return samples.stream()
                .map(sample -> requireNonNull(sample.result().latencyNanos()).knownP99())
                .filter(Objects::nonNull)
                .mapToDouble(nanos -> nanos / 1e3)
                .max()
                .orElse(Double.NaN);
    }

    private static @Nullable Double known(double value) {
        return Double.isNaN(value) ? null : value;
    }

    private void noteIfEvenlySlow(TestSummary summary) {
        Double port = summary.portGigabitsPerSecond();
        if (port != null
                && !SharedCores.leaveSpeedUnjudged(options, nodes, summary.rail())
                && summary.median() != null
                && summary.median() < WELL_USED * port
                && !summary.test().equals(TestKind.ATOMIC_BW.tool())) {
            log.notices.add(
                    ("%s: no node stands out, but the median is only %s of %s's %s Gb/s. If this"
                                    + " test should fill the port, look at what all nodes share.")
                            .formatted(
                                    summary.test(),
                                    summary.shareOfPort(summary.median()),
                                    summary.device(),
                                    Text.number(port)));
        }
    }

    private void noteMissedLimits(List<PairTest> missed, int tests) {
        if (!missed.isEmpty()) {
            PairTest first = missed.getFirst();
            log.notices.add(
                    "%d of %s missed a limit. The first, %s from %s to %s: %s"
                            .formatted(
                                    missed.size(),
                                    Text.count(tests, "test"),
                                    first.flow().test().kind().tool(),
                                    nodes.get(first.flow().from()).name(),
                                    nodes.get(first.flow().to()).name(),
                                    requireNonNull(first.result().problem()).cause()));
        }
    }

    private ClusterResult.NodeResult node(int rank) {
        NodeState node = nodes.get(rank);
        return new ClusterResult.NodeResult(
                node.name(),
                rank,
                node.absence(),
                node.inventory(),
                IntStream.range(0, options.rails())
                        .mapToObj(rail -> log.totalCounters(rank, rail))
                        .toList());
    }

    private List<PairResult> pairs(List<PairTest> samples) {
        return samples.stream()
                .map(
                        sample ->
                                sample.result()
                                        .between(
                                                sample.flow().test().kind().tool(),
                                                sample.flow().rail(),
                                                nodes.get(sample.flow().from()).name(),
                                                nodes.get(sample.flow().to()).name()))
                .toList();
    }
}
