package org.jperftest.measure;

import static org.jperftest.plan.Flags.ANNOUNCE;
import static org.jperftest.plan.Flags.CQ_MOD;
import static org.jperftest.plan.Flags.HUGE_PAGES;
import static org.jperftest.plan.Flags.ITERATIONS;
import static org.jperftest.plan.Flags.PIECES;
import static org.jperftest.plan.Flags.POOL_MEMORY;
import static org.jperftest.plan.Flags.QUEUE_PAIRS;
import static org.jperftest.plan.Flags.RATE;
import static org.jperftest.plan.Flags.RATE_LIMIT;
import static org.jperftest.plan.Flags.RATE_UNITS;
import static org.jperftest.plan.Flags.RECEIVE_DELAY;
import static org.jperftest.plan.Flags.RX_DEPTH;
import static org.jperftest.plan.Flags.THREADS;
import static org.jperftest.plan.Flags.TX_DEPTH;
import static org.jperftest.plan.Flags.VALIDATE;
import static org.jperftest.plan.Flags.WARMUP;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.jperftest.connect.Channel;
import org.jperftest.plan.Plan;
import org.jperftest.plan.Settings;
import org.jperftest.pool.Level;
import org.jperftest.pool.Tally;
import org.jperftest.result.Depths;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/**
 * Runs many short whole measurements on private queue pairs until the JIT has nothing left to do. A
 * stock peer takes no extra message, so the measured queue pairs cannot serve.
 */
public final class Warmup {
    /** Longer messages take no other branch; a full check has a loop over 8 KiB pieces. */
    private static final int LARGEST_MESSAGE = 256;

    private static final int LARGEST_CHECKED_MESSAGE = 8192 + 512;
    private static final long POOL_BYTES = 512 * 1024;
    private static final long ROUND_NANOS = 5_000_000;
    private static final long TIMED_RUN_NANOS = 20_000;

    /**
     * Long enough that the code around the loops stays too cold to be worth the compiler's time.
     */
    private static final int BURSTS_PER_RUN = 64;

    private static final int LONGEST_RUN = 1024;

    /** HotSpot hands a method to its optimising compiler by about this many calls. */
    private static final long CALLS_TO_COMPILE = 6_000;

    /** Less compiling than this in a round is the bookkeeping around the loops, not the loops. */
    private static final long NOTABLE_COMPILE_MILLIS = 3;

    private final Plan plan;
    private final Depths depths;
    private final Channel channel;
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<Rehearsal> rehearsals = new ArrayList<>();
    private Tally damage = Tally.EMPTY;

    /** For a plan that will run with these depths at its largest size. */
    public Warmup(Plan plan, Depths depths, Channel channel) {
        this.plan = plan;
        this.depths = depths;
        this.channel = channel;
    }

    /** Never longer than --warmup, give or take one short run. */
    public WarmupOutcome run(String deviceName, LocalPort port, List<Integer> sizes, boolean logs) {
        long start = System.nanoTime();
        boolean settled = false;
        String problem = null;
        try (Device device = Devices.open(deviceName)) {
            for (int size : representatives(sizes)) {
                rehearsals.add(
                        new Rehearsal(
                                device,
                                port,
                                miniature(size),
                                size,
                                logs ? Samples.newRecorder() : null,
                                channel));
            }
            settled = rehearse(start + plan.get(WARMUP).toNanos());
        } catch (VerbsException | Stall e) {
            problem = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        }
        return new WarmupOutcome((System.nanoTime() - start) / 1e9, settled, problem);
    }

    /** The first run that found damage, which counts although it was not measured. */
    public Tally damage() {
        return damage;
    }

    /** One size for each way of stamping a message. */
    private Set<Integer> representatives(List<Integer> sizes) {
        int cap =
                Math.max(
                        plan.get(PIECES),
                        plan.get(VALIDATE) == Level.FULL
                                ? LARGEST_CHECKED_MESSAGE
                                : LARGEST_MESSAGE);
        return new TreeSet<>(
                List.of(Math.min(sizes.getFirst(), cap), Math.min(sizes.getLast(), cap)));
    }

    /** The same branches as the plan, with little memory and nothing slow. */
    private Plan miniature(int size) {
        Settings small =
                plan.settings()
                        .without(HUGE_PAGES, RECEIVE_DELAY, THREADS)
                        .with(POOL_MEMORY, POOL_BYTES)
                        .with(ITERATIONS, Math.min(plan.get(ITERATIONS), 1024));
        if (plan.kind().isLatency()) {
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

    /** Returns whether the JIT settled. */
    private boolean rehearse(long deadline) {
        long quietCalls = 0;
        do {
            long compiledBefore = Jvm.compilationMillis();
            long calls = round();
            if (!Jvm.hasJit()) {
                return true;
            }
            Jvm.awaitCompilers(deadline - System.nanoTime());
            quietCalls =
                    Jvm.compilationMillis() - compiledBefore < NOTABLE_COMPILE_MILLIS
                            ? quietCalls + calls
                            : 0;
        } while (quietCalls < CALLS_TO_COMPILE
                && deadline - System.nanoTime() > 0
                && damage.equals(Tally.EMPTY)
                && !channel.stopRequested());
        return quietCalls >= CALLS_TO_COMPILE;
    }

    /** Returns about how often the rarest of the loops' methods was called. */
    private long round() {
        long end = System.nanoTime() + ROUND_NANOS;

        long calls = 0;
        do {
            for (Rehearsal rehearsal : rehearsals) {
                int burst = rehearsal.burst();
                long messages =
                        1L
                                + random.nextInt(
                                        Jvm.hasJit()
                                                ? Math.max(LONGEST_RUN, BURSTS_PER_RUN * burst)
                                                : burst);
                // Some runs end by the clock, as those of -D do.
                long nanos = random.nextInt(4) == 0 ? TIMED_RUN_NANOS : ROUND_NANOS;
                Tally tally = rehearsal.run(new Quota(messages, nanos, true, false));
                // The far end stays away on purpose, so without back-pressure loss is no damage.
                if (plan.transport() == Transport.RC
                        ? tally.isDamaged(Transport.RC)
                        : tally.passed() < tally.checked()) {
                    damage = tally;
                    return calls;
                }
                calls += Math.ceilDiv(rehearsal.lastMessages(), burst);
            }
        } while (end - System.nanoTime() > 0);
        return calls;
    }
}
