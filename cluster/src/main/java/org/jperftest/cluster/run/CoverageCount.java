package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Level;
import org.jperftest.result.Problem;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/** Counts what a run has tested, and lists what it has not. */
final class CoverageCount {
    private final ClusterOptions options;
    private final Topology topology;
    private final int rails;
    private final List<Integer> allRails;
    private final TestSpec main;
    private final BitSet sent = new BitSet();
    private final BitSet received = new BitSet();

    private final PairSet tested = new PairSet();
    private final PairSet compared = new PairSet();
    private final PairSet leavesTested = new PairSet();
    private final Map<Branch, Integer> leafNumbers = new HashMap<>();
    private List<NodeState> nodes = List.of();
    private @Nullable Double leastCompared;

    private record LeftOut(String ports, String why) {}

    /** Directed pairs at a bit each, so that a burn-in's set does not grow. */
    private static final class PairSet {
        private final Map<Integer, BitSet> partners = new HashMap<>();

        void add(int from, int to) {
            partners.computeIfAbsent(from, _ -> new BitSet()).set(to);
        }

        long size() {
            return partners.values().stream().mapToLong(BitSet::cardinality).sum();
        }
    }

    CoverageCount(ClusterOptions options, Topology topology, int rails) {
        this.options = options;
        this.topology = topology;
        this.rails = rails;
        allRails = IntStream.range(0, rails).boxed().toList();
        topology.branches().forEach(branch -> leafNumbers.put(branch, leafNumbers.size()));
        // A port that only ever ran a probe or a latency test has not shown its bandwidth.
        main = options.bandwidthTest().orElse(options.tests().getFirst());
    }

    /** Adds a pass. */
    void add(TestLog log, List<NodeState> now) {
        nodes = now;
        for (PairTest sample : log.all()) {
            Flow flow = sample.flow();
            if (ran(sample) && flow.from() != flow.to() && flow.test().equals(main)) {
                sent.set(flow.from() * rails + flow.rail());
                received.set(flow.to() * rails + flow.rail());
            }
        }
        log.pairs().filter(CoverageCount::ran).forEach(this::addPair);
    }

    private void addPair(PairTest sample) {
        Flow flow = sample.flow();
        int port = flow.from() * rails + flow.rail();
        tested.add(port, flow.to());
        if (comparedBodies(sample.result())) {
            compared.add(port, flow.to());
            Double share = requireNonNull(sample.result().validation()).bytesCheckedPercent();
            if (share != null && (leastCompared == null || share < leastCompared)) {
                leastCompared = share;
            }
        }
        if (topology.acrossLeaves(flow.rail(), flow.from(), flow.to())) {
            leavesTested.add(
                    number(topology.leaf(flow.from(), flow.rail())),
                    number(topology.leaf(flow.to(), flow.rail())));
        }
    }

    private int number(@Nullable Branch leaf) {
        return requireNonNull(leafNumbers.get(leaf));
    }

    /** Rails may share their leaves, or have their own. */
    private long leafPairs() {
        var all = new PairSet();
        for (List<Branch> leaves : allRails.stream().map(topology::leaves).distinct().toList()) {
            for (Branch from : leaves) {
                leaves.stream()
                        .filter(to -> !to.equals(from))
                        .forEach(to -> all.add(number(from), number(to)));
            }
        }
        return all.size();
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
        for (int rail : allRails) {
            long fitted =
                    IntStream.range(0, nodes.size()).filter(node -> isFitted(node, rail)).count();
            ports += fitted;
            pairs += fitted * (fitted - 1);
            portsTested +=
                    IntStream.range(0, nodes.size()).filter(node -> isTested(node, rail)).count();
        }
        return new Coverage(
                ports,
                portsTested,
                pairs,
                tested.size(),
                compared.size(),
                leastCompared,
                topology.isKnown() ? leafPairs() : null,
                topology.isKnown() ? leavesTested.size() : null,
                untested(known));
    }

    private static boolean comparedBodies(PairResult result) {
        Validation seen = result.validation();
        return seen != null
                && (seen.level().equals(Level.AUTO.toString())
                        || seen.level().equals(Level.FULL.toString()));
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
        untested.addAll(uplinks());
        var ofPorts = new LinkedHashSet<String>();
        for (NodeState node : nodes) {
            for (int rail : allRails) {
                node.usablePort(rail).ifPresent(port -> addUnchecked(port, ofPorts));
            }
        }
        untested.addAll(ofPorts);
        untested.addAll(known);
        return untested;
    }

    private List<String> uplinks() {
        int leaves =
                allRails.stream().mapToInt(rail -> topology.leaves(rail).size()).max().orElse(0);
        if (leaves > 1 && (options.loaded() || options.bandwidthTest().isEmpty())) {
            return List.of("what each uplink carries (use --pattern bisection)");
        }
        return leaves == 2 && Double.isNaN(topology.portGigabits(0))
                ? List.of("uplinks against their like (that takes three leaves, or --topology)")
                : List.of();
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
        return allRails.stream()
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
