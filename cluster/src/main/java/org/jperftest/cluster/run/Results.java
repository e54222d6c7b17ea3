package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cli.Cli;
import org.jperftest.cluster.diagnosis.Diagnosis;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.diagnosis.SharedCores;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Coverage;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Problem;

/** Puts what a run has seen into the records of cluster.json, and gives the verdict. */
final class Results {
    private final ClusterOptions options;
    private final Cluster fabric;
    private final TestLog log;
    private final Diagnosis diagnosis;
    private final List<NodeState> nodes;

    Results(ClusterOptions options, Cluster fabric, TestLog log, Diagnosis diagnosis) {
        this.options = options;
        this.fabric = fabric;
        this.log = log;
        this.diagnosis = diagnosis;
        nodes = fabric.nodes();
    }

    /** The tests that --min and --max hold for. */
    static List<PairTest> limited(TestLog log, ClusterOptions options) {
        return Stream.concat(
                        log.pairs(),
                        log.others.stream()
                                .filter(sample -> sample.flow().test().equals(options.probe())))
                .toList();
    }

    /**
     * @param refused whether the run ended because no pair could run one of its tests
     */
    ClusterResult assemble(Instant started, boolean refused, List<String> untested) {
        List<Deviation> differences = Differences.among(nodes);
        List<Suspect> suspects = diagnosis.conclude(log.all(), log.counters, differences);
        var count = new CoverageCount(options, nodes, fabric.rails(), log);
        Coverage coverage = count.count(untested);
        List<PairResult> pairs = log.pairs().map(sample -> pair(sample, true)).toList();
        List<TestSummary> summaries = summaries(pairs);
        boolean partial = refused || fabric.interrupted();
        if (fabric.interrupted()) {
            log.notices.add("The run was interrupted, so this result is partial.");
        }
        noteWhatHasNoLike();
        noteMissedLimits();

        Set<String> suspected =
                suspects.stream().flatMap(suspect -> suspect.nodes().stream()).collect(toSet());
        IntPredicate healthy =
                node ->
                        !refused
                                && count.covers(node)
                                && !suspected.contains(nodes.get(node).name());
        Set<String> unwell = hosts(healthy.negate()).collect(toSet());
        ExitStatus status = status(suspects, partial || coverage.portsTested() < coverage.ports());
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
                coverage,
                suspects,
                HostList.compress(hosts(healthy).filter(host -> !unwell.contains(host)).toList()),
                HostList.compress(
                        hosts(node -> suspected.contains(nodes.get(node).name())).toList()),
                List.copyOf(log.notices),
                summaries,
                log.loads,
                log.probes,
                differences,
                log.rounds,
                IntStream.range(0, nodes.size())
                        .mapToObj(node -> node(node, healthy.test(node)))
                        .toList(),
                pairs,
                log.retests.stream().map(sample -> pair(sample, !options.loaded())).toList(),
                log.others.stream().map(sample -> pair(sample, false)).toList());
    }

    /** Only a run that tested every port can pass, or end in a mere exit 4. */
    private static ExitStatus status(List<Suspect> suspects, boolean incomplete) {
        ExitStatus found =
                suspects.isEmpty() ? ExitStatus.PASSED : suspects.getFirst().symptom().status();
        return incomplete && found != ExitStatus.DAMAGED ? ExitStatus.BROKEN : found;
    }

    private Stream<String> hosts(IntPredicate which) {
        return IntStream.range(0, nodes.size())
                .filter(which)
                .mapToObj(node -> nodes.get(node).host())
                .filter(Objects::nonNull);
    }

    private List<TestSummary> summaries(List<PairResult> pairs) {
        var summaries = new ArrayList<TestSummary>();
        for (TestSpec test : options.tests()) {
            Map<Integer, List<PairResult>> byRail =
                    pairs.stream()
                            .filter(pair -> pair.test().equals(test.kind().tool()))
                            .collect(groupingBy(PairResult::rail));
            for (int rail : log.allRails()) {
                double rate =
                        Quantiles.median(
                                ports(rail)
                                        .filter(port -> !port.inSharedMemory())
                                        .mapToDouble(Port::portGigabitsPerSecond)
                                        .filter(stated -> stated > 0));
                summaries.add(
                        TestSummary.of(
                                test.kind(),
                                rail,
                                ports(rail).map(Port::name).distinct().collect(joining(",")),
                                Double.isNaN(rate) ? null : rate,
                                byRail.getOrDefault(rail, List.of()).stream()));
            }
        }
        return summaries;
    }

    private Stream<Port> ports(int rail) {
        return nodes.stream().flatMap(node -> node.usablePort(rail).stream());
    }

    /** Says where a figure was not held against that of others. */
    private void noteWhatHasNoLike() {
        var alone = new LinkedHashSet<String>();
        for (int rail : log.allRails()) {
            if (ports(rail).findAny().isPresent()
                    && SharedCores.leaveSpeedUnjudged(options, nodes, rail)) {
                log.notices.add(SharedCores.NOTICE);
            }
            var classes = new LinkedHashMap<String, List<String>>();
            for (NodeState node : nodes) {
                node.usablePort(rail)
                        .map(
                                port ->
                                        classes.computeIfAbsent(
                                                String.valueOf(port.model()),
                                                _ -> new ArrayList<>()))
                        .ifPresent(members -> members.add(node.name()));
            }
            classes.values().stream()
                    .filter(members -> members.size() == 1 && classes.size() > 1)
                    .forEach(alone::addAll);
        }
        if (!alone.isEmpty()) {
            log.notices.add(
                    "No other node has the model of adapter that %s has, so its speed has no like to be held against."
                            .formatted(HostList.compress(alone)));
        }
    }

    private void noteMissedLimits() {
        List<PairTest> limited = limited(log, options);
        List<PairTest> missed =
                limited.stream()
                        .filter(sample -> sample.result().ended(Problem.Kind.LIMIT))
                        .toList();
        if (!missed.isEmpty()) {
            PairTest first = missed.getFirst();
            log.notices.add(
                    "%d of %s missed a limit. The first, %s from %s to %s: %s"
                            .formatted(
                                    missed.size(),
                                    Text.count(limited.size(), "test"),
                                    first.flow().test().kind().tool(),
                                    nodes.get(first.flow().from()).name(),
                                    nodes.get(first.flow().to()).name(),
                                    requireNonNull(first.result().problem()).cause()));
        }
    }

    private ClusterResult.NodeResult node(int index, boolean healthy) {
        NodeState node = nodes.get(index);
        return new ClusterResult.NodeResult(
                node.name(),
                node.ranks().getFirst(),
                healthy,
                node.absence(),
                node.inventory(),
                log.counters.get(index));
    }

    /**
     * @param comparable whether it ran as the pattern's tests did
     */
    private PairResult pair(PairTest sample, boolean comparable) {
        Flow flow = sample.flow();
        double expected = comparable ? diagnosis.expected(flow) : Double.NaN;
        return sample.result()
                .between(
                        flow.test().kind().tool(),
                        flow.rail(),
                        nodes.get(flow.from()).name(),
                        nodes.get(flow.to()).name(),
                        Double.isNaN(expected) ? null : Math.round(expected * 1e6) / 1e6,
                        diagnosis.grade(sample, comparable));
    }
}
