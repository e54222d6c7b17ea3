package org.jperftest.measure;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;

/** One lane's run against another jperftest end, or against the private pair of a warm-up. */
final class OwnRun implements LaneRun {
    /** The sender's count follows its last message, so a sink looks for it only in a lull. */
    private static final long LULL_NANOS = 20_000;

    private final Workload work;
    private final Partner partner;
    private final Loop loop;
    private final Duration timeout;
    private final long quietNanos;
    private final boolean announcesReady;
    private final boolean awaitsReady;
    private final boolean partnerDrives;

    /**
     * A side-channel message can overtake the data, so a sink waits until it has seen nothing for
     * {@code quiet} before it calls the rest lost.
     */
    OwnRun(Workload work, Loop loop, Partner partner, Duration timeout, Duration quiet) {
        this.work = work;
        this.partner = partner;
        this.timeout = timeout;
        this.quietNanos = quiet.toNanos();
        this.loop = loop;
        Plan plan = work.lane.plan;
        announcesReady = plan.hasSink() || plan.get(Flags.BIDIRECTIONAL);
        awaitsReady = plan.peer().hasSink() || plan.get(Flags.BIDIRECTIONAL);
        partnerDrives = plan.peer().leads();
    }

    @Override
    public List<Tally> run(Quota quota) {
        Driver driver = work.driver;
        work.begin(quota);
        loop.restart();
        if (announcesReady) {
            partner.announceReady();
        }
        List<Tally> tallies = List.of();
        if (driver != null) {
            BooleanSupplier finished = driver::isFinished;
            if (awaitsReady) {
                partner.awaitReady();
            }
            if (!loop.until(finished, timeout.toNanos())) {
                throw new Stall(timeout);
            }
            tallies = driver.settle();
            partner.reportSent(work.sent());
        }
        if (work.sink != null) {
            long[] sent;
            do {
                loop.until(Loop.NEVER, LULL_NANOS);
            } while ((sent = partner.pollSent()) == null);
            return catchUp(work.sink, sent);
        }
        if (partnerDrives) {
            partner.awaitSent();
        }
        return tallies;
    }

    /** Takes what is left, and then looks once more, for a duplicate of the last message. */
    List<Tally> catchUp(Sink sink, long[] sent) {
        loop.until(() -> sink.hasReached(sent) && work.step() == 0, quietNanos);
        return sink.settle(sent);
    }
}
