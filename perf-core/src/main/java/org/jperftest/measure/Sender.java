package org.jperftest.measure;

import java.util.List;
import org.jperftest.pool.Tally;

/** The part of an end that posts the test's operation, and so decides when a run is over. */
interface Sender {
    void begin(Quota quota);

    /** Does what can be done now. Returns how many messages moved. */
    int step();

    boolean isFinished();

    /** Called now and then while nothing moves. Returns true if that is the sender's own choice. */
    boolean idle(long now);

    /**
     * Ends the run, and returns what this end itself checked: one tally per queue pair, or none.
     */
    List<Tally> settle();

    ThroughputMeter meter();
}
