package org.jperftest.verbs;

/** A send queue and a receive queue. */
public interface QueuePair extends ReceiveQueue {
    int number();

    QueuePairSpec spec();

    /** The largest inline message: what was asked for, or less if the device has less. */
    int inlineBytes();

    SendRequests newSendRequests(int count);

    /** Moves the queue pair through RTR to RTS. Not for one that a {@link Connection} made. */
    void connect(Peering peering);

    /** Changes {@link Peering#minRnrTimer} of a connected RC queue pair. rdma_cm sets 655 ms. */
    void setMinRnrTimer(int code);

    /** The {@link Route#staticRate} that the device applies to a connected RC or UC queue pair. */
    default int staticRate() {
        return 0;
    }
}
