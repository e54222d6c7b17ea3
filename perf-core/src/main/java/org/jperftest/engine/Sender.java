package org.jperftest.engine;

import java.util.List;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Tally;

/** The part of an end that posts the test's operation, and so decides when a run is over. */
interface Sender {
    void begin(RunLimit quota);

    /** Does what can be done now. Returns how many messages moved. */
    int step();

    boolean isFinished();

    /**
     * Called after each step in which nothing moved. Returns true if a rate limit or a schedule
     * holds the sender back, so that this is no stall.
     */
    boolean idle(long now);

    /**
     * Ends the run, and returns what this end itself checked: one tally per queue pair, or none.
     */
    List<Tally> settle();

    ThroughputMeter meter();

    /** {@link #isFinished} in one class for every protocol, so that the warm-up has compiled it. */
    default BooleanSupplier asGoal() {
        return this::isFinished;
    }
}
