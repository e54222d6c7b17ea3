package org.jperftest.measure;

/** What a loop keeps an eye on besides its queues. */
public interface Watch {
    /** Called before every step, so it must be cheap. Throws if the run cannot go on. */
    void check();

    /** Whether to end the run early. */
    boolean stopRequested();
}
