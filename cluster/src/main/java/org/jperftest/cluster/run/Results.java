package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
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
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Probe;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.cluster.result.UplinkLoad;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/** Puts what a run has seen into the records of cluster.json, and gives the verdict. */
final class Results {
    private final ClusterOptions options;
    private final Cluster fabric;
    private final Topology topology;
    private final Instant started;
    private final List<String> untested;
    private final CoverageCount count;

    /** By node and rail, the counters that have moved in all passes. */
    private final Map<List<Integer>, Map<String, Long>> counters = new HashMap<>();

    private List<NodeState> nodes = List.of();
    private boolean endedEarly;

    /** What the result says of the run as a whole. */
    private record Verdict(
            List<Suspect> suspects, List<String> notices, boolean partial, boolean refused) {}

    /** The figures of one pass. */
    private record Figures(
            List<TestSummary> tests,
            List<Load> loads,
            List<Probe> probes,
            @Nullable List<UplinkLoad> bisection,
            List<ClusterResult.Round> rounds,
            List<PairResult> pairs,
            List<PairResult> retests,
            List<PairResult> otherTests) {}

    /**
     * @param untested what is known to be left out before the run begins
     */
    Results(
            ClusterOptions options,
            Cluster fabric,
            Topology topology,
            Instant started,
            List<String> untested) {
        this.options = options;
        this.fabric = fabric;
        this.topology = topology;
        this.started = started;
        this.untested = untested;
        count = new CoverageCount(options, topology, fabric.rails());
    }

    /** The tests that --min and --max hold for. */
    static List<PairTest> limited(TestLog log, ClusterOptions options) {
        return Stream.concat(
                        log.pairs(),
                        log.others.stream()
                                .filter(sample -> sample.flow().test().equals(options.probe())))
                .toList();
    }

    /** The result of a pass. Its coverage and counters include those of earlier ones. */
    ClusterResult of(Pass pass) {
        TestLog log = pass.log;
        Diagnosis diagnosis = pass.diagnosis;
        nodes = fabric.nodes();
        List<Suspect> suspects =
                diagnosis.conclude(log.all(), log.countersToJudge(), Differences.among(nodes));
        endedEarly = pass.refused || fabric.interrupted();
        count.add(log, nodes);
        for (int node = 0; node < nodes.size(); node++) {
            for (int rail : log.allRails()) {
                Map<String, Long> total =
                        counters.computeIfAbsent(List.of(node, rail), _ -> new TreeMap<>());
                log.counters
                        .get(node)
                        .get(rail)
                        .forEach((name, change) -> total.merge(name, change, Long::sum));
            }
        }
        if (fabric.interrupted()) {
            log.notices.add("The run was interrupted, so this result is partial.");
        }
        noteWhatHasNoLike(log);
        noteMissedLimits(log);
        List<PairResult> pairs = log.pairs().map(sample -> pair(diagnosis, sample, true)).toList();
        return result(
                new Verdict(suspects, List.copyOf(log.notices), endedEarly, pass.refused),
                new Figures(
                        summaries(log, pairs),
                        log.loads,
                        log.probes,
                        pass.uplinks.isEmpty() ? null : pass.uplinks,
                        log.rounds,
                        pairs,
                        log.retests.stream()
                                .map(sample -> pair(diagnosis, sample, !options.loaded()))
                                .toList(),
                        log.otherTests().map(sample -> pair(diagnosis, sample, false)).toList()),
                null);
    }

    /**
     * The result of a burn-in so far.
     *
     * @param shown the pass whose figures it has
     */
    ClusterResult of(BurnIn burnIn, ClusterResult shown, boolean running) {
        var notices = new ArrayList<>(burnIn.notices());
        if (running) {
            notices.add(
                    "The burn-in had not ended when this was written, so this result is partial.");
        }
        double tolerance =
                SharedCores.leaveSpeedUnjudged(options, nodes, 0)
                        ? Double.NaN
                        : options.tolerance();
        return result(
                new Verdict(
                        burnIn.suspects(tolerance, shown.topology()),
                        notices,
                        running || endedEarly,
                        false),
                new Figures(
                        shown.tests(),
                        shown.loads(),
                        shown.probes(),
                        shown.bisection(),
                        shown.rounds(),
                        shown.pairs(),
                        shown.retests(),
                        shown.otherTests()),
                burnIn);
    }

    private ClusterResult result(Verdict verdict, Figures figures, @Nullable BurnIn burnIn) {
        List<Suspect> suspects = verdict.suspects();
        Coverage coverage = count.count(untested);
        IntPredicate named = isIn(suspects.stream());
        IntPredicate blamed = isIn(suspects.stream().filter(Suspect::blamesHosts));
        IntPredicate healthy =
                node -> !verdict.refused() && count.covers(node) && !named.test(node);
        Set<String> unwell = hosts(healthy.negate()).collect(toSet());
        String behind = HostList.compress(hosts(named.and(blamed.negate())).toList());
        ExitStatus status =
                status(suspects, verdict.partial() || coverage.portsTested() < coverage.ports());
        return new ClusterResult(
                ClusterResult.FORMAT,
                ClusterResult.TOOL,
                status == ExitStatus.PASSED,
                verdict.partial(),
                status.code(),
                Cli.version(),
                started.toString(),
                options.pattern().toString(),
                Math.round(options.tolerance() * 1e8) / 1e6,
                options.settings(),
                coverage,
                suspects,
                HostList.compress(hosts(healthy).filter(host -> !unwell.contains(host)).toList()),
                HostList.compress(hosts(blamed).toList()),
                behind.isEmpty() ? null : behind,
                verdict.notices(),
                figures.tests(),
                figures.loads(),
                figures.probes(),
                figures.bisection(),
                burnIn == null ? null : burnIn.summary(),
                PortPlaces.tree(topology, nodes, fabric.rails(), suspects),
                Differences.among(nodes),
                figures.rounds(),
                IntStream.range(0, nodes.size())
                        .mapToObj(node -> node(node, healthy.test(node)))
                        .toList(),
                figures.pairs(),
                figures.retests(),
                figures.otherTests(),
                burnIn == null ? null : List.copyOf(burnIn.earlierTroubles()));
    }

    private IntPredicate isIn(Stream<Suspect> suspects) {
        Set<String> names = suspects.flatMap(suspect -> suspect.nodes().stream()).collect(toSet());
        return node -> names.contains(nodes.get(node).name());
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

    private List<TestSummary> summaries(TestLog log, List<PairResult> pairs) {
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
    private void noteWhatHasNoLike(TestLog log) {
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

    private void noteMissedLimits(TestLog log) {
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
                IntStream.range(0, fabric.rails())
                        .<Map<String, Long>>mapToObj(
                                rail ->
                                        new TreeMap<>(
                                                counters.getOrDefault(
                                                        List.of(index, rail), Map.of())))
                        .toList());
    }

    /**
     * @param comparable whether it ran as the pattern's tests did
     */
    private PairResult pair(Diagnosis diagnosis, PairTest sample, boolean comparable) {
        Flow flow = sample.flow();
        double expected = comparable ? diagnosis.expected(flow) : Double.NaN;
        return sample.result()
                .between(
                        flow.test().kind().tool(),
                        flow.rail(),
                        nodes.get(flow.from()).name(),
                        nodes.get(flow.to()).name(),
                        flow.label() == 0 ? null : flow.label(),
                        Double.isNaN(expected) ? null : Math.round(expected * 1e6) / 1e6,
                        diagnosis.grade(sample, comparable));
    }
}
