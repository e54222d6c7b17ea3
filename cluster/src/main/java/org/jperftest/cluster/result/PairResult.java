package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import org.jperftest.api.Outcome;
import org.jperftest.result.Direction;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.Problem;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/**
 * One test between two nodes. One that broke off may have counts and no rates.
 *
 * @param from whose data was measured; in a latency test, who posted
 * @param latencyNanos with its histogram only in a probe, and never in the file
 * @param expected the figure that it is held to, in Gb/s or microseconds
 * @param problem of one of the kinds that {@link ProblemJson} names
 */
public record PairResult(
        String test,
        int rail,
        String from,
        String to,
        @Nullable Integer flowLabel,
        @Nullable Double seconds,
        @Nullable Double gigabitsPerSecond,
        @Nullable Double messagesPerSecond,
        @Nullable Validation validation,
        @Nullable Latency latencyNanos,
        @Nullable Double expected,
        @Nullable Grade grade,
        @JsonSerialize(converter = ProblemJson.ToFile.class)
                @JsonDeserialize(converter = ProblemJson.FromFile.class)
                @Nullable Problem problem) {

    public PairResult {
        requireNonNull(test);
        requireNonNull(from);
        requireNonNull(to);
    }

    /** What one end knows of a test. Rank 0 adds which it was, with {@link #between}. */
    public static PairResult of(Outcome outcome, boolean withHistogram) {
        Problem problem = outcome.problem().orElse(null);
        Validation all = outcome.hasResult() ? outcome.result().validation() : null;
        if (!outcome.hasResult() || outcome.result().results().isEmpty()) {
            return of(null, null, null, all, null, problem);
        }
        Measurement row = outcome.result().results().getLast();
        // With -b the other direction has a test of its own.
        Direction own =
                row.directions() == null
                        ? new Direction(
                                row.messages(), row.gigabitsPerSecond(), 0, row.messagesPerSecond())
                        : row.directions().getFirst();
        return of(
                row.seconds(),
                row.bandwidth() == null ? null : own.gigabitsPerSecond(),
                own.messagesPerSecond(),
                all,
                row.latencyNanos() == null || withHistogram
                        ? row.latencyNanos()
                        : brief(row.latencyNanos()),
                problem);
    }

    public static PairResult of(
            @Nullable Double seconds,
            @Nullable Double gigabitsPerSecond,
            @Nullable Double messagesPerSecond,
            @Nullable Validation validation,
            @Nullable Latency latencyNanos,
            @Nullable Problem problem) {
        return new PairResult(
                "",
                0,
                "",
                "",
                null,
                seconds,
                gigabitsPerSecond,
                messagesPerSecond,
                validation,
                latencyNanos,
                null,
                null,
                problem);
    }

    private static Latency brief(Latency latency) {
        return new Latency(
                0,
                latency.median(),
                latency.knownP99(),
                latency.knownP999(),
                latency.max(),
                0,
                0,
                latency.samples(),
                null);
    }

    /** A test without figures. */
    public static PairResult none(Problem.Kind kind, String cause) {
        return of(null, null, null, null, null, new Problem(kind, null, null, cause, ""));
    }

    public PairResult between(
            String tool,
            int onRail,
            String sender,
            String receiver,
            @Nullable Integer label,
            @Nullable Double heldTo,
            @Nullable Grade verdict) {
        return new PairResult(
                tool,
                onRail,
                sender,
                receiver,
                label,
                seconds,
                gigabitsPerSecond,
                messagesPerSecond,
                validation,
                latencyNanos,
                heldTo,
                verdict,
                problem);
    }

    /** The messages that never arrived. Only on UC and UD does a test complete with any. */
    public long lost() {
        return validation == null ? 0 : requireNonNullElse(validation.lost(), 0L);
    }

    /** Whether it broke off for a reason that may lie in the fabric. */
    public boolean failed() {
        return ended(Problem.Kind.OTHER) || ended(Problem.Kind.UNSUPPORTED);
    }

    public boolean ended(Problem.Kind kind) {
        return problem != null && problem.kind() == kind;
    }

    /** Whether it ran to its end with sound data, so that its figures count. */
    public boolean completed() {
        return problem == null || ended(Problem.Kind.LIMIT);
    }

    /** The median latency in microseconds, or Gb/s. NaN if it has no figure that counts. */
    public double value(boolean latency) {
        if (!completed()) {
            return Double.NaN;
        }
        if (latency) {
            return latencyNanos == null ? Double.NaN : latencyNanos.median() / 1e3;
        }
        return requireNonNullElse(gigabitsPerSecond, Double.NaN);
    }
}
