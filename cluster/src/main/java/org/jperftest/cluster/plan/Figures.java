package org.jperftest.cluster.plan;

import org.jperftest.cluster.result.Percentiles;
import org.jperftest.cluster.result.Trouble;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/**
 * What came of one test. A test that broke off may have counts and no rates.
 *
 * @param histogram HdrHistogram's compressed encoding in Base64, of a probe only
 */
public record Figures(
        @Nullable Double seconds,
        @Nullable Double gigabitsPerSecond,
        @Nullable Double messagesPerSecond,
        @Nullable Percentiles latencyNanos,
        @Nullable String histogram,
        @Nullable Validation validation,
        @Nullable Trouble problem) {

    public static Figures none(Trouble.Kind kind, String cause) {
        return new Figures(null, null, null, null, null, null, new Trouble(kind, cause));
    }

    public boolean ended(Trouble.Kind kind) {
        return problem != null && problem.kind() == kind;
    }

    /** Whether it ran to its end with sound data, so that its figures count. */
    public boolean completed() {
        return problem == null || ended(Trouble.Kind.LIMIT);
    }
}
