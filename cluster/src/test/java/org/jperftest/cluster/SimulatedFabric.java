package org.jperftest.cluster;

import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.HdrHistogram.Histogram;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.run.ClusterRun;
import org.jperftest.cluster.run.PortPlaces;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jperftest.result.Validation;
import org.jperftest.spec.Flags;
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
    private ToDoubleFunction<Flow> stall = _ -> 0;
    private Predicate<Flow> lossy = _ -> false;
    private ToDoubleFunction<Integer> hostShare = _ -> Double.MAX_VALUE;
    private final List<List<Port>> ports = new ArrayList<>();
    private final Map<List<Integer>, Map<String, Long>> counters = new HashMap<>();
    private boolean oneHost;
    private SimulatedTree tree;
    private Consumer<ClusterResult> soFar = _ -> {};
    public final List<List<Flow>> steps = new ArrayList<>();

    public SimulatedFabric(int count, long seed) {
        this(count, 1, seed);
    }

    public SimulatedFabric(int count, int rails, long seed) {
        this.rails = rails;
        random = new Random(seed);
        for (int node = 0; node < count; node++) {
            ports.add(new ArrayList<>());
            for (int rail = 0; rail < rails; rail++) {
                ports.getLast().add(new PortBuilder("sim" + rail).at(node, rail).build());
            }
            nodes.add(
                    new NodeState(
                            "node" + node,
                            "node" + node,
                            List.of(node),
                            inventory(node),
                            List.of(),
                            null));
        }
    }

    private NodeInventory inventory(int node) {
        return new NodeInventory(
                oneHost ? "host" : "node" + node,
                "Linux 6.12",
                "test",
                null,
                ports.get(node),
                List.of(),
                0);
    }

    /** Gives these nodes another port on a rail. */
    public SimulatedFabric port(IntPredicate which, int rail, UnaryOperator<PortBuilder> change) {
        IntStream.range(0, nodes.size())
                .filter(which)
                .forEach(
                        node -> {
                            ports.get(node)
                                    .set(
                                            rail,
                                            change.apply(
                                                            new PortBuilder("sim" + rail)
                                                                    .at(node, rail))
                                                    .build());
                            NodeState old = nodes.get(node);
                            nodes.set(
                                    node,
                                    new NodeState(
                                            old.name(),
                                            old.host(),
                                            old.ranks(),
                                            inventory(node),
                                            old.switches(),
                                            null));
                        });
        return this;
    }

    public SimulatedFabric pcie(int node, String link) {
        return port(each -> each == node, 0, port -> port.pcie(link, 500));
    }

    /** Puts every node on one host, with this device on its only rail. */
    public SimulatedFabric oneHost(String device, boolean software) {
        oneHost = true;
        return port(_ -> true, 0, _ -> new PortBuilder(device).software(software));
    }

    public SimulatedFabric names(IntFunction<String> name) {
        nodes.replaceAll(
                node -> {
                    String own = name.apply(node.ranks().getFirst());
                    return new NodeState(
                            own,
                            own,
                            node.ranks(),
                            node.inventory(),
                            node.switches(),
                            node.absence());
                });
        return this;
    }

    public SimulatedFabric tree(SimulatedTree switches) {
        tree = switches;
        nodes.replaceAll(
                node ->
                        new NodeState(
                                node.name(),
                                node.host(),
                                node.ranks(),
                                node.inventory(),
                                tree.named(node.ranks().getFirst()),
                                node.absence()));
        return this;
    }

    /** Hears of a burn-in's result after each pass but the last. */
    public SimulatedFabric afterPass(Consumer<ClusterResult> action) {
        soFar = action;
        return this;
    }

    /** Each test runs at no more than its share of the full rate. */
    public SimulatedFabric speed(ToDoubleFunction<Flow> share) {
        speeds.add(share);
        return this;
    }

    /** All ports of these nodes together carry no more than so many ports' rates. */
    public SimulatedFabric hostLimit(IntPredicate which, double portRates) {
        hostShare = node -> which.test(node) ? portRates : Double.MAX_VALUE;
        return this;
    }

    /** These tests stand still for so many of their one second. */
    public SimulatedFabric stalls(Predicate<Flow> which, double seconds) {
        stall = flow -> which.test(flow) ? seconds : 0;
        return this;
    }

    public SimulatedFabric lossy(Predicate<Flow> which) {
        lossy = which;
        return this;
    }

    /** The counter rises by so much in the whole run. */
    public SimulatedFabric counts(int node, int rail, String counter, long rise) {
        counters.computeIfAbsent(List.of(node, rail), _ -> new HashMap<>()).put(counter, rise);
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
        nodes.set(
                rank,
                new NodeState(
                        node.name(),
                        node.host(),
                        node.ranks(),
                        node.inventory(),
                        node.switches(),
                        "closed its connection"));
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
                                                String.join(
                                                        ",",
                                                        requireNonNullElse(
                                                                suspect.switches(),
                                                                suspect.nodes())),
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
        ClusterOptions options = flags.options(parsed, RunFlags.given(parsed), nodes.size(), true);
        Topology topology = PortPlaces.of(nodes, rails, flags.readCabling());
        return new ClusterRun(options, this, topology, _ -> {}, soFar).run(List.of(), List.of());
    }

    @Override
    public List<NodeState> nodes() {
        return nodes;
    }

    @Override
    public int rails() {
        return rails;
    }

    @Override
    public boolean usable(int node, int rail) {
        return nodes.get(node).absence() == null && ports.get(node).get(rail).usable();
    }

    @Override
    public List<PairTest> run(List<Flow> flows) {
        steps.add(flows);
        beforeStep.accept(flows);
        // The senders to one port share it, and the ports of one node share its host.
        int[] senders = new int[nodes.size() * rails];
        int[] busy = new int[nodes.size()];
        for (Flow flow : flows) {
            if (!flow.test().kind().isLatency()) {
                senders[flow.to() * rails + flow.rail()]++;
                busy[flow.from()]++;
            }
        }
        double[] uplinks = tree == null ? null : tree.shares(flows);
        var samples = new ArrayList<PairTest>();
        for (Flow flow : flows) {
            double share =
                    Math.min(
                            1.0 / senders[flow.to() * rails + flow.rail()],
                            hostShare.applyAsDouble(flow.from()) / busy[flow.from()]);
            samples.add(
                    new PairTest(
                            flow,
                            figures(
                                    flow,
                                    uplinks == null
                                            ? share
                                            : Math.min(share, uplinks[samples.size()]))));
        }
        return samples;
    }

    private PairResult figures(Flow flow, double fairShare) {
        if (interrupted || !usable(flow.from(), flow.rail()) || !usable(flow.to(), flow.rail())) {
            return PairResult.none(Problem.Kind.INTERRUPTED, "Stopped.");
        }
        Problem.Kind kind = trouble.apply(flow);
        if (kind != null && kind != Problem.Kind.LIMIT) {
            return PairResult.none(kind, "Simulated </script><b>trouble</b>.");
        }
        Problem missed = kind == null ? null : new Problem(kind, null, null, "Too slow.", "");
        double scatter = 1 + noise * random.nextGaussian();
        double stalled = stall.applyAsDouble(flow);
        String level = flow.test().settings().get(Flags.VALIDATE).toString();
        var validation =
                new Validation(
                        level,
                        747_000L,
                        lossy.test(flow) ? 12L : 0L,
                        0L,
                        0L,
                        0L,
                        null,
                        null,
                        100.0,
                        null);
        long p50 = Math.round(LATENCY_NANOS * latency.applyAsDouble(flow) * scatter);
        var waits =
                new Latency(
                        0,
                        p50,
                        2 * p50,
                        3 * p50,
                        4 * p50 + Math.round(stalled * 1e9),
                        0,
                        0,
                        200_000,
                        histogram(flow, p50));
        if (flow.test().kind().isLatency()) {
            return PairResult.of(1.0, null, null, validation, waits, missed);
        }
        double share = fairShare;
        for (ToDoubleFunction<Flow> speed : speeds) {
            share = Math.min(share, speed.applyAsDouble(flow));
        }
        return PairResult.of(
                1.0,
                GIGABITS * share * scatter * (1 - stalled),
                747_000.0,
                validation,
                waits,
                missed);
    }

    /** Only a probe has one. */
    private static String histogram(Flow flow, long nanos) {
        if (!flow.test().settings().has(Flags.RATE)) {
            return null;
        }
        var samples = new Histogram(3);
        samples.recordValueWithCount(nanos, 2000);
        var bytes = ByteBuffer.allocate(samples.getNeededByteBufferCapacity());
        int length = samples.encodeIntoCompressedByteBuffer(bytes);
        return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
    }

    @Override
    public boolean interrupted() {
        return interrupted;
    }

    @Override
    public List<String> notices() {
        return List.of();
    }

    @Override
    public Map<Integer, List<Map<String, Long>>> counters() {
        var moved = new HashMap<Integer, List<Map<String, Long>>>();
        if (!steps.isEmpty()) {
            counters.forEach(
                    (port, own) ->
                            moved.computeIfAbsent(
                                            port.getFirst(),
                                            _ ->
                                                    new ArrayList<>(
                                                            Collections.nCopies(rails, Map.of())))
                                    .set(port.getLast(), own));
            counters.clear();
        }
        return moved;
    }

    @Override
    public List<PairTest> otherDamage() {
        return List.of();
    }
}
