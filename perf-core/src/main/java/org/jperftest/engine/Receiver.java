package org.jperftest.engine;

import java.util.List;
import org.jperftest.result.Tally;

/** The part of an end that takes the peer's messages. Sequence numbers are per queue pair. */
interface Receiver {
    void begin(RunLimit quota);

    /** Does what can be done now. Returns how many messages moved. */
    int step();

    /** Whether every message before these has been seen. */
    boolean hasReached(long[] sent);

    /** Ends the run at the sender's counts. */
    List<Tally> settle(long[] sent);

    /** The messages taken since this size began. Another thread may read it, for a rough figure. */
    long taken();
}
