package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import org.jperftest.api.Outcome;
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
 * @param problem of one of the kinds that {@link ProblemJson} names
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
        @Nullable Latency latencyNanos,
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
            return new PairResult("", 0, "", "", null, null, null, all, null, problem);
        }
        Measurement row = outcome.result().results().getLast();
        Latency latency = row.latencyNanos();
        return new PairResult(
                "",
                0,
                "",
                "",
                row.seconds(),
                row.bandwidth() == null ? null : row.gigabitsPerSecond(),
                row.messagesPerSecond(),
                all,
                latency == null || withHistogram
                        ? latency
                        : new Latency(
                                0,
                                latency.median(),
                                latency.knownP99(),
                                latency.knownP999(),
                                latency.max(),
                                0,
                                0,
                                latency.samples(),
                                null),
                problem);
    }

    /** A test without figures. */
    public static PairResult none(Problem.Kind kind, String cause) {
        return new PairResult(
                "",
                0,
                "",
                "",
                null,
                null,
                null,
                null,
                null,
                new Problem(kind, null, null, cause, ""));
    }

    public PairResult between(String tool, int onRail, String sender, String receiver) {
        return new PairResult(
                tool,
                onRail,
                sender,
                receiver,
                seconds,
                gigabitsPerSecond,
                messagesPerSecond,
                validation,
                latencyNanos,
                problem);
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
