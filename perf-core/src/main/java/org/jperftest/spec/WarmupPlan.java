package org.jperftest.spec;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.stream.Stream;
import org.jperftest.result.Depths;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag.Trait;

/** A test that takes the same branches as the real one, with little memory and nothing slow. */
public record WarmupPlan(Plan plan, int messageBytes) {
    /**
     * Short messages give the JIT many calls in little time, but still shorter ones are posted by
     * other code.
     */
    private static final int SHORT_MESSAGE = QueueOptions.MEDIUM_MESSAGE_BYTES;

    /** A full check has a loop over 8 KiB pieces, which a longer message takes twice. */
    private static final int SHORT_CHECKED_MESSAGE = 8192 + 512;

    /** With messages this long the link is slower than the loop, so most polls are empty. */
    private static final int LONG_MESSAGE = 64 * 1024;

    private static final long POOL_BYTES = 512 * 1024;

    /** One for each way of stamping a message, and one that has to wait for the link. */
    public static List<WarmupPlan> of(
            Settings test, boolean client, List<Integer> sizes, Depths depths) {
        int quick =
                Math.max(
                        test.get(Flags.SGES),
                        test.get(Flags.VALIDATE) == Level.FULL
                                ? SHORT_CHECKED_MESSAGE
                                : SHORT_MESSAGE);
        Plan plan = Plan.of(shrink(test, depths), client, Plan.PeerTraits.JPERFTEST);
        return Stream.of(
                        Math.min(sizes.getFirst(), quick),
                        Math.min(sizes.getLast(), quick),
                        Math.min(sizes.getLast(), LONG_MESSAGE))
                .distinct()
                .sorted()
                .map(size -> new WarmupPlan(plan, size))
                .toList();
    }

    private static Settings shrink(Settings test, Depths depths) {
        Settings small =
                test.only(flag -> !flag.is(Trait.NOT_IN_WARM_UP))
                        .with(Flags.POOL_MEMORY, POOL_BYTES)
                        .with(
                                Flags.ITERATIONS,
                                Math.min(
                                        requireNonNullElse(test.find(Flags.ITERATIONS), 1024L),
                                        1024));
        if (test.kind().isLatency()) {
            small = test.get(Flags.LATENCY_GAP) > 0 ? small.with(Flags.LATENCY_GAP, 1) : small;
            return test.has(Flags.RATE)
                    ? small.with(Flags.RATE, Math.max(test.get(Flags.RATE), 200_000))
                    : small;
        }
        small =
                small.with(
                                Flags.QUEUE_PAIRS,
                                Math.min(
                                        2,
                                        Math.ceilDiv(
                                                test.get(Flags.QUEUE_PAIRS),
                                                test.get(Flags.THREADS))))
                        .with(Flags.TX_DEPTH, Math.min(test.get(Flags.TX_DEPTH), 256))
                        .with(Flags.RX_DEPTH, Math.min(test.get(Flags.RX_DEPTH), 512))
                        .with(Flags.CQ_MOD, Math.min(depths.cqMod(), 1024));
        if (test.has(Flags.RATE_LIMIT) && test.get(Flags.RATE_LIMIT_TYPE).equals("SW")) {
            small = small.with(Flags.RATE_UNITS, "p").with(Flags.RATE_LIMIT, 2e7);
        }
        return depths.announce() != null ? small.with(Flags.ANNOUNCE, depths.announce()) : small;
    }
}
