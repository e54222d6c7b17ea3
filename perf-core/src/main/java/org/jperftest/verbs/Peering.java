package org.jperftest.verbs;

/**
 * What a queue pair needs to reach its peer. UC ignores the last five, and UD uses only {@code
 * localPsn}.
 *
 * @param incomingReads reads and atomics that the peer may have outstanding here
 * @param outgoingReads reads and atomics that this side may have outstanding
 * @param minRnrTimer code for the peer's pause when no receive is posted here: 1 is 0.01 ms, 12 is
 *     0.64 ms. It retries without end
 * @param ackTimeout the wait for an acknowledgement is 4.096 us times 2 to this power
 * @param retryCount how often a request that is not acknowledged is sent again, 0 to 7
 */
public record Peering(
        Route route,
        int remoteQueuePair,
        int localPsn,
        int remotePsn,
        int mtu,
        int incomingReads,
        int outgoingReads,
        int minRnrTimer,
        int ackTimeout,
        int retryCount) {
    /** The most that the field holds, and the default. */
    public static final int MAX_RETRY_COUNT = 7;
}
