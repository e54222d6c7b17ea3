package org.jperftest.engine;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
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

    /** Few enough that a shared thread takes on a new loop within a millisecond or so. */
    static final int TURNS = 4096;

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
    private enum Turn {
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

    final Waits waits;
    final IdleTime idle = new IdleTime();
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final RunPeer peer;

    /** Shared by the loops of one run, which start together and which one failure ends. */
    private final AtomicInteger notBegun;

    private final AtomicReference<@Nullable RuntimeException> failure;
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

    private Loop(
            Workload work,
            RunPeer peer,
            Waits waits,
            AtomicInteger notBegun,
            AtomicReference<@Nullable RuntimeException> failure) {
        this.work = work;
        this.peer = peer;
        this.waits = waits;
        this.notBegun = notBegun;
        this.failure = failure;
        clock = work.clock;
        events = work.worker.events;
        backOffNanos = Math.min(waits.backOff(), work.ringSlots() * NANOS_PER_SLOT);
        slack =
                new RingSlack(
                        work.mayNap() ? work.ringSlots() : 0,
                        waits.nap(),
                        clock.getAsLong(),
                        work.taken());
        work.receiveDelay.cancelWhen(this::isEnding);
    }

    /** The loops of one run. */
    static List<Loop> together(List<Workload> workloads, RunPeer peer, Waits waits) {
        var notBegun = new AtomicInteger(workloads.size());
        var failure = new AtomicReference<@Nullable RuntimeException>();
        return workloads.stream()
                .map(work -> new Loop(work, peer, waits, notBegun, failure))
                .toList();
    }

    /**
     * Polls on the calling thread until the run has ended, pinned to the processor if one is given.
     */
    void finishOn(List<Integer> cpu) {
        try (var _ = Affinity.confine(cpu)) {
            for (Loop[] running = {this}; running.length > 0; ) {
                running = poll(running, Integer.MAX_VALUE);
            }
        } catch (Failure e) {
            fail(e);
            ended.complete(null);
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
                Turn turn = loop.turn();
                if (turn == Turn.STAGE_OVER) {
                    return loop;
                }
                idle &= turn == Turn.IDLE;
                busy |= turn == Turn.BUSY;
                slack &= turn == Turn.SLACK;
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

    /** How often a latency test polls before it comes back here. */
    static int pollsPerStep(Worker worker) {
        return worker.events == null ? POLLS_PER_STEP : 1;
    }

    /** Names what the polling thread does first. */
    void startWith(Runnable first) {
        next = first;
    }

    /** Readies the workload, and says that one more loop of the run has its thread. */
    void begin(RunLimit limit) {
        work.begin(limit);
        notBegun.decrementAndGet();
    }

    boolean haveAllBegun() {
        return notBegun.get() == 0;
    }

    boolean stopRequested() {
        return peer.stopRequested();
    }

    /** Throws what has ended any loop of the run. */
    void throwFailure() {
        RuntimeException known = failure.get();
        if (known != null) {
            throw known;
        }
    }

    private boolean isEnding() {
        try {
            throwFailure();
            peer.check();
            return peer.stopRequested();
        } catch (RuntimeException e) {
            return true; // The next turn throws it again.
        }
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

    /** Goes on with a stage that has timed out, and gives it so much more idle time. */
    void extendStage(long nanos, Runnable next) {
        patienceNanos = idle.nanos() + nanos;
        this.next = next;
    }

    private Turn turn() {
        try {
            if (goal.getAsBoolean()) {
                return Turn.STAGE_OVER;
            }
            throwFailure();
            peer.check();
            if (peer.stopRequested()) {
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
    private void backOff() {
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
    private long nap() {
        long start = System.nanoTime();
        LockSupport.parkNanos(waits.nap() - Waits.TIMER_SLACK_NANOS + 1);
        return System.nanoTime() - start;
    }

    /** Starts the next stage. Returns false if there is none. */
    private boolean advance() {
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
        failure.compareAndSet(
                null, thrown instanceof RuntimeException known ? known : Failure.of(thrown));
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
