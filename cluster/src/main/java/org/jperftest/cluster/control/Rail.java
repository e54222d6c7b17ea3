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
import org.jperftest.api.Server;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Adapter;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** One adapter of this node. It is opened and warmed up once, and serves until the run ends. */
final class Rail implements Resource {
    private final NodeInventory.Port port;
    private final @Nullable Node node;
    private final int serverPort;
    private final CounterWatch watch;
    private PortCounters counters;
    private Map<String, Long> pauses;

    private Rail(NodeInventory.Port port, @Nullable Node node, int serverPort) {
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
            Consumer<PairResult> servedDamage) {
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
                                    servedDamage.accept(PairResult.of(outcome, false));
                                }
                            });
            return new Rail(describe(adapter), node, server.address().getPort());
        } catch (RuntimeException e) {
            if (node != null) {
                node.close();
            }
            Problem problem = Failure.of(e).problem();
            return new Rail(
                    NodeInventory.Port.unusable(
                            flags.getOrDefault(Flags.DEVICE.name(), "none"),
                            problem.cause() + " Fix: " + problem.remedy()),
                    null,
                    0);
        }
    }

    private static NodeInventory.Port describe(Adapter adapter) {
        List<String> stuck = PortCounters.read(adapter.name(), adapter.port()).stuck();
        return new NodeInventory.Port(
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

    NodeInventory.Port port() {
        return port;
    }

    int serverPort() {
        return serverPort;
    }

    /** Returns the damage that it met, if any. Any other problem will show in the tests. */
    Optional<PairResult> warmUp(TestSpec test) {
        if (node == null) {
            return Optional.empty();
        }
        return Optional.of(node.warmUp(test))
                .filter(outcome -> outcome.status() == ExitStatus.DAMAGED)
                .map(outcome -> PairResult.of(outcome, false));
    }

    /**
     * Runs a test as its client, on a thread of its own.
     *
     * @param connected completed once the test is ready to start, or cannot be
     * @param start whether to run it, once all are connected
     */
    CompletableFuture<PairResult> run(
            TestSpec test,
            InetSocketAddress server,
            CompletableFuture<Boolean> connected,
            CompletableFuture<Boolean> start) {
        Supplier<PairResult> client =
                () -> {
                    if (node == null) {
                        throw Failure.garbled("a test for an adapter that cannot be used");
                    }
                    try (ConnectedTest ready = node.connect(test, server)) {
                        connected.complete(true);
                        if (!start.join()) {
                            ready.stop();
                        }
                        return PairResult.of(ready.await(), test.settings().has(Flags.RATE));
                    }
                };
        return CompletableFuture.supplyAsync(client, Thread.ofVirtual().name("cluster-test")::start)
                .whenComplete((_, _) -> connected.complete(false));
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
