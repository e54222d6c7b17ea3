package org.jperftest.cluster.control;

import java.net.InetSocketAddress;
import java.time.Duration;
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
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.host.CounterWatch;
import org.jperftest.host.PortCounters;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Memory;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** One port of this node. It is opened once, and serves until the run ends. */
final class Rail implements Resource {
    private final Node node;
    private final int serverPort;
    private final @Nullable Memory memory;
    private final CounterWatch watch;
    private final PauseCounters pauseFrames;
    private PortCounters counters;
    private Map<String, Long> pauses;

    /**
     * Opens the device and listens, or throws. Every test runs on this very port.
     *
     * @param flags this node's own
     * @param servedDamage hears of damage in a served test that broke off
     */
    Rail(
            Port port,
            PauseCounters pauseFrames,
            Map<String, String> flags,
            InetSocketAddress listenOn,
            int clients,
            BooleanSupplier stopping,
            Consumer<PairResult> servedDamage) {
        node =
                Node.open(
                        NodeOptions.of(flags)
                                .device(port.device())
                                .port(port.port())
                                .stopWhen(stopping));
        Consumer<Outcome> served =
                outcome -> {
                    if (outcome.status() == ExitStatus.DAMAGED
                            && outcome.hasResult()
                            && outcome.result().partial()) {
                        servedDamage.accept(PairResult.of(outcome, false));
                    }
                };
        try {
            memory = node.host().memory(); // Opens the device, which then stays open.
            serverPort = node.listen(listenOn, clients, served).address().getPort();
        } catch (RuntimeException e) {
            node.close();
            throw e;
        }
        this.pauseFrames = pauseFrames;
        watch = new CounterWatch(port.device(), port.port());
        counters = watch.first();
        pauses = pauseFrames.read();
    }

    /** Why a port cannot be used, and what to do. */
    static String problem(RuntimeException thrown) {
        Problem problem = Failure.of(thrown).problem();
        return problem.cause() + " Fix: " + problem.remedy();
    }

    Optional<Memory> gpu() {
        return Optional.ofNullable(memory).filter(Memory::onGpu);
    }

    int serverPort() {
        return serverPort;
    }

    /** Returns the damage that it met, if any. Any other problem will show in the tests. */
    Optional<PairResult> warmUp(TestSpec test) {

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
                    try (ConnectedTest ready = node.connect(warm(test), server)) {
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

    /** Both nodes have warmed up their JIT, so only the lap of the pools is left. */
    private static TestSpec warm(TestSpec test) {
        return test.settings().get(Flags.WARMUP).isZero()
                ? test
                : test.with(Flags.WARMUP, Duration.ZERO).with(Flags.WARM_LAP, true);
    }

    /** The counters that changed since the last call, and by how much. */
    Map<String, Long> countersMoved() {
        PortCounters countersNow = watch.readFresh();
        Map<String, Long> pausesNow = pauseFrames.read();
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
        node.close();
    }
}
