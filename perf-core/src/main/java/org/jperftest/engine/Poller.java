package org.jperftest.engine;

import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The polling loop: gives each of a thread's loops a turn, again and again. */
final class Poller {
    /** Few enough that a shared thread takes on a new loop within a millisecond or so. */
    static final int TURNS = 4096;

    private Poller() {}

    /** Polls for one loop on the calling thread, until it has ended. */
    static void finish(Loop loop) {
        Loop[] running = {loop};
        while (running.length > 0) {
            running = poll(running, Integer.MAX_VALUE);
        }
    }

    /**
     * Polls until a stage is over or each loop has had so many turns. Returns the loops that go on.
     */
    static Loop[] poll(Loop[] loops, int turns) {
        Loop due = spin(loops, turns);
        if (due == null || due.advance()) {
            return loops;
        }
        var others = new ArrayList<>(Arrays.asList(loops));
        others.remove(due);
        return others.toArray(new Loop[0]);
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yields to a peer that shares this core.
    private static @Nullable Loop spin(Loop[] loops, int turns) {
        for (int left = turns; left > 0; left--) {
            boolean idle = true;
            boolean busy = false;
            boolean slack = true;
            for (Loop loop : loops) {
                Loop.Turn turn = loop.turn();
                if (turn == Loop.Turn.STAGE_OVER) {
                    return loop;
                }
                idle &= turn == Loop.Turn.IDLE;
                busy |= turn == Loop.Turn.BUSY;
                slack &= turn == Loop.Turn.SLACK;
            }
            if (slack) {
                long slept = loops[0].nap();
                for (Loop loop : loops) {
                    loop.work.usage.slept(slept);
                }
                left -= TURNS / 8;
            } else if (idle) {
                Thread.yield();
                left -= TURNS / 8; // A yield can last as long as thousands of turns.
            } else if (!busy) {
                loops[0].backOff();
                left -= TURNS / 128;
            }
        }
        return null;
    }
}
