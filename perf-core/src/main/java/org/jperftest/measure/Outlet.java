package org.jperftest.measure;

/** Turns a burst of one queue pair's messages into posted requests. */
interface Outlet {
    /**
     * Posts the messages from {@code first} to just before {@code end}, and signals the last.
     *
     * @param announceLast whether the last is announced, if writes are
     */
    void post(long first, long end, boolean announceLast);

    /** Takes a completion. Returns whether the messages that its id names are done. */
    boolean completed();

    long bouncedBytes();
}
