package org.jperftest.channel;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Tries a connection again until a deadline, because scripts start both ends together. */
public final class Redial {
    private static final long PAUSE_NANOS = 20_000_000;

    private final long deadline;
    private final BooleanSupplier interrupted;

    public Redial(Duration timeout, BooleanSupplier interrupted) {
        this.deadline = System.nanoTime() + timeout.toNanos();
        this.interrupted = interrupted;
    }

    /** Pauses, and tells whether there is time for another try. */
    public boolean again() {
        LockSupport.parkNanos(PAUSE_NANOS);
        return deadline - System.nanoTime() > 0 && !interrupted.getAsBoolean();
    }

    int remainingMillis() {
        return Math.clamp((deadline - System.nanoTime()) / 1_000_000, 100, Integer.MAX_VALUE);
    }
}
