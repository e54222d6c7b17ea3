package org.jperftest.cluster.control;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jperftest.api.ConnectedTest;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.Outcome;
import org.jperftest.api.Server;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.Figures;
import org.jperftest.cluster.plan.Workload;
import org.jperftest.cluster.result.Inventory;
import org.jperftest.cluster.result.Percentiles;
import org.jperftest.cluster.result.Trouble;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Adapter;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.Problem;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** One adapter of this node. It is opened and warmed up once, and serves until the run ends. */
final class Rail implements Resource {
    private final Inventory.Port port;
    private final @Nullable Node node;
    private final int serverPort;
    private final CounterWatch watch;
    private PortCounters counters;
    private Map<String, Long> pauses;

    private Rail(Inventory.Port port, @Nullable Node node, int serverPort) {
        this.port = port;
        this.node = node;
        this.serverPort = serverPort;
        watch = new CounterWatch(port.device(), port.port());
        counters = watch.first();
        pauses = PauseCounters.read(port);
    }

    /**
     * Opens the device and listens. If that fails, the rail's {@link #port} says why.
     *
     * @param flags this node's own, such as its device
     * @param local the address of the control connection, which chooses the port where no flag does
     * @param servedDamage hears of damage in a served test that broke off
     */
    static Rail open(
            Map<String, String> flags,
            InetAddress local,
            InetSocketAddress listenOn,
            int clients,
            BooleanSupplier stopping,
            Consumer<Figures> servedDamage) {
        Node node = null;
        try {
            node = Node.open(NodeOptions.of(flags).stopWhen(stopping));
            Adapter adapter = node.host(local).adapter();
            Server server =
                    node.listen(
                            listenOn,
                            clients,
                            outcome -> {
                                if (outcome.status() == ExitStatus.DAMAGED
                                        && outcome.hasResult()
                                        && outcome.result().partial()) {
                                    servedDamage.accept(figures(outcome, false));
                                }
                            });
            return new Rail(describe(adapter), node, server.address().getPort());
        } catch (RuntimeException e) {
            if (node != null) {
                node.close();
            }
            Problem problem = Failure.of(e).problem();
            return new Rail(
                    Inventory.Port.unusable(
                            flags.getOrDefault(Flags.DEVICE.name(), "none"),
                            problem.cause() + " Fix: " + problem.remedy()),
                    null,
                    0);
        }
    }

    private static Inventory.Port describe(Adapter adapter) {
        List<String> stuck = PortCounters.read(adapter.name(), adapter.port()).stuck();
        return new Inventory.Port(
                adapter.name(),
                adapter.port(),
                adapter.gidIndex(),
                adapter.software(),
                adapter.firmware(),
                adapter.portGigabitsPerSecond(),
                adapter.mtu(),
                adapter.pcieLink(),
                adapter.numaNode(),
                null,
                stuck.isEmpty() ? null : stuck);
    }

    Inventory.Port port() {
        return port;
    }

    int serverPort() {
        return serverPort;
    }

    /** Returns the damage that it met, if any. Any other problem will show in the tests. */
    Optional<Figures> warmUp(Workload test) {
        if (node == null) {
            return Optional.empty();
        }
        return Optional.of(node.warmUp(TestSpec.of(test.kind(), test.flags())))
                .filter(outcome -> outcome.status() == ExitStatus.DAMAGED)
                .map(outcome -> figures(outcome, false));
    }

    /**
     * Runs a test as its client, on a thread of its own.
     *
     * @param connected completed once the test is ready to start, or cannot be
     * @param start whether to run it, once all are connected
     */
    CompletableFuture<Figures> run(
            Workload test,
            InetSocketAddress server,
            CompletableFuture<Boolean> connected,
            CompletableFuture<Boolean> start) {
        Supplier<Figures> client =
                () -> {
                    if (node == null) {
                        throw Failure.garbled("a test for an adapter that cannot be used");
                    }
                    try (ConnectedTest ready =
                            node.connect(TestSpec.of(test.kind(), test.flags()), server)) {
                        connected.complete(true);
                        if (!start.join()) {
                            ready.stop();
                        }
                        return figures(ready.await(), test.has(Flags.RATE));
                    }
                };
        return CompletableFuture.supplyAsync(client, Thread.ofVirtual().name("cluster-test")::start)
                .whenComplete((_, _) -> connected.complete(false));
    }

    private static Figures figures(Outcome outcome, boolean withHistogram) {
        Trouble trouble =
                outcome.problem()
                        .map(problem -> new Trouble(kind(problem.kind()), problem.cause()))
                        .orElse(null);
        if (!outcome.hasResult()) {
            return new Figures(null, null, null, null, null, null, trouble);
        }
        TestResult result = outcome.result();
        if (result.results().isEmpty()) {
            return new Figures(null, null, null, null, null, totals(result.validation()), trouble);
        }
        Measurement row = result.results().getLast();
        Latency latency = row.latencyNanos();
        return new Figures(
                row.seconds(),
                row.bandwidth() == null ? null : row.gigabitsPerSecond(),
                row.messagesPerSecond(),
                latency == null ? null : Percentiles.of(latency),
                latency != null && withHistogram ? latency.histogram() : null,
                totals(
                        outcome.status() == ExitStatus.DAMAGED
                                ? result.validation()
                                : row.validation()),
                trouble);
    }

    /** Without the counts of each queue pair, which would make the file grow with -q. */
    private static @Nullable Validation totals(@Nullable Validation counts) {
        return counts == null
                ? null
                : new Validation(
                        counts.level(),
                        counts.checked(),
                        counts.lost(),
                        counts.duplicated(),
                        counts.reordered(),
                        counts.corrupt(),
                        counts.firstBad(),
                        null,
                        counts.bytesCheckedPercent());
    }

    private static Trouble.Kind kind(Problem.Kind kind) {
        return switch (kind) {
            case DAMAGE -> Trouble.Kind.DAMAGE;
            case LIMIT -> Trouble.Kind.LIMIT;
            case USAGE, UNSUPPORTED -> Trouble.Kind.UNSUPPORTED;
            case INTERRUPTED -> Trouble.Kind.ABANDONED;
            default -> Trouble.Kind.FAILED;
        };
    }

    /** The counters that changed since the last call, and by how much. */
    Map<String, Long> countersMoved() {
        PortCounters countersNow = watch.readFresh();
        Map<String, Long> pausesNow = PauseCounters.read(port);
        var moved = new TreeMap<>(countersNow.changeSince(counters));
        pausesNow.forEach((name, now) -> moved.put(name, now - pauses.getOrDefault(name, now)));
        moved.values().removeIf(change -> change == 0);
        counters = countersNow;
        pauses = pausesNow;
        return moved;
    }

    @Override
    public void close() {
        watch.close();
        if (node != null) {
            node.close();
        }
    }
}
