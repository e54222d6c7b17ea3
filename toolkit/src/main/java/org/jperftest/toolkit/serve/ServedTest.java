package org.jperftest.toolkit.serve;

import static java.util.Objects.requireNonNull;

import java.util.function.BooleanSupplier;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Greeting;
import org.jperftest.connect.Link;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.session.Conclusion;
import org.jperftest.session.Observer;
import org.jperftest.session.Session;

/** Runs one client's test in this JVM, and words its line of the log. */
record ServedTest(Terms terms, BooleanSupplier stopping) {
    /**
     * Returns the line for the log.
     *
     * @param admission runs once the client has named its test, and refuses it by throwing
     * @param beforeTeardown runs once the verdict is known
     */
    String run(Link link, Greeting peer, Runnable admission, Runnable beforeTeardown) {
        try (var session =
                new Session(
                        link,
                        peer,
                        false,
                        terms.timeout(),
                        terms.environment(stopping),
                        Observer.NONE)) {
            Conclusion conclusion =
                    session.serve(
                            kind -> {
                                admission.run();
                                return terms.settings(kind);
                            });
            beforeTeardown.run();
            return describe(conclusion);
        }
    }

    static String refusal(Failure failure) {
        return "refused: " + cause(failure);
    }

    private static String describe(Conclusion conclusion) {
        TestResult result = conclusion.result();
        Failure failure = conclusion.failure();
        if (result == null) {
            return refusal(requireNonNull(failure));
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
                : messages + ", median %.2f us".formatted(latency.p50() / 1e3);
    }

    private static String cause(Failure failure) {
        return failure.text().lines().findFirst().orElse("");
    }
}
