package org.jperftest.session;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Longs;
import org.jperftest.connect.PeerTrouble;
import org.jperftest.connect.SideChannel;
import org.jperftest.measure.EndReport;
import org.jperftest.measure.Quota;
import org.jperftest.measure.Stall;
import org.jperftest.measure.Trial;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Geometry;
import org.jperftest.plan.Plan;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * The runs between two jperftest ends. The client orders each one and the server follows; after
 * each they trade reports, and so come to the same row and verdict.
 */
final class OwnScript implements Resource {
    private static final int MOST_SLOTS = 16384;
    private static final int MOST_FLUSHES = 10;
    private static final long LONGEST_LAP_NANOS = 1_000_000_000;

    private final Stage stage;
    private final Plan plan;
    private final SideChannel channel;
    private final boolean laps;
    private @Nullable Trial trial;

    /** Set from a cut until the first run after it. */
    private @Nullable Quota lap;

    private final RowCounts counts;
    private @Nullable Reports measured;

    /** What the client has both ends do. */
    private enum Step {
        CUT,
        MARGIN,
        MEASURE,
        END_ROW,
        END
    }

    @SuppressWarnings("ArrayRecordComponent") // Up to ten million samples, never compared.
    private record Reports(EndReport mine, EndReport theirs, long[] samples) {}

    /** With {@code laps}, every pool gets an unmeasured lap before each size is measured. */
    OwnScript(Stage stage, SideChannel channel, boolean laps) {
        this.stage = stage;
        this.plan = stage.plan();
        this.channel = channel;
        this.laps = laps;
        counts = new RowCounts(plan, stage.findings());
    }

    /** Orders or follows the whole plan. */
    void run() {
        if (!plan.client()) {
            follow();
            return;
        }
        for (int size : stage.sizes()) {
            if (channel.stopRequested()) {
                break;
            }
            prepare(size);
            do {
                row(stage.quotas());
            } while (plan.get(Flags.INFINITE)
                    && !channel.stopRequested()
                    && !stage.findings().isDamaged());
        }
    }

    /** As the client, readies both ends for a size. */
    void prepare(int size) {
        order(Step.CUT, size, 0);
    }

    /** As the client, has both ends do the runs of one row. */
    void row(List<Quota> quotas) {
        for (Quota quota : quotas) {
            if (!channel.stopRequested()) {
                order(
                        quota.measured() ? Step.MEASURE : Step.MARGIN,
                        quota.messages(),
                        quota.nanos());
            }
        }
        order(Step.END_ROW, 0, 0);
    }

    /** As the client, releases the server. */
    void end() {
        order(Step.END, 0, 0);
    }

    @SuppressWarnings("EnumOrdinal") // The greeting's revision covers this order.
    private void order(Step step, long amount, long nanos) {
        channel.send(0, Longs.encode(step.ordinal(), amount, nanos));
        perform(step, amount, nanos);
    }

    private void follow() {
        Step step;
        do {
            long[] order = Longs.decode(channel.receiveStep(), 3, 0, Quota.ENDLESS);
            if (order[0] >= Step.values().length) {
                throw PeerTrouble.garbled("an order that this release does not know");
            }
            step = Step.values()[(int) order[0]];
            perform(step, order[1], order[2]);
        } while (step != Step.END);
    }

    private void perform(Step step, long amount, long nanos) {
        switch (step) {
            case CUT -> cut(amount);
            case MARGIN, MEASURE ->
                    runBoth(step, new Quota(amount, nanos, true, step == Step.MEASURE));
            case END_ROW -> endRow();
            case END -> {}
        }
    }

    private void cut(long size) {
        stage.progress().enter("the preparation of the pools");
        if (size > Integer.MAX_VALUE || !stage.sizes().contains((int) size)) {
            throw PeerTrouble.garbled("a message size that is not in the test");
        }
        if (trial != null) {
            useUpReceives(trial);
            close();
        }
        Geometry geometry = stage.endpoint().geometry();
        int slots = geometry.exposedSlots((int) size);
        int depth = geometry.depths((int) size, MOST_SLOTS).txDepth();
        long[] peer = Longs.decode(channel.exchange(Longs.encode(slots, depth)), 2, 1, MOST_SLOTS);
        long lapMessages =
                Math.max(
                        plan.posts() ? Math.max(depth, peer[0]) : 0,
                        plan.isTarget() ? Math.max(slots, peer[1]) : 0);
        lap = laps ? new Quota(lapMessages, LONGEST_LAP_NANOS, true, false) : null;
        trial = stage.cutFor((int) size, (int) peer[0]);
    }

    /** On UC and UD the empty messages can be lost too, so it may take several rounds. */
    private void useUpReceives(Trial old) {
        for (int round = 0; round < MOST_FLUSHES; round++) {
            long[] mine = old.retireReceives();
            long[] theirs =
                    Longs.decode(
                            channel.exchange(Longs.encode(mine)),
                            mine.length,
                            0,
                            plan.posts() ? MOST_SLOTS : 0);
            if (Arrays.stream(mine).sum() + Arrays.stream(theirs).sum() == 0) {
                return;
            }
            old.sendEmpty(theirs, channel);
            channel.exchange(new byte[0]);
            awaitEmptyMessages(old);
        }
        throw Failure.broken(
                "The receives of the last size could not be used up: the path loses nearly"
                        + " everything.",
                "check the link, or run one size at a time with -s.");
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yields to a device or peer that shares this core.
    private void awaitEmptyMessages(Trial old) {
        Duration quiet = Trial.quietPeriod(plan.transport());
        long left = Long.MAX_VALUE;
        for (long since = System.nanoTime();
                left > 0 && System.nanoTime() - since < quiet.toNanos();
                Thread.yield()) {
            long now = Arrays.stream(old.retireReceives()).sum();
            since = now < left ? System.nanoTime() : since;
            left = now;
        }
    }

    private void runBoth(Step step, Quota quota) {
        Trial current = trial;
        if (current == null) {
            throw PeerTrouble.garbled("an order to run before any message size");
        }

        channel.exchange(new byte[0]);
        stage.progress().enter(plan, current, quota);
        EndReport mine = runMine(current, quota);
        lap = null;
        EndReport theirs = Wire.exchange(channel, mine, EndReport.class);
        EndReport client = plan.client() ? mine : theirs;
        EndReport server = plan.client() ? theirs : mine;
        String size = "at " + current.messageBytes() + " bytes";
        String unmeasured = size + ", in an unmeasured run";
        // Clean laps are left out, so that a row's counts are those of the messages asked for.
        counts.add(server.lapTallies(), unmeasured, "server", false);
        counts.add(client.lapTallies(), unmeasured, "client", false);
        counts.add(server.tallies(), quota.measured() ? size : unmeasured, "server", true);
        counts.add(client.tallies(), quota.measured() ? size : unmeasured, "client", true);
        if (step == Step.MEASURE) {
            measured = new Reports(mine, theirs, current.rawSamples());
        }
    }

    private EndReport runMine(Trial current, Quota quota) {
        try {
            return current.run(lap, quota, channel);
        } catch (Stall stall) {
            if (plan.kind().isPingPong()
                    && plan.transport() == Transport.RC
                    && channel.peerIsAlive()) {
                throw new Failure(
                        ExitStatus.DAMAGED,
                        "A message or its answer was lost on RC: both ends run, and each waits for"
                                + " the other.",
                        "suspect the adapter, its driver or its firmware; on a very slow path raise"
                                + " --timeout.");
            }
            throw stall;
        }
    }

    private void endRow() {
        stage.progress().enter("the report");
        if (measured != null && trial != null) {
            var figures = new Figures(plan, trial.messageBytes());
            stage.findings()
                    .add(
                            figures.of(measured.mine(), measured.theirs(), counts.validation()),
                            measured.samples());
        }
        measured = null;
        counts.clear();
    }

    @Override
    public void close() {
        if (trial != null) {
            trial.close();
            trial = null;
        }
    }
}
