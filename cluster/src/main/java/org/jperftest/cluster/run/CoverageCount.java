package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.diagnosis.PortFloor;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.Coverage;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.Level;
import org.jperftest.result.Problem;
import org.jperftest.result.Validation;

/** Counts what a run has tested, and lists what it has not. */
final class CoverageCount {
    private final ClusterOptions options;
    private final List<NodeState> nodes;
    private final int rails;
    private final TestLog log;
    private final TestSpec main;
    private final BitSet sent = new BitSet();
    private final BitSet received = new BitSet();

    private record LeftOut(String ports, String why) {}

    CoverageCount(ClusterOptions options, List<NodeState> nodes, int rails, TestLog log) {
        this.options = options;
        this.nodes = nodes;
        this.rails = rails;
        this.log = log;
        // A port that only ever ran a probe or a latency test has not shown its bandwidth.
        main = options.bandwidthTest().orElse(options.tests().getFirst());
        for (PairTest sample : log.all()) {
            Flow flow = sample.flow();
            if (ran(sample) && flow.from() != flow.to() && flow.test().equals(main)) {
                sent.set(flow.from() * rails + flow.rail());
                received.set(flow.to() * rails + flow.rail());
            }
        }
    }

    private static boolean ran(PairTest sample) {
        return sample.result().completed() || sample.result().ended(Problem.Kind.DAMAGE);
    }

    /** Whether every port that the node should have was tested. */
    boolean covers(int node) {
        return IntStream.range(0, rails)
                .allMatch(rail -> !isFitted(node, rail) || isTested(node, rail));
    }

    /** A node that never answered is taken to have a port on every rail. */
    private boolean isFitted(int node, int rail) {
        Port port = nodes.get(node).port(rail);
        return port == null || port.fitted();
    }

    private boolean isTested(int node, int rail) {
        int port = node * rails + rail;
        return options.pattern() == TrafficPattern.INCAST
                ? sent.get(port) || received.get(port)
                : sent.get(port) && received.get(port);
    }

    Coverage count(List<String> known) {
        long ports = 0;
        long portsTested = 0;
        long pairs = 0;
        for (int rail : log.allRails()) {
            long fitted =
                    IntStream.range(0, nodes.size()).filter(node -> isFitted(node, rail)).count();
            ports += fitted;
            pairs += fitted * (fitted - 1);
            portsTested +=
                    IntStream.range(0, nodes.size()).filter(node -> isTested(node, rail)).count();
        }
        List<PairTest> compared =
                log.pairs()
                        .filter(sample -> ran(sample) && comparedBodies(sample.result()))
                        .toList();
        return new Coverage(
                ports,
                portsTested,
                pairs,
                distinctPairs(log.pairs().filter(CoverageCount::ran)),
                distinctPairs(compared.stream()),
                compared.stream()
                        .map(sample -> sample.result().validation())
                        .filter(Objects::nonNull)
                        .map(Validation::bytesCheckedPercent)
                        .filter(Objects::nonNull)
                        .min(Double::compare)
                        .orElse(null),
                untested(known));
    }

    private static boolean comparedBodies(PairResult result) {
        Validation seen = result.validation();
        return seen != null
                && (seen.level().equals(Level.AUTO.toString())
                        || seen.level().equals(Level.FULL.toString()));
    }

    private long distinctPairs(Stream<PairTest> samples) {
        return samples.map(PairTest::flow)
                .mapToLong(
                        flow ->
                                ((long) flow.rail() * nodes.size() + flow.from()) * nodes.size()
                                        + flow.to())
                .distinct()
                .count();
    }

    private List<String> untested(List<String> known) {
        var untested = new ArrayList<>(ports(this::otherPorts, CoverageCount::whyNoFabric));
        untested.addAll(ports(this::untestedPorts, CoverageCount::whyUntested));
        List<String> absent =
                nodes.stream()
                        .filter(node -> node.inventory() == null)
                        .map(NodeState::name)
                        .toList();
        if (!absent.isEmpty()) {
            untested.add(HostList.compress(absent) + " (did not take part)");
        }
        if (options.pattern() == TrafficPattern.INCAST) {
            untested.add(
                    "the other direction of each port (an incast has one; use --pattern pairs)");
        }
        if (rails > 1 && options.loaded() && !options.together()) {
            untested.add("all ports busy at once (give --together)");
        } else if (rails > 1 && options.bandwidthTest().isEmpty()) {
            untested.add("all ports busy at once (that takes a bandwidth test)");
        }
        if (!main.settings().usesGpu()
                && nodes.stream()
                        .anyMatch(
                                node -> node.inventory() != null && node.inventory().gpus() > 0)) {
            untested.add("GPU memory (give --use_cuda auto)");
        }
        var ofPorts = new LinkedHashSet<String>();
        for (NodeState node : nodes) {
            for (int rail : log.allRails()) {
                node.usablePort(rail).ifPresent(port -> addUnchecked(port, ofPorts));
            }
        }
        untested.addAll(ofPorts);
        untested.addAll(known);
        return untested;
    }

    private void addUnchecked(Port port, Set<String> unchecked) {
        if (options.tests().stream()
                .allMatch(test -> PortFloor.exemption(test, port).isPresent())) {
            String why = PortFloor.exemption(main, port).orElseThrow();
            unchecked.add("speed against the port's rate (" + why + ")");
        }
        unchecked.addAll(requireNonNullElse(port.unread(), List.of()));
    }

    private List<Port> otherPorts(int node) {
        return requireNonNull(nodes.get(node).inventory()).otherPorts();
    }

    private List<Port> untestedPorts(int node) {
        return log.allRails().stream()
                .filter(rail -> isFitted(node, rail) && !isTested(node, rail))
                .map(rail -> requireNonNull(nodes.get(node).port(rail)))
                .toList();
    }

    /**
     * One entry for each reason and set of nodes, such as {@code mlx5_[8-9] on node3 (Ethernet)}.
     */
    private List<String> ports(IntFunction<List<Port>> ofNode, Function<Port, String> why) {
        var holders = new LinkedHashMap<LeftOut, List<String>>();
        int[] known =
                IntStream.range(0, nodes.size())
                        .filter(node -> nodes.get(node).inventory() != null)
                        .toArray();
        for (int node : known) {
            var byReason =
                    ofNode.apply(node).stream()
                            .collect(
                                    groupingBy(
                                            why,
                                            LinkedHashMap::new,
                                            mapping(Port::name, Collectors.toList())));
            for (var ports : byReason.entrySet()) {
                var entry = new LeftOut(HostList.compress(ports.getValue()), ports.getKey());
                holders.computeIfAbsent(entry, _ -> new ArrayList<>()).add(nodes.get(node).name());
            }
        }
        var entries = new ArrayList<String>();
        for (var each : holders.entrySet()) {
            String ports = each.getKey().ports().isEmpty() ? "the fabric" : each.getKey().ports();
            String where =
                    each.getValue().size() == known.length
                            ? ""
                            : " on " + HostList.compress(each.getValue());
            entries.add(ports + where + " (" + each.getKey().why() + ")");
        }
        return entries;
    }

    private static String whyNoFabric(Port port) {
        if (port.linkLayer() == null) {
            return "cannot be opened";
        }
        return port.linkLayer()
                + (port.usable() ? "" : ", " + whyUntested(port))
                + (port.control() ? ", holds the control address" : "");
    }

    private static String whyUntested(Port port) {
        if (port.usable()) {
            return "no test was completed in each direction";
        }
        return port.state() == NodeInventory.State.ACTIVE
                ? "not usable"
                : String.valueOf(port.state()).toLowerCase(Locale.ROOT);
    }
}
