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
import org.jperftest.cli.Cli;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.diagnosis.Finding;
import org.jperftest.cluster.diagnosis.Quantiles;
import org.jperftest.cluster.diagnosis.Suspects;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.Fabric;
import org.jperftest.cluster.plan.Figures;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.Options;
import org.jperftest.cluster.plan.Sample;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.plan.Workload;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Difference;
import org.jperftest.cluster.result.Inventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Summary;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Trouble;
import org.jperftest.result.ExitStatus;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Devices;
import org.jspecify.annotations.Nullable;

/** Puts what a run has seen into the records of cluster.json, and gives the verdict. */
final class Results {
    /** A median below this share of the port's rate is worth a word. */
    private static final double WELL_USED = 0.8;

    private final Options options;
    private final Fabric fabric;
    private final TestLog log;
    private final List<NodeState> nodes;

    Results(Options options, Fabric fabric, TestLog log) {
        this.options = options;
        this.fabric = fabric;
        this.log = log;
        nodes = fabric.nodes();
    }

    /**
     * @param refused whether the run ended because no pair could run one of its tests
     */
    ClusterResult assemble(List<Finding> findings, Instant started, boolean refused) {
        List<Difference> differences = Differences.among(nodes);
        List<Suspect> suspects = Suspects.of(findings, nodes, differences, options.rails());
        List<Summary> summaries = summaries();
        boolean partial = refused || fabric.interrupted();
        if (fabric.interrupted()) {
            log.notices.add("The run was interrupted, so this result is partial.");
        } else if (suspects.isEmpty() && options.pattern() == TrafficPattern.PAIRS) {
            summaries.forEach(this::noteIfEvenlySlow);
        }
        List<Sample> limited =
                Stream.concat(
                                log.pairs.stream(),
                                log.others.stream()
                                        .filter(
                                                sample ->
                                                        sample.flow()
                                                                .workload()
                                                                .equals(options.probe())))
                        .toList();
        List<Sample> missed =
                limited.stream()
                        .filter(sample -> sample.figures().ended(Trouble.Kind.LIMIT))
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
        if (log.all().anyMatch(sample -> sample.figures().ended(Trouble.Kind.DAMAGE))) {
            return ExitStatus.DAMAGED;
        }
        if (partial || log.pairs.stream().noneMatch(sample -> sample.figures().completed())) {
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
        for (Sample sample : log.pairs) {
            Flow flow = sample.flow();
            if (sample.figures().completed()) {
                int[] balance =
                        missesOverPasses.computeIfAbsent(
                                List.of(flow.workload().kind(), flow.rail()),
                                _ -> new int[nodes.size()]);
                for (int rank : List.of(flow.from(), flow.to())) {
                    tested.set(rank);
                    balance[rank] += sample.figures().ended(Trouble.Kind.LIMIT) ? 1 : -1;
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

    private List<Summary> summaries() {
        var summaries = new ArrayList<Summary>();
        for (Workload test : options.tests()) {
            for (int rail = 0; rail < options.rails(); rail++) {
                summaries.add(summary(test, rail));
            }
        }
        return summaries;
    }

    private Summary summary(Workload test, int rail) {
        List<Sample> samples =
                log.pairs.stream()
                        .filter(
                                sample ->
                                        sample.flow().rail() == rail
                                                && sample.flow().workload().equals(test))
                        .filter(sample -> !Double.isNaN(sample.value()))
                        .toList();
        List<Inventory.Port> ports =
                nodes.stream()
                        .map(node -> node.port(rail))
                        .filter(port -> port != null && port.problem() == null)
                        .map(Objects::requireNonNull)
                        .toList();
        boolean latency = test.kind().isLatency();
        double[] values =
                samples.stream()
                        .mapToDouble(sample -> sample.value() / (latency ? 1e3 : 1))
                        .toArray();
        return new Summary(
                test.kind().tool(),
                rail,
                ports.stream().map(Inventory.Port::device).distinct().collect(joining(",")),
                samples.size(),
                latency ? Summary.MICROSECONDS : Summary.GIGABITS,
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
                                                .mapToDouble(Inventory.Port::portGigabitsPerSecond)
                                                .filter(rate -> rate > 0))));
    }

    private static double worstP99(List<Sample> samples) {
        return samples.stream()
                .map(sample -> requireNonNull(sample.figures().latencyNanos()).p99())
                .filter(Objects::nonNull)
                .mapToDouble(nanos -> nanos / 1e3)
                .max()
                .orElse(Double.NaN);
    }

    private static @Nullable Double known(double value) {
        return Double.isNaN(value) ? null : value;
    }

    private void noteIfEvenlySlow(Summary summary) {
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

    private void noteMissedLimits(List<Sample> missed, int tests) {
        if (!missed.isEmpty()) {
            Sample first = missed.getFirst();
            log.notices.add(
                    "%d of %s missed a limit. The first, %s from %s to %s: %s"
                            .formatted(
                                    missed.size(),
                                    Text.count(tests, "test"),
                                    first.flow().workload().kind().tool(),
                                    nodes.get(first.flow().from()).name(),
                                    nodes.get(first.flow().to()).name(),
                                    requireNonNull(first.figures().problem()).cause()));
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

    private List<PairResult> pairs(List<Sample> samples) {
        return samples.stream().map(sample -> pair(sample.flow(), sample.figures())).toList();
    }

    private PairResult pair(Flow flow, Figures figures) {
        return new PairResult(
                flow.workload().kind().tool(),
                flow.rail(),
                nodes.get(flow.from()).name(),
                nodes.get(flow.to()).name(),
                figures.seconds(),
                figures.gigabitsPerSecond(),
                figures.messagesPerSecond(),
                figures.validation(),
                figures.latencyNanos(),
                figures.problem());
    }
}
