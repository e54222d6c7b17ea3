package org.jperftest.verbs.shm;

import org.jperftest.verbs.CompletionStatus;

/** The owner's side of a queue pair's receives. The queue pair's lock guards it. */
final class ReceiveRing implements CompletionSource {
    /** No file has this handle, so the sender finds the buffer invalid. */
    private static final int INVALID_KEY = 0;

    private final ShmQueuePair queuePair;
    private final SharedQueuePair shared;
    private final int depth;
    private final long[] ids;
    private long posted;
    private long finished;
    private long fetched;

    ReceiveRing(ShmQueuePair queuePair, SharedQueuePair shared, int depth) {
        this.queuePair = queuePair;
        this.shared = shared;
        this.depth = depth;
        ids = new long[SharedQueuePair.ringSize(depth)];
    }

    void post(WorkRequest request) {
        if (posted - fetched == depth) {
            throw queuePair.full("receive", depth);
        }
        Pieces pieces = request.pieces;
        for (int i = 0; i < pieces.count; i++) {
            Pieces.Piece piece = pieces.get(i);
            int key = piece.region == null ? INVALID_KEY : piece.region.handle;
            shared.setPiece(posted, i, key, piece.offset, piece.length);
        }
        offer(request.id, pieces.count);
    }

    private void offer(long id, int pieces) {
        ids[slot(posted)] = id;
        shared.offer(posted++, pieces);
    }

    @Override
    public int drain(Completion[] batch, int filled) {
        synchronized (queuePair) {
            advance(fetched + batch.length - filled);
            for (; fetched < finished && filled < batch.length; fetched++) {
                Completion completion = batch[filled++];
                completion.id = ids[slot(fetched)];
                completion.queuePair = shared.file.handle;
                shared.read(fetched, completion);
            }
            return filled;
        }
    }

    @Override
    public long completions() {
        synchronized (queuePair) {
            advance(posted);
            return finished;
        }
    }

    private void advance(long limit) {
        if (queuePair.closed) {
            fetched = finished;
            return;
        }
        queuePair.sends.resume();
        if (shared.isInErrorState()) {
            for (long receive; (receive = shared.claim()) != SharedQueuePair.NONE; ) {
                shared.finish(receive, CompletionStatus.WR_FLUSH_ERR.code(), 0, 0, 0, 0);
            }
        }
        while (finished < Math.min(posted, limit) && shared.isFinished(finished)) {
            finished++;
        }
    }

    /**
     * A sender that was killed while it filled the oldest receive would hold up all later ones. Its
     * message is lost, and the buffer goes to the back of the queue.
     */
    void recoverAbandoned() {
        long pid = fetched < posted ? shared.claimant(fetched) : SharedQueuePair.NONE;
        if (pid == SharedQueuePair.NONE
                || Processes.isRunning(pid)
                || shared.claimant(fetched) != pid) {
            return;
        }
        long abandoned = fetched++;
        finished++;
        int pieces = shared.pieceCount(abandoned);
        for (int i = 0; i < pieces; i++) {
            shared.setPiece(
                    posted,
                    i,
                    shared.key(abandoned, i),
                    shared.offset(abandoned, i),
                    shared.length(abandoned, i));
        }
        offer(ids[slot(abandoned)], pieces);
    }

    private int slot(long receive) {
        return (int) receive & (ids.length - 1);
    }
}
