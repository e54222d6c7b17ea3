package org.jperftest.measure;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jperftest.verbs.CompletionChannel;
import org.jspecify.annotations.Nullable;

/** Steps a workload until a goal is reached, and decides how to wait when nothing moves. */
final class Loop {
    private static final int POLLS_PER_STEP = 256;
    private static final int EMPTY_STEPS_PER_CLOCK_READ = 64;

    /** After this long the peer may be waiting for this very core. */
    private static final long YIELD_AFTER_NANOS = 500_000;

    private static final int NAP_MILLIS = 5;

    private final Workload work;
    private final Watch watch;
    private final LongSupplier clock;
    private final @Nullable CompletionChannel events;
    private boolean armed;

    Loop(Workload work, Watch watch, LongSupplier clock) {
        this.work = work;
        this.watch = watch;
        this.clock = clock;
        events = work.lane.events;
    }

    /** How often a latency test polls before it comes back here. */
    static int pollsPerStep(Lane lane) {
        return lane.events == null ? POLLS_PER_STEP : 1;
    }

    /** Returns false if nothing moved for {@code patienceNanos} before the goal was reached. */
    boolean until(BooleanSupplier goal, long patienceNanos) {
        int emptySteps = 0;
        long idleSince = 0;
        boolean idle = false;
        while (!goal.getAsBoolean()) {
            watch.check();
            if (watch.stopRequested()) {
                work.stop();
            }
            if (work.step() > 0) {
                emptySteps = 0;
                idle = false;
            } else if (events != null || ++emptySteps == EMPTY_STEPS_PER_CLOCK_READ) {
                emptySteps = 0;
                long now = clock.getAsLong();
                boolean pausing = work.idle(now);
                if (pausing || !idle) {
                    idleSince = now;
                    idle = true;
                }
                if (now - idleSince > patienceNanos) {
                    return goal.getAsBoolean();
                }
                if (!pausing) {
                    rest(now - idleSince);
                }
            }
        }
        return true;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yields to a peer that shares this core.
    private void rest(long idleNanos) {
        if (events == null) {
            if (idleNanos > YIELD_AFTER_NANOS) {
                Thread.yield();
            }
        } else if (armed) {
            armed = !events.await(NAP_MILLIS);
        } else {
            // What came before the arming raises no event, so one more step must look for it.
            work.lane.sendCompletions.arm();
            work.lane.receiveCompletions.arm();
            armed = true;
        }
    }
}
