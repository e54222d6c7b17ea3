package org.jperftest.measure;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jperftest.verbs.CompletionChannel;
import org.jspecify.annotations.Nullable;

/**
 * Steps a workload until a goal is reached, and decides how to wait when nothing moves. A warm-up
 * and a measurement differ here only in data, never in a class or a branch, because the JIT would
 * throw its code away at the first one that it had not seen.
 */
final class Loop {
    static final BooleanSupplier NEVER = () -> false;

    private static final int POLLS_PER_STEP = 256;

    /** After this long the peer may be waiting for this very core. */
    private static final long YIELD_AFTER_NANOS = 500_000;

    private static final int NAP_MILLIS = 5;

    private final Workload work;
    private final Crew crew;
    private final LongSupplier clock;
    private final @Nullable CompletionChannel events;
    private LongSupplier company = () -> Quota.ENDLESS;
    private long stepsAlone = Quota.ENDLESS;
    private long yieldAfterNanos = YIELD_AFTER_NANOS;
    private boolean armed;
    private boolean idle;
    private long idleSince;

    Loop(Workload work, Crew crew, LongSupplier clock) {
        this.work = work;
        this.crew = crew;
        this.clock = clock;
        events = work.lane.events;
    }

    /** How often a latency test polls before it comes back here. */
    static int pollsPerStep(Lane lane) {
        return lane.events == null ? POLLS_PER_STEP : 1;
    }

    /** Shares the thread: {@code company} takes a turn, and says how many steps it will sit out. */
    void shareWith(LongSupplier company) {
        this.company = company;
        stepsAlone = 0;
        yieldAfterNanos = 1_000; // So that this branch is taken too.
    }

    /** Forgets how long nothing has moved. */
    void restart() {
        idle = false;
    }

    /** Returns false once nothing has moved for {@code patienceNanos} of this call. */
    boolean until(BooleanSupplier goal, long patienceNanos) {
        long calledAt = clock.getAsLong();

        while (!goal.getAsBoolean()) {
            crew.check();
            if (crew.stopRequested()) {
                work.stop();
            }
            if (--stepsAlone < 0) {
                stepsAlone = company.getAsLong();
            }
            if (work.step() > 0) {
                idle = false;
            } else if (rest(calledAt) > patienceNanos) {
                return goal.getAsBoolean();
            }
        }
        return true;
    }

    /** Returns how long nothing has moved, counting from {@code from} at the earliest. */
    @SuppressWarnings("ThreadPriorityCheck") // Yields to a peer that shares this core.
    private long rest(long from) {
        long now = clock.getAsLong();
        boolean pausing = work.idle(now);
        if (pausing || !idle) {
            idleSince = now;
            idle = true;
        }
        if (events != null && !pausing) {
            sleep(events);
        } else if (now - idleSince > yieldAfterNanos) {
            Thread.yield();
        }
        return Math.min(now - idleSince, now - from);
    }

    private void sleep(CompletionChannel events) {
        if (armed) {
            armed = !events.await(NAP_MILLIS);
        } else {
            // What came before the arming raises no event, so one more step must look for it.
            work.lane.sendCompletions.arm();
            work.lane.receiveCompletions.arm();
            armed = true;
        }
    }
}
