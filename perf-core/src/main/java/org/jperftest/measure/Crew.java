package org.jperftest.measure;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jperftest.connect.Channel;
import org.jperftest.connect.Failure;
import org.jperftest.verbs.CloseStack;
import org.jspecify.annotations.Nullable;

/** Runs each lane on a thread of its own, the first on the caller's. One failure ends them all. */
final class Crew {
    private final int lanes;
    private final List<Integer> cpus;
    private final Channel channel;
    private final AtomicInteger ready = new AtomicInteger();

    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

    /** Pins the threads to {@code cpus} in turn, unless that is empty. */
    Crew(int lanes, List<Integer> cpus, Channel channel) {
        this.lanes = lanes;
        this.cpus = cpus;
        this.channel = channel;
    }

    /** Returns once every lane has ended. */
    void run(IntConsumer task) {
        var threads = new ArrayList<CompletableFuture<Void>>();
        for (int i = 1; i < lanes; i++) {
            int lane = i;
            threads.add(
                    CompletableFuture.runAsync(
                            () -> work(lane, task),
                            body -> Thread.ofPlatform().daemon().name("lane-" + lane).start(body)));
        }
        work(0, task);
        // Not interruptible: the pools must not be freed while a lane still uses them.
        threads.forEach(CompletableFuture::join);
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    /** Holds a lane back until all have come here, so that they start together. */
    @SuppressWarnings("ThreadPriorityCheck") // There may be more lanes than cores.
    void awaitAll() {
        ready.incrementAndGet();
        while (ready.get() < lanes) {
            check();
            Thread.yield();
        }
    }

    private void work(int lane, IntConsumer task) {
        try (var pin = new CloseStack()) {
            if (!cpus.isEmpty()) {
                pin.push(Affinity.pin(cpus.get(lane % cpus.size())));
            }
            task.accept(lane);
        } catch (RuntimeException | VirtualMachineError e) {
            failure.compareAndSet(
                    null, e instanceof RuntimeException known ? known : Failure.of(e));
        }
    }

    /** Throws if the run cannot go on. Cheap enough for every step. */
    void check() {
        RuntimeException known = failure.get();
        if (known != null) {
            throw known;
        }
        channel.check();
    }

    boolean stopRequested() {
        return channel.stopRequested();
    }
}
