package org.jperftest.measure;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import org.jperftest.connect.Failure;
import org.jperftest.connect.StockChannel;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.plan.TestKind;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/** One lane's run against stock perftest, which says nothing until its own run is over. */
final class StockRun {
    private static final Duration SLICE = Duration.ofMillis(200);
    private static final Duration QUIET = Duration.ofSeconds(1);

    private final Workload work;
    private final Plan plan;
    private final StockChannel channel;
    private final Crew crew;
    private final LongSupplier clock;
    private final Quota quota;

    StockRun(Workload work, StockChannel channel, Crew crew, LongSupplier clock, Quota quota) {
        this.work = work;
        this.plan = work.lane.plan;
        this.channel = channel;
        this.crew = crew;
        this.clock = clock;
        this.quota = quota;
    }

    /** Returns a tally per queue pair of a counted run's arrivals, or none. */
    List<Tally> run() {
        work.begin(quota);
        long start = clock.getAsLong();
        try {
            drive();
        } catch (VerbsException | Failure e) {
            // Stock's write-lat tears down by its own clock, with no last handshake.
            boolean ended =
                    plan.kind() == TestKind.WRITE_LAT
                            && quota.isTimed()
                            && clock.getAsLong() - start > quota.nanos() - QUIET.toNanos();
            if (!ended) {
                throw e;
            }
        }
        if (work.driver != null) {
            work.driver.settle();
        }
        if (work.sink == null || quota.isTimed() || crew.stopRequested()) {
            return List.of();
        }
        long[] expected = new long[work.lane.rails.size()];
        Arrays.setAll(expected, i -> work.lane.rails.get(i).received + quota.messages());
        return work.sink.settle(expected);
    }

    private void drive() {
        var loop = new Loop(work, crew, clock);
        Duration timeout = plan.get(Flags.TIMEOUT);
        Duration silence = Duration.ZERO;
        long moved = 0;
        while (!loop.until(() -> hasPosted() && hasReceived(), SLICE.toNanos())) {
            silence = work.moved() == moved ? silence.plus(SLICE) : SLICE;
            moved = work.moved();
            boolean peerIsDone = channel.hasSpoken();
            channel.check();
            if (!hasPosted()) {
                if (silence.compareTo(timeout) > 0) {
                    throw new Stall(timeout);
                }
            } else if (silence.compareTo(QUIET) > 0
                    && (peerIsDone || lossIsFinal(moved, silence, timeout))) {
                requireLossPossible();
                return;
            }
        }
    }

    /** Without retransmission a stream that has stopped will not start again. */
    private boolean lossIsFinal(long moved, Duration silence, Duration timeout) {
        return plan.transport() != Transport.RC && (moved > 0 || silence.compareTo(timeout) > 0);
    }

    private void requireLossPossible() {
        if (work.moved() == 0 || (plan.transport() == Transport.RC && !quota.isTimed())) {
            throw Failure.broken(
                    "The stock peer has finished, and only "
                            + work.moved()
                            + " of its messages arrived.",
                    "give both ends the same -n, -q and -D, and GIDs that can reach each other"
                            + " (-x).");
        }
    }

    private boolean hasPosted() {
        return work.driver == null || work.driver.isFinished();
    }

    private boolean hasReceived() {
        Meter arrivals = work.arrivals();
        return arrivals == null
                || arrivals.isClosed()
                || crew.stopRequested()
                || arrivals.count() / work.lane.rails.size() >= quota.messages();
    }
}
