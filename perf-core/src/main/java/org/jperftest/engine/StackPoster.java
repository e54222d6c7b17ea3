package org.jperftest.engine;

import org.jperftest.result.Depths;
import org.jperftest.spec.QueueOptions;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;

/**
 * Posts each message from the buffer that was freed last, which the caches and the IOMMU still
 * know. So only as many buffers are used as the link really has in flight.
 */
final class StackPoster implements Poster {
    private final QueuePairContext qp;
    private final SendRequests requests;
    private final RequestRing ring;
    private final int cqMod;
    private final int announce;
    private final int[] free;

    /** The slots in use, oldest first, in a ring. */
    private final int[] inFlight;

    private int freeCount;
    private int oldest;
    private int newest;

    StackPoster(RequestRing ring, Depths depths, int announce) {
        this.ring = ring;
        qp = ring.qp;
        requests = qp.requests;
        cqMod = depths.cqMod();
        this.announce = announce;
        free = new int[ring.slots.count()];
        inFlight = new int[free.length];
        for (int slot = free.length - 1; slot >= 0; slot--) {
            free[freeCount++] = slot;
        }
    }

    /** Whether it pays: the CQEs must free the buffers a burst at a time, or sooner. */
    static boolean suits(int messageBytes, Depths depths) {
        return depths.postList() == 1
                && (depths.cqMod() == 1
                        || (messageBytes >= QueueOptions.MEDIUM_MESSAGE_BYTES
                                && depths.cqMod()
                                        <= SendWindow.BURST_BYTES
                                                / QueueOptions.MEDIUM_MESSAGE_BYTES));
    }

    /** The whole burst is stamped first, so that no post waits for the store buffer. */
    @Override
    public void post(long first, long end, boolean announceLast) {
        int at = newest;
        int untilSignal = cqMod;
        int untilAnnouncement =
                announce == 0 ? Integer.MAX_VALUE : announce - (int) (first % announce);
        for (long done = first + 1; done <= end; done++) {
            int slot = free[--freeCount];
            inFlight[newest] = slot;
            newest = next(newest);
            ring.prepare(slot, 1, done - 1);
            requests.id(slot, qp.requestId(done));
            requests.flags(slot, --untilSignal == 0 || done == end, ring.inline);
            untilSignal = untilSignal == 0 ? cqMod : untilSignal;
            if (announce > 0) {
                boolean announces = --untilAnnouncement == 0 || (done == end && announceLast);
                untilAnnouncement = untilAnnouncement == 0 ? announce : untilAnnouncement;
                requests.opcode(slot, announces ? Opcode.WRITE_WITH_IMMEDIATE : Opcode.WRITE);
                requests.immediate(slot, CreditChannel.announcement(done));
            }
        }
        for (long left = end - first; left > 0; left--, at = next(at)) {
            requests.post(inFlight[at], 1);
        }
    }

    @Override
    public boolean completed() {
        return true;
    }

    @Override
    public void freeOldest(int messages) {
        for (int left = messages; left > 0; left--) {
            free[freeCount++] = inFlight[oldest];
            oldest = next(oldest);
        }
    }

    @Override
    public int slotOf(int position) {
        return inFlight[position];
    }

    private int next(int position) {
        return position + 1 == inFlight.length ? 0 : position + 1;
    }
}
