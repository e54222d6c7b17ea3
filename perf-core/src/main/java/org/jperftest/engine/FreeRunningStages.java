package org.jperftest.engine;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;

/** One worker's run against stock perftest, which says nothing until its own run is over. */
final class FreeRunningStages {
    private static final long SLICE_NANOS = 200_000_000;
    private static final long QUIET_NANOS = 1_000_000_000;

    private final Loop loop;
    private final Workload work;
    private final Plan plan;
    private final BooleanSupplier peerHasFinished;
    private final RunLimit limit;

    private FreeRunningStages(Loop loop, BooleanSupplier peerHasFinished, RunLimit limit) {
        this.loop = loop;
        this.peerHasFinished = peerHasFinished;
        this.limit = limit;
        work = loop.work;
        plan = work.plan;
    }

    /** Readies the loop for a run. */
    static void start(Loop loop, BooleanSupplier peerHasFinished, RunLimit limit) {
        loop.startWith(new FreeRunningStages(loop, peerHasFinished, limit)::begin);
    }

    /** Stock's write-lat tears down by its own clock, with no last handshake. */
    static boolean mayHaveEnded(Plan plan, RunLimit limit, long elapsedNanos) {
        return plan.kind() == TestKind.WRITE_LAT
                && limit.isTimed()
                && elapsedNanos > limit.nanos() - QUIET_NANOS;
    }

    private void begin() {
        loop.begin(limit);
        loop.pauseUntil(loop::haveAllBegun, RunLimit.ENDLESS, this::run);
    }

    private void run() {
        BooleanSupplier goal =
                work.sender != null && work.arrivals() == null
                        ? work.sender.asGoal()
                        : this::isComplete;
        Runnable next = this::afterSlice;
        work.usage.start();
        loop.stepUntil(goal, SLICE_NANOS, next);
    }

    private void afterSlice() {
        if (isComplete() || hasEndedShort()) {
            endRun();
        } else {
            loop.extendStage(SLICE_NANOS, this::afterSlice);
        }
    }

    /** Whether no more will come, although some is missing. */
    private boolean hasEndedShort() {
        long silence = loop.idle.nanos();
        boolean timedOut = silence > loop.waits.timeout();
        boolean peerIsDone = peerHasFinished.getAsBoolean();
        if (!hasPosted()) {
            if (timedOut) {
                throw new Stall(Duration.ofNanos(loop.waits.timeout()));
            }
            return false;
        }
        // Without retransmission a stream that has stopped will not start again.
        boolean lossIsFinal = !plan.transport().isReliable() && (work.moved() > 0 || timedOut);
        if (silence <= QUIET_NANOS || !(peerIsDone || lossIsFinal)) {
            return false;
        }
        if (work.moved() == 0 || (plan.transport().isReliable() && !limit.isTimed())) {
            throw Failure.of(
                    Problem.Kind.PROTOCOL,
                    "The stock peer has finished, and only "
                            + work.moved()
                            + " of its messages arrived.",
                    "give both ends the same -n, -q and -D, and GIDs that can reach each other"
                            + " (-x).");
        }
        return true;
    }

    private void endRun() {
        work.usage.stop();
        if (work.sender != null) {
            work.sender.endRun();
        }
        if (work.receiver != null && !limit.isTimed() && !loop.stopRequested()) {
            long[] expected = new long[work.worker.qps.size()];
            Arrays.setAll(
                    expected, i -> work.worker.qps.get(i).counters.runStart() + limit.messages());
            work.receiver.endRun(expected);
        }
    }

    private boolean isComplete() {
        return hasPosted() && hasReceived();
    }

    private boolean hasPosted() {
        return work.sender == null || work.sender.isFinished();
    }

    private boolean hasReceived() {
        ThroughputMeter arrivals = work.arrivals();
        return arrivals == null
                || arrivals.isClosed()
                || loop.stopRequested()
                || arrivals.count() / work.worker.qps.size() >= limit.messages();
    }
}
