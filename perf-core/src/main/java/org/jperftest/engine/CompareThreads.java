package org.jperftest.engine;

import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jperftest.pool.PendingBodies;
import org.jperftest.verbs.Resource;

/**
 * Threads that compare bodies on spare cores, since one core cannot keep up with the fastest links.
 * They run only where no other thread wants to, so they never take a polling thread's core.
 */
final class CompareThreads implements Resource {
    /**
     * Waking takes as long as the spare slots last at 400 Gb/s, so a thread sleeps only after a
     * lull.
     */
    private static final long SPIN_NANOS = 1_000_000;

    private static final long NAP_NANOS = 200_000;

    private final List<Thread> threads;
    private volatile boolean closed;

    /** Starts so many, within these processors if any are given. */
    CompareThreads(PendingBodies bodies, int count, List<Integer> cpus) {
        threads =
                IntStream.range(0, count)
                        .mapToObj(
                                _ ->
                                        Thread.ofPlatform()
                                                .daemon()
                                                .name("jperftest-compare")
                                                .start(() -> compare(bodies, cpus)))
                        .toList();
    }

    private void compare(PendingBodies bodies, List<Integer> cpus) {
        try (var _ = Affinity.confine(cpus)) {
            Affinity.runOnlyWhenIdle();
            long busyAt = System.nanoTime() - SPIN_NANOS;
            while (!closed) {
                if (bodies.compareAhead()) {
                    busyAt = System.nanoTime();
                } else if (System.nanoTime() - busyAt < SPIN_NANOS) {
                    Thread.onSpinWait();
                } else {
                    LockSupport.parkNanos(NAP_NANOS);
                }
            }
        }
    }

    /** Not interruptible: the pools must not be freed while a thread still reads them. */
    @Override
    public void close() {
        closed = true;
        for (Thread thread : threads) {
            while (thread.isAlive()) {
                LockSupport.parkNanos(NAP_NANOS);
            }
        }
    }
}
