package org.jperftest.verbs.shm;

import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** An address handle: the way to one process's regions and queue pairs. */
final class ShmAddressHandle implements AddressHandle, ShmDevice.Part {
    final Gid gid;
    private final ShmDevice device;
    private final PeerCache cache;
    private volatile boolean closed;

    ShmAddressHandle(ShmDevice device, PeerCache cache) {
        this.device = device;
        this.cache = cache;
        gid = cache.gid;
    }

    @Override
    public ShmDevice device() {
        return device;
    }

    @Nullable Mapping region(int key) {
        return cache.region(key);
    }

    @Nullable SharedQueuePair queuePair(int queuePair) {
        return cache.queuePair(queuePair);
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The address handle is closed.");
        }
    }

    @Override
    public void close() {
        closed = true;
    }
}
