package org.jperftest.measure;

import org.jperftest.pool.ReceivePool;
import org.jperftest.verbs.CompletionQueue;
import org.jspecify.annotations.Nullable;

/**
 * The empty messages of a validated write test. The writer announces how many messages it has
 * written, and the target returns how many it has checked. Both are the low bits of a running
 * count, so any later one makes up for one that was lost.
 */
final class Signals {
    /** Marks an announcement that came without a message of its own. */
    private static final int REMINDER = Integer.MIN_VALUE;

    private static final int MESSAGES_PER_STEP = 32;

    private final CompletionQueue completions;
    private final Rail[] rails;
    private final ReceivePool[] receives;
    private int next;
    private int polled;

    Signals(Lane lane) {
        completions = lane.receiveCompletions;
        rails = lane.rails.toArray(Rail[]::new);
        receives = new ReceivePool[rails.length];
        for (int i = 0; i < rails.length; i++) {
            receives[i] =
                    new ReceivePool(
                            lane.receiveRequests.get(i),
                            null,
                            lane.geometry.receiveQueueDepth(),
                            i,
                            1,
                            Quota.ENDLESS);
        }
    }

    static int announcement(long written) {
        return (int) written & ~REMINDER;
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
    int dispatch(@Nullable WriteSink target) {
        if (next == polled) {
            next = 0;
            polled = completions.poll();
        }
        int checked = 0;
        for (; next < polled && checked < MESSAGES_PER_STEP; next++) {
            completions.requireSuccess(next);
            long id = completions.id(next);
            int rail = ReceivePool.tag(id);
            int immediate = completions.immediate(next);
            boolean announces = completions.announcesWrite(next);
            receives[rail].release(id);
            if (!announces) {
                rails[rail].credited += Math.max(ahead(immediate, rails[rail].credited), 0);
            } else if (target != null) {
                checked += target.announced(rail, immediate);
            }
        }
        return checked;
    }
}
