package org.jperftest.cluster.control;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jperftest.verbs.Resource;

/**
 * Notices when this process did not run, as under SIGSTOP or on a host that swaps. What the other
 * nodes seemed to do meanwhile says nothing about them.
 */
final class FreezeWatch implements Resource {
    private static final long TICK_NANOS = 100_000_000;
    private static final long LEAST_FREEZE_NANOS = 1_000_000_000;

    private final LongSupplier clock;
    private long lastTick;
    private long frozenNanos;
    private long lastFreezeNanos;
    private long thawedAt;
    private volatile boolean closed;

    FreezeWatch(LongSupplier clock) {
        this.clock = clock;
        lastTick = clock.getAsLong();
        Thread.ofPlatform().daemon().name("cluster-freeze-watch").start(this::tickUntilClosed);
    }

    /** All the time for which the process has been frozen. */
    synchronized Duration frozen() {
        long now = clock.getAsLong();
        if (now - lastTick > LEAST_FREEZE_NANOS) {
            lastFreezeNanos = now - lastTick;
            frozenNanos += lastFreezeNanos;
            thawedAt = now;
        }
        lastTick = now;
        return Duration.ofNanos(frozenNanos);
    }

    /** A clock that stands still while the process is frozen. */
    synchronized long watchedNanos() {
        long frozen = frozen().toNanos();
        return lastTick - frozen;
    }

    /** The length of the latest freeze if it ended within this time, and otherwise zero. */
    synchronized Duration freezeWithin(Duration time) {
        return frozen().isZero() || lastTick - thawedAt > time.toNanos()
                ? Duration.ZERO
                : Duration.ofNanos(lastFreezeNanos);
    }

    private void tickUntilClosed() {
        while (!closed) {
            frozen();
            LockSupport.parkNanos(TICK_NANOS);
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
