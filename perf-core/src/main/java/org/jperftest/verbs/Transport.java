package org.jperftest.verbs;

/** The service type of a queue pair. */
public enum Transport {
    /**
     * Reliable connection: every operation, nothing lost, a slow receiver holds the sender back.
     */
    RC,
    /** Unreliable connection: sends and writes. */
    UC,
    /** Unreliable datagram: sends of at most one MTU. */
    UD;

    /** Every UD receive reserves this many bytes in front of the payload for the GRH. */
    public static final int GRH_BYTES = 40;

    /** Whether nothing is lost, and a slow receiver holds the sender back. */
    public boolean isReliable() {
        return this == RC;
    }

    /** Whether what arrives does so in the order in which it was sent. */
    public boolean isOrdered() {
        return this != UD;
    }

    /**
     * Whether a queue pair has one peer. Otherwise each message names its own, fits one MTU, and
     * arrives behind a GRH.
     */
    public boolean isConnected() {
        return this != UD;
    }
}
