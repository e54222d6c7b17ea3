package org.jperftest.engine;

import java.lang.invoke.VarHandle;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jperftest.result.Failure;
import org.jperftest.verbs.CompletionChannel;
import org.jspecify.annotations.Nullable;

/**
 * One worker's part in a run, cut into turns that do not block, so that one thread can poll for
 * many peers. A run is a chain of stages. Each steps the workload until its goal is reached or
 * nothing has moved for too long, and then names the next.
 *
 * <p>In {@link #turn}, a warm-up and a measurement differ only in data. The JIT throws compiled
 * code away at the first class or branch that it has not seen, so all that is rare belongs between
 * stages.
 */
final class Loop {
    static final BooleanSupplier NEVER = () -> false;

    private static final int POLLS_PER_STEP = 256;
    private static final int PAUSES_PER_READING = 8;

    /** Leaves time to write the result within the five seconds that Ctrl-C allows. */
    private static final long WIND_DOWN_NANOS = 3_000_000_000L;

    /**
     * Pause after an empty poll, in ns per ring slot. No sender fills a slot faster, so the ring
     * cannot overflow meanwhile.
     */
    private static final long NANOS_PER_SLOT = 5;

    /** What a turn came to. */
    enum Turn {
        BUSY,
        /** Nothing had arrived, and the next poll is in no hurry. */
        EMPTY,
        /** Nothing had arrived, and the ring has room for all that can come during a nap. */
        SLACK,
        /** Nothing has moved for so long that the thread should yield. */
        IDLE,
        STAGE_OVER
    }

    final Workload work;
    final Workers workers;
    final Waits waits;
    final IdleTime idle = new IdleTime();
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final LongSupplier clock;
    private final @Nullable CompletionChannel events;
    private final long backOffNanos;
    private final RingSlack slack;
    private BooleanSupplier goal = Loop::atOnce;
    private long patienceNanos;
    private boolean paused;
    private @Nullable Runnable next;
    private boolean armed;
    private boolean stopping;
    private long stopAskedAt;

    Loop(Workload work, Workers workers, Waits waits, LongSupplier clock) {
        this.work = work;
        this.workers = workers;
        this.waits = waits;
        this.clock = clock;
        events = work.worker.events;
        backOffNanos = Math.min(waits.backOff(), work.ringSlots * NANOS_PER_SLOT);
        slack =
                new RingSlack(
                        work.mayNap ? work.ringSlots : 0,
                        waits.nap(),
                        clock.getAsLong(),
                        work.taken());
        work.receiveDelay.cancelWhen(workers::areEnding);
    }

    /** How often a latency test polls before it comes back here. */
    static int pollsPerStep(Worker worker) {
        return worker.events == null ? POLLS_PER_STEP : 1;
    }

    /** Names what the polling thread does first. */
    Loop startingWith(Runnable first) {
        next = first;
        return this;
    }

    /** Steps the workload until the goal is reached or nothing has moved for so long. */
    void stepUntil(BooleanSupplier goal, long patienceNanos, Runnable next) {
        this.goal = goal;
        this.patienceNanos = patienceNanos;
        this.next = next;
        paused = false;
        idle.reset();
    }

    /** The same without touching the queues. */
    void pauseUntil(BooleanSupplier goal, long patienceNanos, Runnable next) {
        stepUntil(goal, patienceNanos, next);
        paused = true;
    }

    /**
     * Goes on with a stage that ran out of patience, until nothing has moved for so much longer.
     */
    void resume(long nanos, Runnable next) {
        patienceNanos = idle.nanos() + nanos;
        this.next = next;
    }

    Turn turn() {
        try {
            if (goal.getAsBoolean()) {
                return Turn.STAGE_OVER;
            }
            workers.check();
            if (workers.stopRequested()) {
                windDown();
            }
            if (!paused && work.step() > 0) {
                VarHandle.releaseFence(); // Publishes the step's counts to other threads.
                idle.reset();
                return Turn.BUSY;
            }
            return rest();
        } catch (RuntimeException | Error e) {
            fail(e);
            return Turn.STAGE_OVER;
        }
    }

    /**
     * Lets messages gather after an empty poll. Each poll takes the completion queue's cache line
     * from whoever is filling it, and issue slots from the core's other hardware thread.
     */
    void backOff() {
        long start = System.nanoTime();
        do {
            for (int i = 0; i < PAUSES_PER_READING; i++) {
                Thread.onSpinWait();
            }
        } while (System.nanoTime() - start < backOffNanos);
    }

    /**
     * Gives up the core for as short a time as the kernel's timers allow. Returns how long that
     * was.
     */
    long nap() {
        long start = System.nanoTime();
        LockSupport.parkNanos(waits.nap() - Waits.TIMER_SLACK_NANOS + 1);
        return System.nanoTime() - start;
    }

    /** Starts the next stage. Returns false if there is none. */
    boolean advance() {
        Runnable stage = next;
        next = null;
        try {
            if (stage != null) {
                stage.run();
            }
        } catch (RuntimeException | Error e) {
            fail(e);
        }
        if (next == null) {
            goal = Loop::atOnce;
            ended.complete(null);
        }
        return next != null;
    }

    /** The goal before the first stage and after the last. */
    private static boolean atOnce() {
        return true;
    }

    private void fail(Throwable thrown) {
        workers.fail(thrown);
        next = null;
    }

    private void windDown() {
        work.stop();
        stopAskedAt = stopping ? stopAskedAt : System.nanoTime();
        stopping = true;
        if (System.nanoTime() - stopAskedAt > WIND_DOWN_NANOS) {
            throw Failure.interrupted();
        }
    }

    private Turn rest() {
        long now = clock.getAsLong();
        boolean pacing = !paused && work.idle(now);
        if (pacing) {
            idle.reset();
            return Turn.BUSY;
        }
        long idleNanos = idle.add(now);
        if (idleNanos > patienceNanos) {
            return Turn.STAGE_OVER;
        }
        if (events != null && !paused) {
            sleep(events);
            return Turn.BUSY;
        }
        if (!paused && slack.isAmple(now, work.taken())) {
            return Turn.SLACK;
        }
        if (paused || idleNanos > waits.yieldAfter()) {
            return Turn.IDLE;
        }
        return backOffNanos > 0 ? Turn.EMPTY : Turn.BUSY;
    }

    private void sleep(CompletionChannel events) {
        if (armed) {
            armed = !events.await((int) (waits.eventWait() / 1_000_000));
        } else {
            // What came before the arming raises no event, so one more step must look for it.
            work.worker.sendCompletions.arm();
            work.worker.receiveCompletions.arm();
            armed = true;
        }
    }
}
