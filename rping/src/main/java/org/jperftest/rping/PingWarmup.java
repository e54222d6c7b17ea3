package org.jperftest.rping;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.engine.Jvm;
import org.jperftest.engine.Samples;
import org.jperftest.result.Failure;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.WarmupOutcome;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * Pings a private server until the JIT is idle, so that no round trip is timed in the interpreter.
 * The real server cannot serve for that, since stock would count the pings.
 *
 * @param limit the longest that it may take, or zero for no warm-up
 */
record PingWarmup(Fabric fabric, PingSettings settings, Duration limit, Report report) {
    /** HotSpot hands a method to its optimising compiler by about this many calls. */
    private static final int QUIET_PINGS = 6_000;

    /** It connects again and again, so that the first ping and the goodbye are compiled too. */
    private static final int PINGS_PER_CONNECTION = 1_000;

    /** Less compiling than this in one connection is for connecting, not for pinging. */
    private static final long NOTABLE_COMPILE_MILLIS = 10;

    /**
     * Ends early when {@code enough} says so. If it cannot run, it says that and returns.
     *
     * @return the counts of the connection on which a ping was damaged, if one was
     */
    @Nullable PingCounts run(BooleanSupplier enough) {
        if (limit.isZero() || System.getProperty("java.vm.info", "").contains("interpreted")) {
            return null;
        }
        long start = System.nanoTime();
        long deadline = start + limit.toNanos();
        int quiet = 0;
        String problem = null;
        try (var server = PingServer.onThisHost(fabric, settings)) {
            while (quiet < QUIET_PINGS
                    && deadline - System.nanoTime() > 0
                    && !enough.getAsBoolean()) {
                JvmActivity before = Jvm.activity();
                PingCounts damaged = pingOneConnection(server, deadline);
                if (damaged != null) {
                    return damaged;
                }
                Jvm.awaitCompilers(deadline - System.nanoTime());
                long compiled = Jvm.activitySince(before, 0).compilationMillis();
                quiet = compiled < NOTABLE_COMPILE_MILLIS ? quiet + PINGS_PER_CONNECTION : 0;
            }
        } catch (Failure | VerbsException e) {
            problem = Failure.of(e).text().lines().findFirst().orElse("");
            report.notice("No warm-up, so the first pings are slow: " + problem);
        }
        report.warmup =
                new WarmupOutcome((System.nanoTime() - start) / 1e9, quiet >= QUIET_PINGS, problem);
        return null;
    }

    private @Nullable PingCounts pingOneConnection(PingServer server, long deadline) {
        var counts = new PingCounts(server.address(), settings);
        var roundTrips = Samples.empty();
        try (var client = PingClient.connect(fabric, server.address(), settings)) {
            counts.startClock();
            try {
                while (counts.pings() < PINGS_PER_CONNECTION && deadline - System.nanoTime() > 0) {
                    roundTrips.record(client.ping());
                    counts.countPing();
                }
                return null;
            } catch (Failure e) {
                String damage = client.damage();
                if (damage == null) {
                    throw e;
                }
                counts.attach(client.link, report.wantsSurvey());
                counts.countPing();
                counts.damage("in the warm-up, " + damage);
                return counts;
            }
        }
    }
}
