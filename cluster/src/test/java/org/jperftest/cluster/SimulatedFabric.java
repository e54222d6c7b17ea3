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
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.run.ClusterRun;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jperftest.result.Validation;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Nodes whose tests take no time. A test gives what the rules say, with seeded noise. */
public final class SimulatedFabric implements Cluster {
    public static final double GIGABITS = 392;
    private static final double LATENCY_NANOS = 3400;

    private final List<NodeState> nodes = new ArrayList<>();
    private final Random random;
    private final List<ToDoubleFunction<Flow>> speeds = new ArrayList<>();
    private ToDoubleFunction<Flow> latency = _ -> 1;
    private Function<Flow, Problem.Kind> trouble = _ -> null;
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

    private NodeInventory inventory(int rank, String pcie) {
        return new NodeInventory(
                "node" + rank,
                "Linux 6.12",
                "test",
                null,
                IntStream.range(0, rails)
                        .mapToObj(
                                rail ->
                                        new NodeInventory.Port(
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
                new NodeInventory.Port(
                        device, 1, null, software, "1.0", 400, 4096, null, 0, null, null);
        var inventory = new NodeInventory("host", "Linux 6.12", "test", null, List.of(port));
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

    public SimulatedFabric troubled(Predicate<Flow> which, Problem.Kind kind) {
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
        RunFlags.addTo(command);
        ParseResult parsed = new CommandLine(command).parseArgs(arguments);
        ClusterOptions options =
                flags.options(parsed, RunFlags.given(parsed), nodes.size(), rails, true);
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
    public List<PairTest> run(List<Flow> flows) {
        steps.add(flows);
        beforeStep.accept(flows);
        // The senders to one adapter share it.
        var senders = new HashMap<Integer, Integer>();
        flows.stream()
                .filter(flow -> !flow.test().kind().isLatency())
                .forEach(flow -> senders.merge(flow.to() * rails + flow.rail(), 1, Integer::sum));
        return flows.stream()
                .map(
                        flow ->
                                new PairTest(
                                        flow,
                                        figures(
                                                flow,
                                                senders.getOrDefault(
                                                        flow.to() * rails + flow.rail(), 1))))
                .toList();
    }

    private PairResult figures(Flow flow, int senders) {
        if (interrupted || !usable(flow.from(), 0) || !usable(flow.to(), 0)) {
            return PairResult.none(Problem.Kind.INTERRUPTED, "Stopped.");
        }
        Problem.Kind kind = trouble.apply(flow);
        if (kind != null && kind != Problem.Kind.LIMIT) {
            return PairResult.none(kind, "Simulated </script><b>trouble</b>.");
        }
        Problem missed = kind == null ? null : new Problem(kind, null, null, "Too slow.", "");
        double scatter = 1 + noise * random.nextGaussian();
        var validation = new Validation("sequence", 747_000L, 0L, 0L, 0L, 0L, null, null, null);
        if (flow.test().kind().isLatency()) {
            long p50 = Math.round(LATENCY_NANOS * latency.applyAsDouble(flow) * scatter);
            return new PairResult(
                    "",
                    0,
                    "",
                    "",
                    1.0,
                    null,
                    null,
                    validation,
                    new Latency(0, p50, 2 * p50, 3 * p50, 4 * p50, 0, 0, 200_000, null),
                    missed);
        }
        double share = 1.0 / senders;
        for (ToDoubleFunction<Flow> speed : speeds) {
            share = Math.min(share, speed.applyAsDouble(flow));
        }
        return new PairResult(
                "",
                0,
                "",
                "",
                1.0,
                GIGABITS * share * scatter,
                747_000.0,
                validation,
                null,
                missed);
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
    public List<PairTest> otherDamage() {
        return List.of();
    }
}
