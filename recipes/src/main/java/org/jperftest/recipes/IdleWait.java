package org.jperftest.recipes;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jperftest.engine.IdleTime;

/**
 * The back-off and timeout of a polling loop: it spins just after progress, then sleeps briefly.
 */
public final class IdleWait {
    private static final long SPIN_NANOS = 20_000;
    private static final long SLEEP_NANOS = 50_000;

    private final long limitNanos;
    private final IdleTime idle = new IdleTime();

    public IdleWait(Duration longestSilence) {
        limitNanos = longestSilence.toNanos();
    }

    /**
     * Ends one turn of the loop, and returns false once nothing has happened for too long. A pause
     * of this process, as after Ctrl-Z, does not count.
     */
    public boolean withinTimeout(boolean progressed) {
        return withinTimeout(progressed, false);
    }

    /** The same for a loop that can be busy without progress, and must not sleep then. */
    public boolean withinTimeout(boolean progressed, boolean busy) {
        if (progressed) {
            idle.reset();
        } else if (idle.add(System.nanoTime()) < SPIN_NANOS || busy) {
            Thread.onSpinWait();
        } else {
            LockSupport.parkNanos(SLEEP_NANOS);
        }
        return idle.nanos() <= limitNanos;
    }

    /** The limit, such as {@code 10 s}. */
    public String limit() {
        return BigDecimal.valueOf(limitNanos, 9).stripTrailingZeros().toPlainString() + " s";
    }
}
