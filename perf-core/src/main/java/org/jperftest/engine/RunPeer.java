package org.jperftest.engine;

import java.util.concurrent.atomic.AtomicInteger;

/** What a polling loop asks about the other end in every turn, so neither makes a system call. */
public interface RunPeer {
    /** Throws if the peer is known to have failed or gone. */
    void check();

    /** Whether a user has asked for the run to end early. */
    boolean stopRequested();

    /**
     * What each worker says to the same worker of a peer that trades counts: first that it is
     * ready, with no numbers, and at the end each queue pair's next sequence number.
     */
    interface Mailbox {
        /** How many messages {@link #receive} would yield without waiting. */
        AtomicInteger unread(int worker);

        /** Waits for a message of so many numbers. */
        long[] receive(int worker, int numbers);

        void send(int worker, long... numbers);
    }
}
