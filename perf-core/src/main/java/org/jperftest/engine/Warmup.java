package org.jperftest.engine;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jperftest.engine.RunLimit.Use;
import org.jperftest.result.Failure;
import org.jperftest.result.Tally;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/**
 * Runs many short whole tests on private queue pairs until the JIT has nothing left to do. A stock
 * peer takes no extra message, so the measured queue pairs cannot serve.
 */
public final class Warmup {
    private static final long ROUND_NANOS = 5_000_000;
    private static final long TIMED_RUN_NANOS = 20_000;

    /**
     * Long enough that the code between the stages stays too cold to be worth the compiler's time.
     */
    private static final int BURSTS_PER_RUN = 64;

    private static final int LONGEST_RUN = 1024;

    /** HotSpot hands a method to its optimising compiler by about this many calls. */
    private static final long CALLS_TO_COMPILE = 6_000;

    private static final int CALLS_TO_LEAVE_INTERPRETER = 300;

    /** Less compiling than this in a round is the bookkeeping around the loops, not the loops. */
    private static final long NOTABLE_COMPILE_MILLIS = 3;

    private final List<WarmupPlan> tests;
    private final RunPeer peer;

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<WarmupPair> pairs = new ArrayList<>();
    private Tally damage = Tally.EMPTY;

    /** Where a warm-up runs, where its pools lie, and how its two ends get connected. */
    public record Port(Device device, int number, PoolAllocator pools, Connector connector) {}

    /** Adds and connects the queue pairs. What must close before them goes to {@code owner}. */
    public interface Connector {
        void connect(Endpoint near, Endpoint far, CloseStack owner);
    }

    public Warmup(List<WarmupPlan> tests, RunPeer peer) {
        this.tests = tests;
        this.peer = peer;
    }

    /** Never longer than the limit, give or take one short run. Call it on a platform thread. */
    public WarmupOutcome run(Port port, Duration limit, boolean logs) {
        long start = System.nanoTime();
        boolean settled = false;
        String problem = null;
        try (var owned = new CloseStack()) {
            for (WarmupPlan test : tests) {
                pairs.add(
                        owned.push(
                                new WarmupPair(
                                        port, test, logs ? Samples.newRecorder() : null, peer)));
            }
            settled = runUntilSettled(start + limit.toNanos());
        } catch (VerbsException | Stall e) {
            problem = Failure.of(e).problem().cause();
        }
        return new WarmupOutcome((System.nanoTime() - start) / 1e9, settled, problem);
    }

    /** The first run that found damage, which counts although it was not measured. */
    public Tally damage() {
        return damage;
    }

    /** Returns whether the JIT settled. */
    private boolean runUntilSettled(long deadline) {
        compileRareCalls();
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
                && !peer.stopRequested());
        return quietCalls >= CALLS_TO_COMPILE;
    }

    /** What short runs call too seldom, and the JIT would come to during the measurement. */
    private static void compileRareCalls() {
        if (!Jvm.hasJit()) {
            return;
        }
        // While a real link's queue fills, every sample is a new maximum.
        Samples samples = Samples.empty();
        for (long nanos = 1; nanos <= 3 * CALLS_TO_COMPILE; nanos++) {
            samples.record(nanos);
        }
        var usage = new ThreadUsage();
        for (int i = 0; i < CALLS_TO_LEAVE_INTERPRETER; i++) {
            usage.start();
            usage.stop();
        }
    }

    /** Returns about how often the rarest of the loops' methods was called. */
    private long round() {
        long end = System.nanoTime() + ROUND_NANOS;
        Transport transport = tests.getFirst().plan().transport();
        long calls = 0;
        do {
            for (WarmupPair pair : pairs) {
                int burst = pair.burst();
                long messages =
                        1L
                                + random.nextInt(
                                        Jvm.hasJit()
                                                ? Math.max(LONGEST_RUN, BURSTS_PER_RUN * burst)
                                                : burst);
                // Some runs end by the clock, as those of -D do.
                long nanos = random.nextInt(4) == 0 ? TIMED_RUN_NANOS : ROUND_NANOS;
                Tally tally = pair.run(new RunLimit(messages, nanos, 0, true, Use.LAP));
                // An end stays away on purpose, so without back-pressure loss is no damage.
                if (transport.isReliable()
                        ? tally.violates(transport)
                        : tally.passed() < tally.checked()) {
                    damage = tally;
                    return calls;
                }
                calls += Math.ceilDiv(pair.lastMessages(), burst);
            }
        } while (end - System.nanoTime() > 0);
        return calls;
    }
}
