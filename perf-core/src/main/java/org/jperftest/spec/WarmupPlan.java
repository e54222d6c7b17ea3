package org.jperftest.spec;

import static org.jperftest.spec.Flags.ANNOUNCE;
import static org.jperftest.spec.Flags.CQ_MOD;
import static org.jperftest.spec.Flags.HUGE_PAGES;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.PIECES;
import static org.jperftest.spec.Flags.POOL_MEMORY;
import static org.jperftest.spec.Flags.QUEUE_PAIRS;
import static org.jperftest.spec.Flags.RATE;
import static org.jperftest.spec.Flags.RATE_LIMIT;
import static org.jperftest.spec.Flags.RATE_UNITS;
import static org.jperftest.spec.Flags.RECEIVE_DELAY;
import static org.jperftest.spec.Flags.RX_DEPTH;
import static org.jperftest.spec.Flags.THREADS;
import static org.jperftest.spec.Flags.TX_DEPTH;
import static org.jperftest.spec.Flags.VALIDATE;

import java.util.List;
import java.util.TreeSet;
import org.jperftest.result.Depths;
import org.jperftest.result.Level;

/** A test that takes the same branches as the real one, with little memory and nothing slow. */
public record WarmupPlan(Plan plan, int messageBytes) {
    /** Short messages give the JIT many calls in little time. */
    private static final int SHORT_MESSAGE = 256;

    /** A full check has a loop over 8 KiB pieces, which a longer message takes twice. */
    private static final int SHORT_CHECKED_MESSAGE = 8192 + 512;

    /** With messages this long the link is slower than the loop, so most polls are empty. */
    private static final int LONG_MESSAGE = 64 * 1024;

    private static final long POOL_BYTES = 512 * 1024;

    /** One for each way of stamping a message, and one that has to wait for the link. */
    public static List<WarmupPlan> of(Plan plan, List<Integer> sizes, Depths depths) {
        int quick =
                Math.max(
                        plan.get(PIECES),
                        plan.get(VALIDATE) == Level.FULL ? SHORT_CHECKED_MESSAGE : SHORT_MESSAGE);
        var chosen =
                new TreeSet<>(
                        List.of(
                                Math.min(sizes.getFirst(), quick),
                                Math.min(sizes.getLast(), quick),
                                Math.min(sizes.getLast(), LONG_MESSAGE)));
        return chosen.stream()
                .map(size -> new WarmupPlan(shrink(plan, size, depths), size))
                .toList();
    }

    private static Plan shrink(Plan plan, int size, Depths depths) {
        Settings small =
                plan.settings()
                        .without(
                                HUGE_PAGES,
                                RECEIVE_DELAY,
                                THREADS,
                                Flags.MAPPED_FILE,
                                Flags.DESTINATION_LID,
                                Flags.BURST)
                        .with(POOL_MEMORY, POOL_BYTES)
                        .with(ITERATIONS, Math.min(plan.mostMessages(), 1024));
        if (plan.kind().isLatency()) {
            small = plan.get(Flags.LATENCY_GAP) > 0 ? small.with(Flags.LATENCY_GAP, 1) : small;
            small =
                    plan.settings().has(RATE)
                            ? small.with(RATE, Math.max(plan.get(RATE), 200_000))
                            : small;
        } else {
            small =
                    small.with(
                                    QUEUE_PAIRS,
                                    Math.min(
                                            2,
                                            Math.ceilDiv(plan.get(QUEUE_PAIRS), plan.get(THREADS))))
                            .with(TX_DEPTH, Math.min(plan.get(TX_DEPTH), 256))
                            .with(RX_DEPTH, Math.min(plan.get(RX_DEPTH), 512))
                            .with(CQ_MOD, Math.min(depths.cqMod(), 1024));
            small =
                    plan.pace(size) > 0
                            ? small.with(RATE_UNITS, "p").with(RATE_LIMIT, 20_000_000)
                            : small;
            small = depths.announce() != null ? small.with(ANNOUNCE, depths.announce()) : small;
        }
        return new Plan(small, plan.client(), true);
    }
}
