package org.jperftest.measure;

/** Turns a burst of one queue pair's messages into posted requests. */
interface Poster {
    /**
     * Posts the messages from {@code first} to just before {@code end}, and signals the last.
     *
     * @param announceLast whether, in a validated write test, the last carries immediate data
     */
    void post(long first, long end, boolean announceLast);

    /** Takes a completion. Returns whether the messages that its id names are done. */
    boolean completed();

    long bouncedBytes();
}
