package org.jperftest.recipes;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * The idle wait and timeout of a polling loop: it spins just after progress, then sleeps briefly.
 */
public final class Patience {
    private static final long SPIN_NANOS = 20_000;
    private static final long NAP_NANOS = 50_000;

    private final long limitNanos;
    private long lastProgress = System.nanoTime();

    public Patience(Duration longestSilence) {
        limitNanos = longestSilence.toNanos();
    }

    /** Ends one turn of the loop, and returns false once nothing has happened for too long. */
    public boolean lasts(boolean progressed) {
        return lasts(progressed, false);
    }

    /** The same for a loop that can be busy without progress, and must not nap then. */
    public boolean lasts(boolean progressed, boolean busy) {
        long now = System.nanoTime();
        if (progressed) {
            lastProgress = now;
        } else if (busy || now - lastProgress < SPIN_NANOS) {
            Thread.onSpinWait();
        } else {
            LockSupport.parkNanos(NAP_NANOS);
        }
        return now - lastProgress <= limitNanos;
    }

    /** The limit, such as {@code 10 s}. */
    public String limit() {
        return BigDecimal.valueOf(limitNanos, 9).stripTrailingZeros().toPlainString() + " s";
    }
}
