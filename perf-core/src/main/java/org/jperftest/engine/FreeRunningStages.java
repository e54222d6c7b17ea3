package org.jperftest.engine;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.jperftest.channel.StockChannel;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Transport;

/** One worker's run against stock perftest, which says nothing until its own run is over. */
final class FreeRunningStages {
    private static final long SLICE_NANOS = 200_000_000;
    private static final long QUIET_NANOS = 1_000_000_000;

    private final Loop loop;
    private final Workload work;
    private final Plan plan;
    private final StockChannel channel;
    private final RunLimit quota;

    private FreeRunningStages(Loop loop, StockChannel channel, RunLimit quota) {
        this.loop = loop;
        this.channel = channel;
        this.quota = quota;
        work = loop.work;
        plan = work.worker.plan;
    }

    /** Readies the loop for a run. */
    static Loop on(Loop loop, StockChannel channel, RunLimit quota) {
        return loop.startingWith(new FreeRunningStages(loop, channel, quota)::begin);
    }

    /** Stock's write-lat tears down by its own clock, with no last handshake. */
    static boolean mayHaveEnded(Plan plan, RunLimit quota, long elapsedNanos) {
        return plan.kind() == TestKind.WRITE_LAT
                && quota.isTimed()
                && elapsedNanos > quota.nanos() - QUIET_NANOS;
    }

    private void begin() {
        work.begin(quota);
        loop.workers.arrive();
        loop.pauseUntil(loop.workers::haveAllArrived, RunLimit.ENDLESS, this::run);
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
            settle();
        } else {
            loop.resume(SLICE_NANOS, this::afterSlice);
        }
    }

    /** Whether no more will come, although some is missing. */
    private boolean hasEndedShort() {
        long silence = loop.idle.nanos();
        boolean timedOut = silence > loop.waits.timeout();
        boolean peerIsDone = channel.hasSpoken();
        channel.check();
        if (!hasPosted()) {
            if (timedOut) {
                throw new Stall(Duration.ofNanos(loop.waits.timeout()));
            }
            return false;
        }
        // Without retransmission a stream that has stopped will not start again.
        boolean lossIsFinal = plan.transport() != Transport.RC && (work.moved() > 0 || timedOut);
        if (silence <= QUIET_NANOS || !(peerIsDone || lossIsFinal)) {
            return false;
        }
        if (work.moved() == 0 || (plan.transport() == Transport.RC && !quota.isTimed())) {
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

    private void settle() {
        work.usage.stop();
        if (work.sender != null) {
            work.sender.settle();
        }
        if (work.receiver != null && !quota.isTimed() && !loop.workers.stopRequested()) {
            long[] expected = new long[work.worker.qps.size()];
            Arrays.setAll(expected, i -> work.worker.qps.get(i).received + quota.messages());
            work.checked(work.receiver.settle(expected));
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
                || loop.workers.stopRequested()
                || arrivals.count() / work.worker.qps.size() >= quota.messages();
    }
}
