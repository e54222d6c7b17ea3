package org.jperftest.rping;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jperftest.measure.Jvm;
import org.jperftest.measure.Samples;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.verbs.VerbsException;

/**
 * Pings a private server until the JIT has settled, since a cold JVM would time itself, and a stock
 * peer takes no extra ping.
 *
 * @param limit the longest that it may take, or zero for no warm-up
 */
record Warmup(Fabric fabric, PingSettings settings, Duration limit, Report report) {
    /** HotSpot hands a method to its optimising compiler by about this many calls. */
    private static final int QUIET_PINGS = 6_000;

    /** Each lap is a whole connection, so that its first ping and its end are compiled too. */
    private static final int LAP = 1_000;

    /** Less compiling than this in a lap is for connecting, not for pinging. */
    private static final long NOTABLE_COMPILE_MILLIS = 10;

    /** Ends early when {@code enough} says so. If it cannot run, it says that and returns. */
    void run(BooleanSupplier enough) {
        if (limit.isZero() || System.getProperty("java.vm.info", "").contains("interpreted")) {
            return;
        }
        long start = System.nanoTime();
        boolean settled = false;
        String problem = null;
        try (var server = PingServer.onThisHost(fabric, settings)) {
            settled = settle(server, start + limit.toNanos(), enough);
        } catch (Failure | VerbsException e) {
            if (Failure.of(e).status() == ExitStatus.DAMAGED) {
                throw Failure.of(e).during("warming up");
            }
            problem = Failure.of(e).text().lines().findFirst().orElse("");
            report.notice("No warm-up, so the first pings are slow: " + problem);
        }
        report.warmup = new WarmupOutcome((System.nanoTime() - start) / 1e9, settled, problem);
    }

    private boolean settle(PingServer server, long deadline, BooleanSupplier enough) {
        var roundTrips = Samples.empty();
        int quiet = 0;
        while (quiet < QUIET_PINGS && deadline - System.nanoTime() > 0 && !enough.getAsBoolean()) {
            JvmActivity before = Jvm.activity();
            try (var client = PingClient.connect(fabric, server.address(), settings)) {
                for (int i = 0; i < LAP && deadline - System.nanoTime() > 0; i++) {
                    roundTrips.record(client.ping());
                }
            }
            Jvm.awaitCompilers(deadline - System.nanoTime());
            long compiled = Jvm.activitySince(before, 0).compilationMillis();
            quiet = compiled < NOTABLE_COMPILE_MILLIS ? quiet + LAP : 0;
        }
        return quiet >= QUIET_PINGS;
    }
}
