package org.jperftest.engine;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jperftest.channel.Channel;
import org.jperftest.result.Failure;
import org.jperftest.verbs.CloseStack;
import org.jspecify.annotations.Nullable;

/** The workers of one run. They start together, and one failure ends them all. */
final class Workers {
    private final Channel channel;
    private final AtomicInteger absent;
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

    Workers(int count, Channel channel) {
        this.channel = channel;
        absent = new AtomicInteger(count);
    }

    /**
     * Gives each loop a thread of its own, pinned to {@code cpus} in turn unless that is empty. The
     * first gets the caller's, unless that is a virtual thread, which must not spin.
     */
    void runAlone(List<Loop> loops, List<Integer> cpus) {
        for (int i = loops.size() - 1; i >= 0; i--) {
            Loop loop = loops.get(i);
            Integer cpu = cpus.isEmpty() ? null : cpus.get(i % cpus.size());
            if (i == 0 && !Thread.currentThread().isVirtual()) {
                poll(loop, cpu);
            } else {
                Thread.ofPlatform()
                        .daemon()
                        .name("jperftest-worker-" + i)
                        .start(() -> poll(loop, cpu));
            }
        }
        await(loops);
    }

    /** Runs the loops beside those of the node's other tests. */
    void runShared(List<Loop> loops, PollingThreads threads, boolean latency) {
        threads.start(loops, latency);
        await(loops);
    }

    private void poll(Loop loop, @Nullable Integer cpu) {
        try (var pin = new CloseStack()) {
            if (cpu != null) {
                pin.push(Affinity.pin(cpu));
            }
            Poller.finish(loop);
        } catch (Failure e) {
            fail(e);
            loop.ended.complete(null);
        }
    }

    /** Not interruptible: the pools must not be freed while a loop still uses them. */
    private void await(List<Loop> loops) {
        for (Loop loop : loops) {
            loop.ended.join();
        }
        throwFailure();
    }

    /** Says that one more worker has its thread and is about to poll. */
    void arrive() {
        absent.decrementAndGet();
    }

    boolean haveAllArrived() {
        return absent.get() == 0;
    }

    void fail(Throwable thrown) {
        failure.compareAndSet(
                null, thrown instanceof RuntimeException known ? known : Failure.of(thrown));
    }

    void throwFailure() {
        RuntimeException known = failure.get();
        if (known != null) {
            throw known;
        }
    }

    /** Throws if the run cannot go on. Cheap enough for every step. */
    void check() {
        throwFailure();
        channel.check();
    }

    /** Whether the run is stopping or cannot go on. */
    boolean areEnding() {
        try {
            check();
            return stopRequested();
        } catch (RuntimeException e) {
            return true; // The loop's next turn throws it again.
        }
    }

    boolean stopRequested() {
        return channel.stopRequested();
    }
}
