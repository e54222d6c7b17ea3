package org.jperftest.engine;

import java.util.function.BooleanSupplier;

/** The time that {@code --recv-delay} has a receiver spend on each message. */
final class ReceiveDelay {
    private final long nanos;
    private BooleanSupplier cancelled = () -> false;

    ReceiveDelay(long nanos) {
        this.nanos = nanos;
    }

    boolean isOn() {
        return nanos > 0;
    }

    /** A run that is ending checks what is queued at full speed. */
    void cancelWhen(BooleanSupplier ending) {
        cancelled = ending;
    }

    void spend() {
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos && !cancelled.getAsBoolean()) {
            Thread.onSpinWait();
        }
    }
}
