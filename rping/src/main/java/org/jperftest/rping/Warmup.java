package org.jperftest.rping;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.connect.Failure;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.verbs.VerbsException;

/**
 * Pings a private server until the JIT has settled, since a cold JVM would time itself, and a stock
 * peer takes no extra ping.
 *
 * @param limit the longest that it may take, or zero for no warm-up
 */
record Warmup(Fabric fabric, PingSettings settings, Duration limit, Report report) {
    /** Enough calls for the optimising compiler to take up a method. */
    private static final int QUIET_PINGS = 20_000;

    private static final int LAP = 50;

    /** Ends early when {@code enough} says so. If it cannot run, it says that and returns. */
    void run(BooleanSupplier enough) {
        if (limit.isZero() || System.getProperty("java.vm.info", "").contains("interpreted")) {
            return;
        }
        long start = System.nanoTime();
        boolean settled = false;
        String problem = null;
        try (var server = PingServer.onThisHost(fabric, settings);
                var client = PingClient.connect(fabric, server.address(), settings)) {
            long deadline = start + limit.toNanos();
            settled =
                    settle(client, () -> System.nanoTime() - deadline > 0 || enough.getAsBoolean());
        } catch (Failure | VerbsException e) {
            problem = Failure.of(e).text().lines().findFirst().orElse("");
            report.notice("No warm-up, so the first pings are slow: " + problem);
        }
        report.warmup = new WarmupOutcome((System.nanoTime() - start) / 1e9, settled, problem);
    }

    private static boolean settle(PingClient client, BooleanSupplier enough) {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        var roundTrips = new RoundTrips();
        long compiledMillis = -1;
        for (int quiet = 0; quiet < QUIET_PINGS; quiet += LAP) {
            if (enough.getAsBoolean()) {
                return false;
            }
            for (int i = 0; i < LAP; i++) {
                roundTrips.record(client.ping());
            }
            if (jit.getTotalCompilationTime() != compiledMillis) {
                compiledMillis = jit.getTotalCompilationTime();
                quiet = 0;
            }
        }
        return true;
    }
}
