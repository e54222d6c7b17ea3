package org.jperftest.toolkit.serve;

import static java.util.Objects.requireNonNull;

import org.jperftest.result.Failure;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.session.Verdict;

/** Words a connection's outcome for the server's log. */
final class LogLine {
    private LogLine() {}

    static String of(Verdict outcome) {
        Failure failure = outcome.failure();
        TestResult result = outcome.result();
        if (result == null) {
            return "refused: " + cause(requireNonNull(failure));
        }
        String test = result.tool() + " on " + result.device().name();
        if (failure != null) {
            return test + " failed (exit " + failure.status().code() + "): " + cause(failure);
        }
        return test
                + " passed"
                + (result.results().isEmpty() ? "" : ": " + figure(result.results().getLast()));
    }

    private static String figure(Measurement row) {
        Latency latency = row.latencyNanos();
        String messages = row.messages() + " x " + row.messageBytes() + " B";
        if (row.bandwidth() != null) {
            return messages + ", %.4g Gb/s".formatted(row.gigabitsPerSecond());
        }
        return latency == null
                ? messages
                : messages + ", median %.2f us".formatted(latency.median() / 1e3);
    }

    private static String cause(Failure failure) {
        return failure.text().lines().findFirst().orElse("");
    }
}
