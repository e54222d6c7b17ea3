package org.jperftest.measure;

import java.util.List;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many messages one queue pair may post: by its depth, its credit and the run's end.
 */
final class Flow {
    private final Source source;
    private final Rail rail;
    private final Outlet outlet;
    private final int depth;
    private final int postList;

    /** The peer's slots, or no limit if writes need no credit. */
    private final long ringSlots;

    private final @Nullable Payload fetched;
    private long first;
    private long posted;
    private long completed;
    private long limit;
    private int completedSlot;
    private boolean starved;
    private long stalls;
    private long bouncedBefore;

    Flow(Plan plan, Source source, Outlet outlet, Cut cut) {
        this.source = source;
        this.outlet = outlet;
        rail = source.rail();
        depth = cut.depths().txDepth();
        postList = cut.depths().postList();
        ringSlots = plan.usesCredits() ? cut.peerSlots() : Quota.ENDLESS;
        fetched = plan.kind().fetches() ? source.payload() : null;
        posted = rail.sent;
        completed = posted;
    }

    void begin(long messages) {
        first = posted;
        limit = posted + messages;
        // The peer has settled the last run, so all of it is checked.
        rail.credited = posted;
        starved = false;
        stalls = 0;
        bouncedBefore = outlet.bouncedBytes();
    }

    /** Posts as much as may go now, up to {@code allowed} messages of this run in all. */
    int post(long allowed) {
        long creditEnd = rail.credited + ringSlots;
        long end =
                Math.min(Math.min(completed + depth, creditEnd), Math.min(first + allowed, limit));
        if (end < limit && postList > 1) {
            end -= (end - posted) % postList;
        }
        int count = (int) (end - posted);
        if (count <= 0) {
            return 0;
        }
        // The target returns credit only for what it has been told of.
        starved = end < limit && creditEnd - end < postList;
        stalls += starved ? 1 : 0;
        outlet.post(posted, end, starved || end == limit);
        posted = end;
        return count;
    }

    /** Takes a completion, and returns how many more messages are done. */
    int complete(long sequence) {
        if (!outlet.completed()) {
            return 0;
        }
        int count = (int) (sequence - completed);
        if (fetched != null) {
            for (long next = completed; next < sequence; next++) {
                fetched.completed(completedSlot, next);
                completedSlot = completedSlot + 1 == depth ? 0 : completedSlot + 1;
            }
        }
        completed = sequence;
        return count;
    }

    /** Ends the run soon. A write test posts one more, so that the last is announced. */
    void wrapUp() {
        limit = Math.min(limit, posted + (ringSlots == Quota.ENDLESS ? 0 : 1));
    }

    /** Repeats the last announcement while no credit comes, in case that or its answer was lost. */
    void remind() {
        if (starved && rail.credited + ringSlots - posted < postList) {
            rail.postControl(Opcode.WRITE_WITH_IMMEDIATE, Signals.reminder(posted));
        }
    }

    boolean isFinished() {
        return completed == limit;
    }

    boolean isDrained() {
        return completed == posted;
    }

    /** Whether the message before this number has completed. */
    boolean hasCompleted(long sequence) {
        return completed >= sequence;
    }

    long posted() {
        return posted;
    }

    List<Tally> settle() {
        return source.settle(posted);
    }

    /** How often it used up its credit in this run. */
    long stalls() {
        return stalls;
    }

    long bouncedBytes() {
        return outlet.bouncedBytes() - bouncedBefore;
    }
}
