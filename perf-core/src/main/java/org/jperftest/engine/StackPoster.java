package org.jperftest.engine;

import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;

/**
 * Posts each message from the buffer that was freed last, which the caches and the IOMMU still
 * know. So only as many buffers are used as the link really has in flight. Every work request is
 * signalled.
 */
final class StackPoster implements Poster {
    private final QueuePairContext qp;
    private final SendRequests requests;
    private final RequestRing ring;
    private final int announce;
    private final int[] free;

    /** The slots in use, oldest first, in a ring. */
    private final int[] inFlight;

    private int freeCount;
    private int oldest;
    private int newest;

    StackPoster(RequestRing ring, int announce) {
        this.ring = ring;
        qp = ring.qp;
        requests = qp.requests;
        this.announce = announce;
        free = new int[ring.slots.count()];
        inFlight = new int[free.length];
        for (int slot = free.length - 1; slot >= 0; slot--) {
            requests.flags(slot, true, ring.inline);
            free[freeCount++] = slot;
        }
    }

    @Override
    public void post(long first, long end, boolean announceLast) {
        for (long done = first + 1; done <= end; done++) {
            int slot = free[--freeCount];
            inFlight[newest] = slot;
            newest = next(newest);
            ring.prepare(slot, 1, done - 1);
            requests.id(slot, qp.requestId(done));
            if (announce > 0) {
                boolean announces = done % announce == 0 || (done == end && announceLast);
                requests.opcode(slot, announces ? Opcode.WRITE_WITH_IMMEDIATE : Opcode.WRITE);
                requests.immediate(slot, CreditChannel.announcement(done));
            }
            requests.post(slot, 1);
        }
    }

    @Override
    public boolean completed() {
        return true;
    }

    @Override
    public void freeOldest() {
        free[freeCount++] = inFlight[oldest];
        oldest = next(oldest);
    }

    @Override
    public int slotOf(int position) {
        return inFlight[position];
    }

    private int next(int position) {
        return position + 1 == inFlight.length ? 0 : position + 1;
    }
}
