package org.jperftest.engine;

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

    /**
     * Says that so many of the oldest messages in use are done with their slots. Only a poster that
     * reuses those first needs to know.
     */
    default void freeOldest(int messages) {}

    /** The slot of a message, from its position in a ring of as many as there are slots. */
    default int slotOf(int position) {
        return position;
    }

    /** The bytes that were copied to fit SGEs to the device. */
    default long bouncedBytes() {
        return 0;
    }
}
