package org.jperftest.measure;

import java.util.function.LongSupplier;

/** The time that {@code --recv-delay} has a receiver spend on each message. */
record Delay(long nanos, LongSupplier clock) {
    void spend() {
        if (nanos > 0) {
            long start = clock.getAsLong();
            while (clock.getAsLong() - start < nanos) {
                Thread.onSpinWait();
            }
        }
    }
}
