package org.jperftest.engine;

/** The part of an end that takes the peer's messages. Sequence numbers are per queue pair. */
interface Receiver {
    void begin(RunLimit limit);

    /** Does what can be done now. Returns how many messages moved. */
    int step();

    /** Whether every message before these has been seen. */
    boolean hasReached(long[] sent);

    /** Ends the run at the sender's counts. */
    void endRun(long[] sent);

    /** The messages taken since this size began. Another thread may read it, for a rough figure. */
    long taken();
}
