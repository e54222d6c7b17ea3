package org.jperftest.measure;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jspecify.annotations.Nullable;

/** One lane's run against another jperftest end, or against the private pair of a warm-up. */
final class OwnRun {
    private final Workload work;
    private final Partner partner;
    private final Loop loop;
    private final Duration timeout;
    private final long quietNanos;
    private long @Nullable [] sent;

    /**
     * A side-channel message can overtake the data, so a sink waits until it has seen nothing for
     * {@code quiet} before it calls the rest lost.
     */
    OwnRun(Workload work, Partner partner, LongSupplier clock, Duration timeout, Duration quiet) {
        this.work = work;
        this.partner = partner;
        this.timeout = timeout;
        this.quietNanos = quiet.toNanos();
        loop = new Loop(work, partner, clock);
    }

    /** Returns what this end checked: one tally per queue pair, or none. */
    List<Tally> run(Quota quota) {
        Plan plan = work.lane.plan;
        Driver driver = work.driver;
        work.begin(quota);
        if (work.sink != null) {
            partner.announceReady();
        }
        List<Tally> tallies = List.of();
        if (driver != null) {
            BooleanSupplier finished = driver::isFinished;
            if (plan.peer().hasSink()) {
                partner.awaitReady();
            }
            if (!loop.until(finished, timeout.toNanos())) {
                throw new Stall(timeout);
            }
            tallies = driver.settle();
            partner.reportSent(work.sent());
        }
        if (work.sink != null) {
            sent = null;
            loop.until(this::hasHeardSent, Quota.ENDLESS);
            return catchUp(work.sink, requireNonNull(sent));
        }
        if (plan.peer().leads()) {
            partner.awaitSent();
        }
        return tallies;
    }

    private boolean hasHeardSent() {
        sent = partner.pollSent();
        return sent != null;
    }

    /** Takes what is left, and then looks once more, for a duplicate of the last message. */
    List<Tally> catchUp(Sink sink, long[] sent) {
        loop.until(() -> sink.hasReached(sent) && work.step() == 0, quietNanos);
        return sink.settle(sent);
    }
}
