package org.jperftest.verbs.shm;

import java.util.Objects;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Requests;

/** Requests for a receive queue, and what those for a send queue share with them. */
class ShmRequests implements Requests {
    final ShmQueuePair queuePair;
    final WorkRequest[] requests;

    ShmRequests(ShmQueuePair queuePair, int count) {
        if (count < 1) {
            throw new IllegalArgumentException("A list needs at least one request, not " + count);
        }
        this.queuePair = queuePair;
        requests = WorkRequest.array(count, queuePair.spec().pieces());
    }

    final WorkRequest at(int request) {
        queuePair.requireOpen();
        return requests[request];
    }

    @Override
    public final void id(int request, long id) {
        at(request).id = id;
    }

    @Override
    public final void piece(int request, int piece, MemoryRegion region, long offset, int length) {
        Mapping memory = queuePair.device.own(region, ShmRegion.class).mapping();
        Objects.checkFromIndexSize(offset, length, memory.contents.byteSize());
        at(request).pieces.set(piece, memory, offset, length);
    }

    @Override
    public final void pieceCount(int request, int count) {
        Pieces pieces = at(request).pieces;
        pieces.count = Objects.checkIndex(count, pieces.capacity() + 1);
    }

    @Override
    public final void post(int first, int count) {
        Objects.checkFromIndexSize(first, count, requests.length);
        synchronized (queuePair) {
            queuePair.requireOpen();
            for (int i = first; i < first + count; i++) {
                enqueue(requests[i]);
            }
        }
    }

    /** There is no doorbell here, so a list is posted just as its requests would be. */
    @Override
    public final void postEach(int first, int count) {
        post(first, count);
    }

    void enqueue(WorkRequest request) {
        queuePair.receives.post(request);
    }
}
