package org.jperftest.engine;

import org.jperftest.result.Depths;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;

/**
 * Posts work requests that were filled in beforehand, changing as few of their fields as it can.
 */
final class RingPoster implements Poster {
    /**
     * Small messages are stamped a group ahead of their posts. A provider that copies a buffer, as
     * for inline data, would stall on stamps that have not yet left the store buffer.
     */
    private static final int GROUP_BYTES = 64 * 1024;

    private final QueuePairContext qp;
    private final SendRequests requests;
    private final RequestRing ring;
    private final boolean inline;
    private final int depth;
    private final int cqMod;
    private final int postList;
    private final int announce;
    private final int group;
    private int slot;

    RingPoster(RequestRing ring, Depths depths, int announce) {
        qp = ring.qp;
        requests = qp.requests;
        this.ring = ring;
        inline = ring.inline;
        depth = ring.slots.count();
        cqMod = depths.cqMod();
        postList = depths.postList();
        this.announce = announce;
        group =
                Math.max(1, Math.min(GROUP_BYTES / ring.slots.bytes(), depth) / postList)
                        * postList;
    }

    @Override
    public void post(long first, long end, boolean announceLast) {
        int count = (int) (end - first);
        int start = slot;
        mark(start, first, count, announceLast, true);
        int beforeWrap = Math.min(count, depth - start);
        postRun(start, beforeWrap, first);
        postRun(0, count - beforeWrap, first + beforeWrap);
        mark(start, first, count, announceLast, false);
        slot = wrap(start + count);
    }

    private void postRun(int from, int count, long sequence) {
        for (int at = from, end = from + count; at < end; at += group) {
            int groupEnd = Math.min(at + group, end);
            ring.prepare(at, groupEnd - at, sequence + at - from);
            postLists(at, groupEnd);
        }
    }

    private void postLists(int from, int end) {
        if (postList == 1) {
            requests.postEach(from, end - from);
            return;
        }
        for (int at = from; at < end; at += postList) {
            requests.post(at, Math.min(postList, end - at));
        }
    }

    /**
     * Sets IBV_SEND_SIGNALED and the immediate data on the work requests of this burst that need
     * them, or clears both after the post.
     */
    private void mark(int start, long first, int count, boolean announceLast, boolean set) {
        for (int nth = cqMod; nth < count + cqMod; nth += cqMod) {
            int done = Math.min(nth, count);
            int request = wrap(start + done - 1);
            requests.id(request, qp.requestId(first + done));
            requests.flags(request, set, inline);
        }
        if (announce > 0) {
            int last = announceLast ? count + announce - 1 : count;
            for (int nth = announce - (int) (first % announce); nth <= last; nth += announce) {
                int done = Math.min(nth, count);
                int request = wrap(start + done - 1);
                requests.opcode(request, set ? Opcode.WRITE_WITH_IMMEDIATE : Opcode.WRITE);
                requests.immediate(request, CreditChannel.announcement(first + done));
            }
        }
    }

    private int wrap(int position) {
        return position >= depth ? position - depth : position;
    }

    @Override
    public boolean completed() {
        return true;
    }
}
