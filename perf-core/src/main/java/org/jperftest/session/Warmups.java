package org.jperftest.session;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jperftest.engine.PoolAllocator;
import org.jperftest.engine.RunPeer;
import org.jperftest.engine.Warmup;
import org.jperftest.host.PlatformThread;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Pays for the JIT's warm-up once for each kind of test. Tests that come meanwhile wait for it. */
public final class Warmups {
    private final Map<Kind, Done> done = new HashMap<>();

    /** What decides which code the loops run. */
    private record Kind(
            String device,
            TestKind test,
            Transport transport,
            Level validation,
            boolean bidirectional,
            boolean onGpu) {}

    private record Done(Duration limit, boolean settled) {}

    /**
     * How a test's warm-up went.
     *
     * @param damage what it found damaged, which counts although it was not measured
     * @param endedTooSoon whether its time ran out before the JIT was done
     */
    record Report(WarmupOutcome outcome, Tally damage, boolean endedTooSoon) {}

    /** With {@code logs}, the test records its samples for an interval log too. */
    synchronized Report warmUp(
            Plan plan,
            Duration limit,
            Supplier<List<WarmupPlan>> tests,
            LocalPath path,
            @Nullable PoolAllocator gpuPools,
            boolean logs,
            RunPeer peer) {
        var kind =
                new Kind(
                        path.device().info().name(),
                        plan.kind(),
                        plan.transport(),
                        plan.validation(),
                        plan.bidirectional(),
                        gpuPools != null);
        Done earlier = done.get(kind);
        if (earlier != null && (earlier.settled() || earlier.limit().compareTo(limit) >= 0)) {
            return new Report(new WarmupOutcome(0, earlier.settled(), null), Tally.EMPTY, false);
        }
        List<WarmupPlan> plans = tests.get();
        var warmup = new Warmup(plans, peer);
        PoolAllocator pools =
                gpuPools != null ? gpuPools : PoolAllocator.of(plans.getFirst().plan().memory());
        var port =
                new Warmup.Port(path.device(), path.port().number(), pools, path::connectPrivately);
        // A virtual thread that spins would keep the side channels' threads from running.
        WarmupOutcome outcome =
                PlatformThread.call("jperftest-warm-up", () -> warmup.run(port, limit, logs));
        boolean whole =
                outcome.problem() == null
                        && warmup.damage().equals(Tally.EMPTY)
                        && !peer.stopRequested();
        if (whole) {
            done.put(kind, new Done(limit, outcome.settled()));
        }
        // An empty young generation outlasts the heartbeat's garbage by hours.
        System.gc();
        return new Report(outcome, warmup.damage(), whole && !outcome.settled());
    }
}
