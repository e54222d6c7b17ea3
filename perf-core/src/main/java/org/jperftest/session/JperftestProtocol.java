package org.jperftest.session;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jperftest.channel.Longs;
import org.jperftest.channel.SideChannel;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Jvm;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * The runs between two jperftest ends. The client orders each one and the server follows; after
 * each they trade reports, and so come to the same row and verdict.
 */
final class JperftestProtocol implements Runnable, Resource {
    private static final long LONGEST_LAP_NANOS = 1_000_000_000;

    private static final int ORDER_NUMBERS = 5;

    private final ConnectedEnd end;
    private final Plan plan;
    private final SideChannel channel;

    private final boolean laps;
    private final RowCounts counts;
    private volatile @Nullable SizeRun trial;

    /** Set from a change of size until the first run after it. */
    private @Nullable RunLimit lap;

    private @Nullable Reports measured;

    /** The run under way or last begun. */
    private RunLimit quota = RunLimit.count(0, false);

    /** Whether either port has counters, and the ends trade them for each row. */
    private boolean tradesCounters;

    /** Whether either end's limits or intervals look at the margins of -D. */
    private boolean judgesMargins;

    /** Held while a run's counts move into the findings, when they would be counted twice. */
    private final Object handOver = new Object();

    /** How many reports have been traded. */
    private final AtomicLong runs = new AtomicLong();

    /** This end's report of the run under way, from the run's end until the peer's has come. */
    private volatile @Nullable EndReport untraded;

    /** What the client has both ends do. */
    private enum Step {
        SIZE,
        RUN,
        END_ROW,
        END
    }

    @SuppressWarnings("ArrayRecordComponent") // Up to ten million samples, never compared.
    private record Reports(EndReport mine, EndReport theirs, long[] samples) {}

    /** With {@code laps}, every pool gets unmeasured laps before each size is measured. */
    JperftestProtocol(ConnectedEnd end, SideChannel channel, boolean laps) {
        this.end = end;
        this.plan = end.plan();
        this.channel = channel;

        this.laps = laps;
        counts = new RowCounts(plan, end.findings());
        channel.publish(() -> myCounts().encode());
        end.progress()
                .countWith(
                        channel::refreshPeerCounts,
                        () -> {
                            synchronized (handOver) {
                                return end.findings()
                                        .total()
                                        .plus(myCounts().checked())
                                        .plus(peerCounts().checked());
                            }
                        });
    }

    /** Orders or follows the whole plan. */
    @Override
    public void run() {
        if (!plan.client()) {
            follow();
            return;
        }
        for (int size : end.sizes()) {
            if (channel.stopRequested()) {
                break;
            }
            if (trial == null || trial.messageBytes() != size) {
                orderSize(size);
            }
            do {
                row(end.quotas(judgesMargins));
            } while (plan.get(Flags.INFINITE)
                    && !channel.stopRequested()
                    && !end.findings().isDamaged());
        }
    }

    /**
     * As the client, readies both ends for the largest size, so that its first run can start at
     * once.
     */
    void prepareLastSize() {
        orderSize(end.sizes().getLast());
        if (laps) {
            orderRun(RunLimit.count(0, false)); // The laps go before a size's first run.
        }
    }

    /** As the client, has both ends do the runs of one row. */
    void row(List<RunLimit> quotas) {
        for (RunLimit each : quotas) {
            if (!channel.stopRequested()) {
                orderRun(each);
            }
        }
        order(Step.END_ROW);
    }

    /** As the client, releases the server. */
    void end() {
        order(Step.END);
    }

    private void orderSize(int size) {
        order(Step.SIZE, size);
    }

    @SuppressWarnings("EnumOrdinal") // The greeting's revision covers this order.
    private void orderRun(RunLimit run) {
        order(Step.RUN, run.messages(), run.nanos(), run.leastMessages(), run.use().ordinal());
    }

    @SuppressWarnings("EnumOrdinal") // Likewise.
    private void order(Step step, long... arguments) {
        long[] order = new long[ORDER_NUMBERS];
        order[0] = step.ordinal();
        System.arraycopy(arguments, 0, order, 1, arguments.length);
        channel.send(0, Longs.encode(order));
        perform(order);
    }

    private void follow() {
        Step step;
        do {
            step = perform(Longs.decode(channel.receiveStep(), ORDER_NUMBERS, 0, RunLimit.ENDLESS));
        } while (step != Step.END);
    }

    @SuppressWarnings("EnumOrdinal") // Likewise.
    private Step perform(long[] order) {
        if (order[0] >= Step.values().length || order[4] >= RunLimit.Use.values().length) {
            throw Failure.garbled("an order that this release does not know");
        }
        Step step = Step.values()[(int) order[0]];
        switch (step) {
            case SIZE -> changeSize(order[1]);
            case RUN ->
                    runBoth(
                            new RunLimit(
                                    order[1],
                                    order[2],
                                    order[3],
                                    true,
                                    RunLimit.Use.values()[(int) order[4]]));
            case END_ROW -> endRow();
            case END -> {}
        }
        return step;
    }

    private void changeSize(long size) {
        end.progress().enter(Problem.Phase.POOLS);
        if (size > Integer.MAX_VALUE || !end.sizes().contains((int) size)) {
            throw Failure.garbled("a message size that is not in the test");
        }
        if (trial == null) {
            tradesCounters = eitherWishes(end.counters().exist());
            judgesMargins = eitherWishes(plan.judgesMargins());
            end.endpoint().tradePayloads(channel);
        }
        var change = new SizeChange(end, channel);
        if (trial != null) {
            change.useUpReceives(trial);
            close();
        }
        SizeChange.Prepared prepared = change.prepare((int) size);
        lap = laps ? RunLimit.unmeasured(prepared.lapMessages(), LONGEST_LAP_NANOS) : null;
        trial = prepared.trial();
    }

    private void runBoth(RunLimit next) {
        SizeRun current = trial;
        if (current == null) {
            throw Failure.garbled("an order to run before any message size");
        }
        channel.exchange(new byte[0]);
        quota = next;
        EndReport mine;
        try {
            if (lap != null) {
                runLap(current, lap);
                lap = null;
            }
            mine =
                    end.watch(
                            current,
                            quota,
                            () -> {
                                if (tradesCounters) {
                                    // Both ends have read their counters.
                                    channel.exchange(new byte[0]);
                                }
                                return current.run(quota, channel);
                            });
        } catch (RuntimeException e) {
            untraded = current.breakOff(peerCounts().completedSends());
            throw e;
        }
        untraded = mine;
        EndReport theirs = ControlMessages.exchange(channel, mine, EndReport.class);
        synchronized (handOver) {
            counts.add(mine, theirs, current.messageBytes(), quota.use());
            current.reported();
            untraded = null;
            runs.incrementAndGet();
        }
        if (quota.use() != RunLimit.Use.NONE) {
            end.findings()
                    .addRun(
                            new RowCalculator(plan, current.messageBytes())
                                    .of(mine, theirs, Validation.OFF));
        }
        if (quota.measured()) {
            measured = new Reports(mine, theirs, current.rawSamples());
        }
    }

    /** Uses each slot once, so that the measurement meets no page for the first time. */
    private void runLap(SizeRun current, RunLimit each) {
        end.progress().enter(plan, current, each);
        current.lap(each, channel);
        // The set-up has given the JIT work. Among other tests it is seldom still.
        if (!Thread.currentThread().isVirtual() && !plan.isPassive()) {
            Jvm.awaitCompilers();
        }
    }

    private boolean eitherWishes(boolean mine) {
        return Longs.decode(channel.exchange(Longs.encode(mine ? 1 : 0)), 1, 0, 1)[0] == 1 || mine;
    }

    private void endRow() {
        end.progress().enter(Problem.Phase.REPORT);
        Map<String, Long> counters = end.endRow();
        Map<String, Long> peerCounters =
                tradesCounters
                        ? ControlMessages.exchange(
                                        channel,
                                        new ControlMessages.Counters(counters),
                                        ControlMessages.Counters.class)
                                .changes()
                        : null;
        if (measured != null && trial != null) {
            boolean stopped = measured.mine().stopped() || measured.theirs().stopped();
            if (!stopped) {
                counts.requireArrivals();
            }
            // A script would take the fragment of a period for a result.
            if (!stopped || !plan.get(Flags.INFINITE)) {
                end.findings()
                        .add(
                                new RowCalculator(plan, trial.messageBytes())
                                        .of(measured.mine(), measured.theirs(), counts.validation())
                                        .withCounters(counters, peerCounters),
                                measured.samples());
            }
        }
        measured = null;
        counts.clear();
    }

    /**
     * Counts what both ends had checked of a run that broke off. With damage the size gets its row,
     * as far as it got.
     */
    void settleBrokenRun() {
        SizeRun current = trial;
        EndReport mine = untraded;
        if (current == null) {
            return;
        }
        if (mine != null) {
            synchronized (handOver) {
                counts.addBroken(
                        mine,
                        peerCounts().checked(),
                        current.messageBytes(),
                        lap == null ? quota.use() : RunLimit.Use.NONE);
                current.reported();
                untraded = null;
                runs.incrementAndGet();
            }
        }
        if (counts.isDamaged() && !plan.get(Flags.INFINITE)) {
            var calculator = new RowCalculator(plan, current.messageBytes());
            Progress.Run run = end.progress().run();
            if (measured != null) {
                end.findings()
                        .add(
                                calculator.of(
                                        measured.mine(), measured.theirs(), counts.validation()),
                                measured.samples());
            } else if (mine != null && run != null) {
                end.findings()
                        .add(
                                calculator.brokenOff(mine, run, counts.validation()),
                                current.rawSamples());
            }
        }
    }

    /** Any thread may ask. */
    private LiveCounts myCounts() {
        long run = runs.get();
        SizeRun current = trial;
        EndReport report = untraded;
        if (current == null) {
            return new LiveCounts(run, Tally.EMPTY, 0);
        }
        Tally checked = report == null ? current.unreported() : current.unreported(report);
        return new LiveCounts(run, checked, current.completedSends());
    }

    private LiveCounts peerCounts() {
        return LiveCounts.decode(channel.peerCounts(), runs.get());
    }

    @Override
    public void close() {
        SizeRun last = trial;
        trial = null;
        if (last != null) {
            last.close();
        }
    }
}
