package org.jperftest.engine;

import org.jperftest.pool.ReceivePool;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/**
 * The flow control of a validated write test, all in immediate data. The writer announces how many
 * messages it has written, and the target returns, as credit, how many it has checked. Both are the
 * low bits of a running count, so any later one makes up for one that was lost. On iWARP each is a
 * word in a send of its own.
 */
final class CreditChannel {
    /** Marks an announcement that came without a message of its own. */
    private static final int REMINDER = Integer.MIN_VALUE;

    /** Tells an announcement from a credit where both are sends. */
    private static final long ANNOUNCES = 1L << Integer.SIZE;

    private static final int MESSAGES_PER_STEP = 32;

    private final CompletionQueue completions;
    private final QueuePairContext[] qps;
    private final ReceivePool[] receives;
    private final int dataQps;
    private int next;
    private int polled;

    /** The end that is written to. */
    interface Target {
        /** Takes an announcement, and returns how many messages it brought. */
        int announced(int qp, int immediate);
    }

    CreditChannel(Worker worker) {
        completions = worker.receiveCompletions;
        qps = worker.allQps.toArray(QueuePairContext[]::new);
        dataQps = worker.qps.size();
        receives = new ReceivePool[qps.length];
        for (int i = 0; i < qps.length; i++) {
            receives[i] =
                    new ReceivePool(
                            i < dataQps
                                    ? worker.receiveRequests.get(i)
                                    : qps[i].queuePair.newReceiveRequests(
                                            worker.geometry.receiveQueueDepth()),
                            qps[i].creditMemory == null ? null : qps[i].creditMemory.receives(),
                            worker.geometry.receiveQueueDepth(),
                            i,
                            1,
                            RunLimit.ENDLESS);
        }
    }

    static int announcement(long written) {
        return (int) written & ~REMINDER;
    }

    static long announcementWord(long written) {
        return ANNOUNCES | announcement(written);
    }

    static int reminder(long written) {
        return (int) written | REMINDER;
    }

    static boolean isReminder(int immediate) {
        return (immediate & REMINDER) != 0;
    }

    /** How far a count's low 31 bits are ahead of {@code known}; negative if behind. */
    static int ahead(int immediate, long known) {
        return ((immediate - (int) known) << 1) >> 1;
    }

    /** Books credits and passes announcements on. Returns how many messages the target checked. */
    int dispatch(@Nullable Target target) {
        if (next == polled) {
            next = 0;
            polled = completions.poll();
        }
        int checked = 0;
        for (; next < polled && checked < MESSAGES_PER_STEP; next++) {
            completions.requireSuccess(next);
            long id = completions.id(next);
            int qp = ReceivePool.tag(id);
            CreditMemory memory = qps[qp].creditMemory;
            long word = memory == null ? 0 : memory.received(ReceivePool.slot(id));
            int immediate = memory == null ? completions.immediate(next) : (int) word;
            boolean announces =
                    memory == null ? completions.announcesWrite(next) : (word & ANNOUNCES) != 0;
            receives[qp].release(id);
            if (!announces) {
                QueuePairContext served = qps[qp < dataQps ? qp : qp - dataQps];
                served.credited += Math.max(ahead(immediate, served.credited), 0);
            } else if (target != null) {
                checked += target.announced(qp, immediate);
            }
        }
        return checked;
    }
}
