package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/**
 * One test between two nodes.
 *
 * @param from whose data was measured; in a latency test, who posted
 */
public record PairResult(
        String test,
        int rail,
        String from,
        String to,
        @Nullable Double seconds,
        @Nullable Double gigabitsPerSecond,
        @Nullable Double messagesPerSecond,
        @Nullable Validation validation,
        @Nullable Percentiles latencyNanos,
        @Nullable Trouble problem) {

    public PairResult {
        requireNonNull(test);
        requireNonNull(from);
        requireNonNull(to);
    }

    /** Whether it ran to its end with sound data, so that its figures count. */
    public boolean completed() {
        return problem == null || problem.kind() == Trouble.Kind.LIMIT;
    }
}
