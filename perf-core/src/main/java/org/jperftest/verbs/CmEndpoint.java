package org.jperftest.verbs;

/**
 * An rdma_cm id that is bound to a device. Closing it also closes the queue pair that it made, so
 * close it before that queue pair's completion queues and device.
 */
public interface CmEndpoint extends Resource {
    /**
     * Opens the id's device with a new protection domain. The caller closes it, and may use it for
     * other endpoints on the same device.
     */
    Device openDevice();

    int port();

    /** Creates the id's one queue pair. rdma_cm chooses its port, partition and Q_Key. */
    QueuePair createQueuePair(Device device, QueuePairSpec spec);
}
