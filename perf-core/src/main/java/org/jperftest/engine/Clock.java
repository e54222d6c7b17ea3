package org.jperftest.engine;

import java.util.function.LongSupplier;

/** The clock of every measurement. */
public final class Clock {
    /** One object for warm-up and measurement, because the JIT specialises a loop to its class. */
    public static final LongSupplier SYSTEM = System::nanoTime;

    private Clock() {}
}
