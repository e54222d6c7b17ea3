package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import org.jperftest.verbs.SendRequests;

/**
 * Announces writes with a short send after them, where there is no immediate data. iWARP delivers a
 * send only when the writes before it have been placed.
 */
final class AnnouncingPoster implements Poster {
    private final Poster writes;
    private final CreditMemory memory;
    private final SendRequests announcement;
    private final int interval;

    /** The poster of the writes must announce nothing itself. */
    AnnouncingPoster(Poster writes, QueuePairContext qp, int interval) {
        this.writes = writes;
        this.interval = interval;
        memory = requireNonNull(qp.creditMemory);
        announcement = qp.announcement;
    }

    @Override
    public void post(long first, long end, boolean announceLast) {
        for (long from = first; from < end; ) {
            long due = from - from % interval + interval;
            long to = Math.min(due, end);
            writes.post(from, to, false);
            if (to == due || announceLast) {
                memory.putAnnouncement(announcement, CreditChannel.announcementWord(to));
                announcement.post(0, 1);
            }
            from = to;
        }
    }

    @Override
    public boolean completed() {
        return writes.completed();
    }

    @Override
    public void freeOldest(int messages) {
        writes.freeOldest(messages);
    }

    @Override
    public long bouncedBytes() {
        return writes.bouncedBytes();
    }
}
