package org.jperftest.cluster;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jperftest.cluster.plan.Fabric;
import org.jperftest.cluster.plan.Figures;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.Options;
import org.jperftest.cluster.plan.Sample;
import org.jperftest.cluster.plan.TestFlags;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Inventory;
import org.jperftest.cluster.result.Percentiles;
import org.jperftest.cluster.result.Trouble;
import org.jperftest.cluster.run.ClusterRun;
import org.jperftest.result.Validation;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Nodes whose tests take no time. A test gives what the rules say, with seeded noise. */
public final class SimulatedFabric implements Fabric {
    public static final double GIGABITS = 392;
    private static final double LATENCY_NANOS = 3400;

    private final List<NodeState> nodes = new ArrayList<>();
    private final Random random;
    private final List<ToDoubleFunction<Flow>> speeds = new ArrayList<>();
    private ToDoubleFunction<Flow> latency = _ -> 1;
    private Function<Flow, Trouble.Kind> trouble = _ -> null;
    private Consumer<List<Flow>> beforeStep = _ -> {};
    private double noise = 0.02;
    private boolean interrupted;
    private final int rails;
    public final List<List<Flow>> steps = new ArrayList<>();

    public SimulatedFabric(int count, long seed) {
        this(count, 1, seed);
    }

    public SimulatedFabric(int count, int rails, long seed) {
        this.rails = rails;
        random = new Random(seed);
        for (int rank = 0; rank < count; rank++) {
            nodes.add(new NodeState("node" + rank, inventory(rank, "16.0 GT/s x16"), null));
        }
    }

    private Inventory inventory(int rank, String pcie) {
        return new Inventory(
                "node" + rank,
                "Linux 6.12",
                "test",
                null,
                IntStream.range(0, rails)
                        .mapToObj(
                                rail ->
                                        new Inventory.Port(
                                                "sim" + rail,
                                                1,
                                                null,
                                                true,
                                                "1.0",
                                                400,
                                                4096,
                                                pcie,
                                                0,
                                                null,
                                                null))
                        .toList());
    }

    public SimulatedFabric pcie(int rank, String link) {
        nodes.set(rank, new NodeState("node" + rank, inventory(rank, link), null));
        return this;
    }

    /** Puts every node on one host, with this device on its only rail. */
    public SimulatedFabric oneHost(String device, boolean software) {
        var port =
                new Inventory.Port(
                        device, 1, null, software, "1.0", 400, 4096, null, 0, null, null);
        var inventory = new Inventory("host", "Linux 6.12", "test", null, List.of(port));
        nodes.replaceAll(node -> new NodeState(node.name(), inventory, null));
        return this;
    }

    /** These tests run at no more than this share of the full rate. */
    public SimulatedFabric slow(Predicate<Flow> which, double share) {
        speeds.add(flow -> which.test(flow) ? share : 1);
        return this;
    }

    public SimulatedFabric late(Predicate<Flow> which, double factor) {
        latency = flow -> which.test(flow) ? factor : 1;
        return this;
    }

    public SimulatedFabric troubled(Predicate<Flow> which, Trouble.Kind kind) {
        trouble = flow -> which.test(flow) ? kind : null;
        return this;
    }

    public SimulatedFabric noise(double deviation) {
        noise = deviation;
        return this;
    }

    public SimulatedFabric beforeStep(Consumer<List<Flow>> action) {
        beforeStep = action;
        return this;
    }

    public void kill(int rank) {
        NodeState node = nodes.get(rank);
        nodes.set(rank, new NodeState(node.name(), node.inventory(), "closed its connection"));
    }

    public void interrupt() {
        interrupted = true;
    }

    /** Each suspect in a few words. */
    public static List<String> named(ClusterResult result) {
        return result.suspects().stream()
                .map(
                        suspect ->
                                "%s %s %s %s"
                                        .formatted(
                                                suspect.kind(),
                                                String.join(",", suspect.nodes()),
                                                suspect.symptom(),
                                                suspect.direction()))
                .toList();
    }

    public static Predicate<Flow> touches(int node) {
        return flow -> flow.from() == node || flow.to() == node;
    }

    public static Predicate<Flow> crosses(IntPredicate group) {
        return flow -> group.test(flow.from()) != group.test(flow.to());
    }

    /** Runs the real rounds and diagnosis, with the options of a command line. */
    public ClusterResult run(String... arguments) {
        var flags = new RunFlags();
        var command = CommandSpec.forAnnotatedObject(flags);
        TestFlags.addTo(command);
        ParseResult parsed = new CommandLine(command).parseArgs(arguments);
        Options options = flags.options(parsed, TestFlags.given(parsed), nodes.size(), rails, true);
        return new ClusterRun(options, this, _ -> {}).run(List.of());
    }

    @Override
    public List<NodeState> nodes() {
        return nodes;
    }

    @Override
    public boolean usable(int rank, int rail) {
        return nodes.get(rank).absence() == null;
    }

    @Override
    public List<Sample> run(List<Flow> flows) {
        steps.add(flows);
        beforeStep.accept(flows);
        // The senders to one adapter share it.
        var senders = new HashMap<Integer, Integer>();
        flows.stream()
                .filter(flow -> !flow.workload().kind().isLatency())
                .forEach(flow -> senders.merge(flow.to() * rails + flow.rail(), 1, Integer::sum));
        return flows.stream()
                .map(
                        flow ->
                                new Sample(
                                        flow,
                                        figures(
                                                flow,
                                                senders.getOrDefault(
                                                        flow.to() * rails + flow.rail(), 1))))
                .toList();
    }

    private Figures figures(Flow flow, int senders) {
        if (interrupted || !usable(flow.from(), 0) || !usable(flow.to(), 0)) {
            return Figures.none(Trouble.Kind.ABANDONED, "Stopped.");
        }
        Trouble.Kind kind = trouble.apply(flow);
        if (kind != null && kind != Trouble.Kind.LIMIT) {
            return Figures.none(kind, "Simulated </script><b>trouble</b>.");
        }
        Trouble missed = kind == null ? null : new Trouble(kind, "Too slow.");
        double scatter = 1 + noise * random.nextGaussian();
        var validation = new Validation("sequence", 747_000L, 0L, 0L, 0L, 0L, null, null, null);
        if (flow.workload().kind().isLatency()) {
            long p50 = Math.round(LATENCY_NANOS * latency.applyAsDouble(flow) * scatter);
            return new Figures(
                    1.0,
                    null,
                    null,
                    new Percentiles(p50, 2 * p50, 3 * p50, 4 * p50, 200_000),
                    null,
                    validation,
                    missed);
        }
        double share = 1.0 / senders;
        for (ToDoubleFunction<Flow> speed : speeds) {
            share = Math.min(share, speed.applyAsDouble(flow));
        }
        return new Figures(
                1.0, GIGABITS * share * scatter, 747_000.0, null, null, validation, missed);
    }

    @Override
    public boolean interrupted() {
        return interrupted;
    }

    @Override
    public Map<Integer, List<Map<String, Long>>> counters() {
        return Map.of(
                0,
                Collections.nCopies(
                        rails,
                        Map.of("hw_counters/np_cnp_sent", 1200L, "counters/port_rcv_data", 9L)));
    }

    @Override
    public List<Sample> otherDamage() {
        return List.of();
    }
}
