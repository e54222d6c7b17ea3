package org.jperftest.cluster.result;

import com.fasterxml.jackson.databind.util.StdConverter;
import java.util.Map;
import java.util.Objects;
import org.jperftest.result.Problem;

/** A pair's problem in JSON: its cause, and one of five kinds by what it says of the fabric. */
public final class ProblemJson {
    /** An abandoned test was stopped or lost a node, which says nothing of its other node. */
    private static final Map<Problem.Kind, String> NAMES =
            Map.of(
                    Problem.Kind.DAMAGE,
                    "damage",
                    Problem.Kind.LIMIT,
                    "limit",
                    Problem.Kind.UNSUPPORTED,
                    "unsupported",
                    Problem.Kind.INTERRUPTED,
                    "abandoned");

    private ProblemJson() {}

    record Stored(String kind, String cause) {}

    /** Every kind without a name of its own is {@code failed}. */
    public static final class ToFile extends StdConverter<Problem, Stored> {
        @Override
        public Stored convert(Problem problem) {
            Problem.Kind kind =
                    problem.kind() == Problem.Kind.USAGE
                            ? Problem.Kind.UNSUPPORTED
                            : problem.kind();
            return new Stored(NAMES.getOrDefault(kind, "failed"), problem.cause());
        }
    }

    static final class FromFile extends StdConverter<Stored, Problem> {
        @Override
        public Problem convert(Stored stored) {
            Problem.Kind kind =
                    NAMES.keySet().stream()
                            .filter(known -> Objects.equals(NAMES.get(known), stored.kind()))
                            .findAny()
                            .orElse(Problem.Kind.OTHER);
            return new Problem(kind, null, null, String.valueOf(stored.cause()), "");
        }
    }
}
