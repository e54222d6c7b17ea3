package org.jperftest.engine;

import java.util.function.BooleanSupplier;

/** The part of an end that posts the test's operation, and so decides when a run is over. */
interface Sender {
    void begin(RunLimit limit);

    /** Does what can be done now. Returns how many messages moved. */
    int step();

    boolean isFinished();

    /**
     * Called after each step in which nothing moved. Returns true if a rate limit or a schedule
     * holds the sender back, so that this is no stall.
     */
    boolean idle(long now);

    /** Makes the counts of what this end itself checked final. */
    void endRun();

    ThroughputMeter meter();

    /** {@link #isFinished} in one class for every protocol, so that the warm-up has compiled it. */
    default BooleanSupplier asGoal() {
        return this::isFinished;
    }
}
