package org.jperftest.session;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jperftest.channel.Channel;
import org.jperftest.engine.LocalPath;
import org.jperftest.engine.PlatformThread;
import org.jperftest.engine.Warmup;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.WarmupPlan;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Transport;

/** Pays for the JIT's warm-up once for each kind of test. Tests that come meanwhile wait for it. */
public final class Warmups {
    private final Map<Kind, Done> done = new HashMap<>();

    /** What decides which code the loops run. */
    private record Kind(
            String device,
            TestKind test,
            Transport transport,
            Level validation,
            boolean bidirectional) {}

    private record Done(Duration limit, boolean settled) {}

    /**
     * How a test's warm-up went.
     *
     * @param damage what it found damaged, which counts although it was not measured
     * @param ran false if an earlier test's served
     */
    public record Report(WarmupOutcome outcome, Tally damage, boolean ran) {}

    /** With {@code logs}, the test records its samples for an interval log too. */
    public synchronized Report warmUp(
            Plan plan,
            Supplier<List<WarmupPlan>> tests,
            Device device,
            LocalPath port,
            boolean logs,
            Channel channel) {
        var kind =
                new Kind(
                        device.info().name(),
                        plan.kind(),
                        plan.transport(),
                        plan.get(Flags.VALIDATE),
                        plan.get(Flags.BIDIRECTIONAL));
        Duration limit = plan.get(Flags.WARMUP);
        Done earlier = done.get(kind);
        if (earlier != null && (earlier.settled() || earlier.limit().compareTo(limit) >= 0)) {
            return new Report(new WarmupOutcome(0, earlier.settled(), null), Tally.EMPTY, false);
        }
        var warmup = new Warmup(tests.get(), channel);
        // A virtual thread that spins would keep the side channels' threads from running.
        WarmupOutcome outcome =
                PlatformThread.call(
                        "jperftest-warm-up", () -> warmup.run(device, port, limit, logs));
        if (outcome.problem() == null
                && warmup.damage().equals(Tally.EMPTY)
                && !channel.stopRequested()) {
            done.put(kind, new Done(limit, outcome.settled()));
        }
        // An empty young generation outlasts the heartbeat's garbage by hours.
        System.gc();
        return new Report(outcome, warmup.damage(), true);
    }
}
