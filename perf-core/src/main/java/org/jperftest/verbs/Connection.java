package org.jperftest.verbs;

import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * One end of an rdma_cm connection: create its queue pair, post receives, then connect or accept.
 * Closing a request that was not accepted rejects it; closing a live connection disconnects it.
 */
public interface Connection extends CmEndpoint {
    InetSocketAddress localAddress();

    InetSocketAddress remoteAddress();

    /**
     * As {@link #createQueuePair}, but the queue pair is made and moved through its states with
     * plain verbs calls, not by rdma_cm. The peer cannot tell.
     */
    QueuePair createUnmanagedQueuePair(Device device, QueuePairSpec spec);

    /**
     * Sets {@link Peering#ackTimeout} for this end, before {@link #connect} or {@link #accept}.
     * Without it rdma_cm chooses, on RoCE half a second or more.
     *
     * @return false if it has no effect: on UD, iWARP and shm0, and before Linux 5.1
     */
    default boolean setAckTimeout(int code) {
        return false;
    }

    /**
     * Sets {@link Peering#retryCount} before {@link #connect}. The request carries it to the
     * listener, so the connecting end decides for both. iWARP and shm0 do not count retries.
     */
    default void setRetryCount(int count) {}

    /**
     * Asks the listener and waits until the connection is established. Retries are without end when
     * the receiver is not ready.
     *
     * @param reads reads and atomics that may be outstanding, in each direction
     * @throws ConnectionRejectedException if nobody listens or the listener said no. Resolve again
     *     to retry
     */
    void connect(int reads, Duration timeout);

    /** Accepts, granting at most the reads that were asked for, and waits until established. */
    void accept(int reads, Duration timeout);

    /** On UD after {@link #connect}: where datagrams for the listener go. Closed with this. */
    Destination destination();

    /** Whether either side has disconnected. Does not block, but makes a system call. */
    boolean isDisconnected();

    /** Tells the peer, and flushes what is outstanding on the queue pair. */
    void disconnect();
}
