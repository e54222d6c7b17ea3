package org.jperftest.session;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jperftest.channel.Longs;
import org.jperftest.channel.SideChannel;
import org.jperftest.engine.Affinity;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.Geometry;
import org.jperftest.engine.IdleTime;
import org.jperftest.engine.Jvm;
import org.jperftest.engine.PollingThreads;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.RunLimit.Use;
import org.jperftest.engine.RunPeer;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Failure;
import org.jperftest.result.Measurement;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/**
 * The runs between two jperftest ends. The client orders each one and the server follows; after
 * each they trade reports, and so come to the same row and verdict.
 */
final class JperftestRuns extends Runs implements RunPeer.Mailbox {
    /** A link that needs longer for the pools is so slow that a new page costs it nothing. */
    private static final long LONGEST_LAP_NANOS = 250_000_000;

    private static final int ORDER_NUMBERS = 5;
    private static final int MOST_SLOTS = 16384;
    private static final int MOST_FLUSHES = 10;

    private final JperftestProtocol protocol;
    private final SideChannel channel;
    private final boolean laps;

    /** Whether either port has counters, and the ends trade them for each row. */
    private final boolean tradesCounters;

    /** Whether either end's limits or intervals look at the margins of -D. */
    private final boolean judgesMargins;

    private @Nullable PollingThreads shared;
    private volatile @Nullable SizeRun size;

    /** The run under way; null between runs. */
    private volatile @Nullable RunLimit running;

    /**
     * Each end's snapshots as of the last reports. A run's counts are the difference to the next.
     */
    private List<Tally> mine;

    private List<Tally> theirs;

    /** The measured run of the row under way, once it is over. */
    private @Nullable Measured measured;

    /** For the heartbeat's thread: both ends' messages when they last moved, and that moment. */
    private long moved;

    private long movedAt;

    /** What the client has both ends do. */
    private enum Step {
        SIZE,
        RUN,
        END_ROW,
        END
    }

    @SuppressWarnings("ArrayRecordComponent") // Up to ten million samples, never compared.
    private record Measured(EndReport mine, EndReport theirs, long[] samples) {}

    /** The change in a port's counters over a row; null if it has none. */
    record PortChanges(@Nullable Map<String, Long> changes) {
        PortChanges {
            changes = changes == null ? null : new TreeMap<>(Map.copyOf(changes));
        }
    }

    /** With {@code laps}, every pool gets an unmeasured lap before each size is measured. */
    JperftestRuns(Context context, JperftestProtocol protocol, SideChannel channel, boolean laps) {
        super(context, protocol);
        this.protocol = protocol;
        this.channel = channel;
        this.laps = laps;
        shared = context.shared();
        movedAt = context.clock().getAsLong();
        mine = context.endpoint().counts();
        theirs = mine;
        tradesCounters = orWithPeer(context.counters().exist());
        judgesMargins = orWithPeer(plan.run().judgesMargins());
        channel.publish(this::heartbeat);
    }

    private boolean orWithPeer(boolean own) {
        return Longs.decode(channel.exchange(Longs.encode(own ? 1 : 0)), 1, 0, 1)[0] == 1 || own;
    }

    @Override
    public void runAll() {
        if (!plan.client()) {
            Step step;
            do {
                step =
                        perform(
                                Longs.decode(
                                        channel.receiveStep(), ORDER_NUMBERS, 0, RunLimit.ENDLESS));
            } while (step != Step.END);
            return;
        }
        for (int bytes : context.sizes()) {
            if (channel.stopRequested()) {
                break;
            }
            if (size == null || size.messageBytes() != bytes) {
                order(Step.SIZE, bytes);
            }
            do {
                orderRow(limitsOfRow(judgesMargins));
            } while (plan.run().endless() && !channel.stopRequested() && !findings.isDamaged());
        }
    }

    @Override
    public void prepareLastSize() {
        order(Step.SIZE, context.sizes().getLast());
    }

    @Override
    public Measurement measure(long messages) {
        shared = null;
        try (var _ = Affinity.confine(context.cpus())) {
            orderRow(List.of(RunLimit.count(messages, Use.MEASURED)));
        } finally {
            shared = context.shared();
        }
        if (findings.isDamaged()) {
            throw Verdict.damage(findings.total());
        }
        return findings.lastRow();
    }

    @Override
    Protocol.Totals finish() {
        if (plan.client()) {
            order(Step.END);
        }
        return super.finish();
    }

    @SuppressWarnings("EnumOrdinal") // The greeting's revision covers this order.
    private void orderRow(List<RunLimit> runs) {
        for (RunLimit run : runs) {
            if (!channel.stopRequested()) {
                order(
                        Step.RUN,
                        run.messages(),
                        run.nanos(),
                        run.leastMessages(),
                        run.use().ordinal());
            }
        }
        order(Step.END_ROW);
    }

    @SuppressWarnings("EnumOrdinal") // Likewise.
    private void order(Step step, long... arguments) {
        long[] order = new long[ORDER_NUMBERS];
        order[0] = step.ordinal();
        System.arraycopy(arguments, 0, order, 1, arguments.length);
        channel.send(0, Longs.encode(order));
        perform(order);
    }

    @SuppressWarnings("EnumOrdinal") // Likewise.
    private Step perform(long[] order) {
        if (order[0] >= Step.values().length || order[4] >= Use.values().length) {
            throw Failure.garbled("an order that this release does not know");
        }
        Step step = Step.values()[(int) order[0]];
        switch (step) {
            case SIZE -> changeSize(order[1]);
            case RUN ->
                    run(
                            new RunLimit(
                                    order[1],
                                    order[2],
                                    order[3],
                                    true,
                                    Use.values()[(int) order[4]]));
            case END_ROW -> finishRow();
            case END -> {}
        }
        return step;
    }

    /** Trades the depths that the pools allow at this size, and lays them out for it. */
    private void changeSize(long bytes) {
        progress.enter(Problem.Phase.POOLS);
        if (bytes > Integer.MAX_VALUE || !context.sizes().contains((int) bytes)) {
            throw Failure.garbled("a message size that is not in the test");
        }
        if (size != null) {
            useUpReceives(size);
            close();
        }
        Geometry geometry = context.endpoint().geometry();
        int slots = geometry.exposedSlots((int) bytes);
        int depth = geometry.depths((int) bytes, MOST_SLOTS).txDepth();
        long[] peer = Longs.decode(channel.exchange(Longs.encode(slots, depth)), 2, 1, MOST_SLOTS);
        size = newSize((int) bytes, (int) peer[0]);
        if (laps) {
            // A lap uses each slot once, so that the measurement meets no page for the first time.
            int own = Math.max(depth, geometry.localSlots((int) bytes));
            long messages =
                    Math.max(
                            plan.posts() ? Math.max(own, peer[0]) : 0,
                            plan.isTarget() ? Math.max(slots, peer[1]) : 0);
            run(new RunLimit(messages, LONGEST_LAP_NANOS, 0, true, Use.LAP));
            // The set-up has given the JIT work. Among other tests it is seldom still.
            if (shared == null && !plan.isPassive()) {
                Jvm.awaitCompilers();
            }
        }
    }

    /**
     * A posted receive cannot be taken back, so the peer fills those of the old size with empty
     * messages. On UC and UD these can be lost too, so it may take several rounds.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Yields to a device or peer that shares this core.
    private void useUpReceives(SizeRun old) {
        for (int round = 0; round < MOST_FLUSHES; round++) {
            long[] own = old.retireReceives();
            long[] peer =
                    Longs.decode(
                            channel.exchange(Longs.encode(own)),
                            own.length,
                            0,
                            plan.posts() ? MOST_SLOTS : 0);
            long left = Arrays.stream(own).sum();
            if (left + Arrays.stream(peer).sum() == 0) {
                return;
            }
            old.sendEmpty(peer);
            protocol.barrier();
            long quietNanos = SizeRun.quietPeriod(plan.transport()).toNanos();
            for (var idle = new IdleTime();
                    left > 0 && idle.add(System.nanoTime()) < quietNanos;
                    Thread.yield()) {
                long before = left;
                left = Arrays.stream(old.retireReceives()).sum();
                if (left < before) {
                    idle.reset();
                }
            }
        }
        throw Failure.of(
                Problem.Kind.STALL,
                "The receives of the last size could not be used up: the path loses nearly"
                        + " everything.",
                "check the link, or run one size at a time with -s.");
    }

    private void run(RunLimit limit) {
        SizeRun current = size;
        if (current == null) {
            throw Failure.garbled("an order to run before any message size");
        }
        protocol.barrier();
        running = limit;
        EndReport own;
        try {
            own =
                    watch(
                            current,
                            limit,
                            () -> {
                                if (tradesCounters) {
                                    protocol.barrier(); // Both ends have read their counters.
                                }
                                return current.runInLockstep(limit, this, shared);
                            });
        } catch (RuntimeException e) {
            current.noteLoss(Heartbeat.decode(channel.peerCounts()).completedSends());
            throw e;
        }
        channel.beat(); // So that the peer's latest heartbeat is never older than this report.
        EndReport peer = protocol.trade(own, EndReport.class);
        if (peer.counts().size() != theirs.size()) {
            throw Failure.garbled("counts for " + peer.counts().size() + " queue pairs");
        }
        running = null;
        var run = new Measured(own.since(mine), peer.since(theirs), current.rawSamples());
        mine = own.counts();
        theirs = peer.counts();
        findings.countRun(
                run.mine().counts(), run.theirs().counts(), current.messageBytes(), limit.use());
        if (limit.use().isJudged()) {
            findings.judgeRun(
                    () ->
                            new RowCalculator(plan, current.messageBytes())
                                    .of(run.mine(), run.theirs(), Validation.OFF));
        }
        measured = limit.isMeasured() ? run : measured;
    }

    private void finishRow() {
        progress.enter(Problem.Phase.REPORT);
        Map<String, Long> counters = endRow();
        Map<String, Long> peerCounters =
                tradesCounters
                        ? protocol.trade(new PortChanges(counters), PortChanges.class).changes()
                        : null;
        boolean stopped =
                measured == null || measured.mine().stopped() || measured.theirs().stopped();
        Validation validation = findings.endRow(!stopped);
        // A period that was cut short gets no row, since a script would take it for a whole one.
        if (measured != null && size != null && !(stopped && plan.run().endless())) {
            findings.add(
                    new RowCalculator(plan, size.messageBytes())
                            .of(measured.mine(), measured.theirs(), validation)
                            .withCounters(counters, peerCounters),
                    measured.samples());
        }
        measured = null;
    }

    /**
     * Counts what both ends had checked of a run that broke off. With damage the size gets its row,
     * as far as it got.
     */
    void countBrokenRun() {
        SizeRun current = size;
        RunLimit limit = running;
        if (current == null) {
            return;
        }
        EndReport own = current.report(true).since(mine);
        if (limit != null) {
            findings.countBrokenRun(
                    own.counts(),
                    protocol.peerCounts(false).since(Tally.sum(theirs)),
                    current.messageBytes(),
                    limit.use());
        }
        if (findings.isRowDamaged() && !plan.run().endless()) {
            var calculator = new RowCalculator(plan, current.messageBytes());
            Validation validation = findings.endRow(false);
            if (measured != null) {
                findings.add(
                        calculator.of(measured.mine(), measured.theirs(), validation),
                        measured.samples());
            } else if (limit != null) {
                findings.add(
                        calculator.brokenOff(own, progress.status(), validation),
                        current.rawSamples());
            }
        }
    }

    /**
     * On the heartbeat's thread. It also gives up on a peer that sends only heartbeats in a run.
     */
    private byte[] heartbeat() {
        SizeRun current = size;
        var own =
                new Heartbeat(
                        context.endpoint().total(),
                        current == null ? 0 : current.completedSends(),
                        current == null ? 0 : current.moved());
        long both = own.moved() + Heartbeat.decode(channel.peerCounts()).moved();
        long now = context.clock().getAsLong();
        if (current == null || running == null || both != moved) {
            moved = both;
            movedAt = now;
        } else {
            double pace = plan.run().pace(current.messageBytes());
            double paced =
                    pace == 0
                            ? 0
                            : (double) plan.queues().queuePairs()
                                    * Math.max(plan.run().burst(), plan.queues().postList())
                                    / pace;
            if ((now - movedAt) / 1e9 > channel.longestStep().toSeconds() + paced) {
                channel.giveUp();
            }
        }
        return own.encode();
    }

    /** Each worker has a topic of its own. */
    @Override
    public AtomicInteger unread(int worker) {
        return channel.unread(1 + worker);
    }

    @Override
    public long[] receive(int worker, int numbers) {
        return Longs.decode(
                channel.receive(1 + worker), numbers, Endpoint.FIRST_SEQUENCE, RunLimit.ENDLESS);
    }

    @Override
    public void send(int worker, long... numbers) {
        channel.send(1 + worker, Longs.encode(numbers));
    }

    @Override
    public void close() {
        SizeRun last = size;
        size = null;
        if (last != null) {
            last.close();
        }
    }
}
