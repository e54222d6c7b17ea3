package org.jperftest.rping;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.cli.Cli;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.report.PercentileLadder;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.JvmActivity;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.result.WarmupOutcome;
import org.jspecify.annotations.Nullable;

/** A run's notices, its summary on stderr, its result file and its exit code. */
final class Report {
    @Nullable WarmupOutcome warmup;

    private final String startedAt = Instant.now().toString();
    private final List<String> notices = new ArrayList<>();
    private final String role;
    private final Map<String, Object> settings;
    private final @Nullable OutputFile file;
    private final boolean percentiles;
    private final PrintWriter err;

    Report(
            String role,
            Map<String, Object> settings,
            @Nullable OutputFile file,
            boolean percentiles,
            PrintWriter err) {
        this.role = role;
        this.settings = settings;
        this.file = file;
        this.percentiles = percentiles;
        this.err = err;
    }

    boolean wantsSurvey() {
        return file != null;
    }

    void notice(String text) {
        notices.add(text);
        err.println(text);
    }

    /** Prints in one call, since a server's sessions end at any time. */
    void summarize(PingCounts counts) {
        Measurement row = counts.measurement();
        var lines = new ArrayList<String>();
        lines.add("--- %s rping statistics ---".formatted(counts.peer.getHostString()));
        lines.add(
                "%d pings of %d bytes on %s%s, %d damaged (every byte checked), time %.0f ms"
                        .formatted(
                                row.messages(),
                                row.messageBytes(),
                                counts.device,
                                counts.software ? " (software)" : "",
                                row.validation().corrupt(),
                                row.seconds() * 1e3));
        if (counts.roundTrips != null) {
            lines.add(roundTrips(counts.roundTrips));
            if (percentiles) {
                lines.addAll(PercentileLadder.lines(counts.roundTrips));
            }
        }
        JvmActivity jvm = counts.jvm;
        if (jvm != null && (jvm.gcPauses() > 0 || jvm.compilationMillis() > 0)) {
            lines.add(
                    "meanwhile this JVM had %d GC pauses (%d ms) and compiled for %d ms"
                            .formatted(jvm.gcPauses(), jvm.gcMillis(), jvm.compilationMillis()));
        }
        err.println(String.join("\n", lines));
    }

    private static String roundTrips(Latency nanos) {
        return "rtt min/p50/p99/p99.9/max = %.2f/%.2f/%.2f/%.2f/%.2f us, mean %.2f, stdev %.2f"
                .formatted(
                        nanos.min() / 1e3,
                        nanos.median() / 1e3,
                        requireNonNullElse(nanos.knownP99(), nanos.max()) / 1e3,
                        requireNonNullElse(nanos.knownP999(), nanos.max()) / 1e3,
                        nanos.max() / 1e3,
                        nanos.mean() / 1e3,
                        nanos.stdev() / 1e3);
    }

    /** Gives the verdict and writes the file, with one row per size. Returns the exit code. */
    int end(List<PingCounts> allCounts, boolean interrupted, @Nullable Failure failure) {
        int exit = failure == null ? ExitStatus.PASSED.code() : Cli.print(failure, err);
        if (file != null && !allCounts.isEmpty()) {
            try {
                file.write(Json.write(result(allCounts, interrupted, failure)));
            } catch (Failure unwritten) {
                int code = Cli.print(unwritten, err);
                // A full disk must not hide damaged data.
                return failure == null ? code : exit;
            }
        }
        return exit;
    }

    private TestResult result(
            List<PingCounts> allCounts, boolean interrupted, @Nullable Failure failure) {
        PingCounts first = allCounts.getFirst();
        return new TestResult(
                TestResult.FORMAT,
                "rping",
                failure == null,
                interrupted || (failure != null && failure.status() == ExitStatus.BROKEN),
                failure == null ? null : failure.text(),
                Cli.version(),
                startedAt,
                role,
                allCounts.stream().allMatch(counts -> counts.loopback),
                new TestResult.DeviceUsed(
                        first.device, allCounts.stream().anyMatch(counts -> counts.software)),
                settings,
                first.host,
                null,
                warmup,
                notices,
                allCounts.stream().map(PingCounts::measurement).toList(),
                failure == null ? null : failure.problem(),
                null,
                null);
    }
}
