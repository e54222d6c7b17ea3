package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jperftest.spec.Limit;

/**
 * Tells a good test from a bad one, for one fault.
 *
 * @param expected the figure of a good test; NaN for one that is not to be judged
 * @param stallNanos a test stalled if its longest request took this much longer than its median
 */
record Criterion(
        Fault fault, ToDoubleFunction<Flow> expected, double tolerance, double stallNanos) {
    /**
     * A test that has been judged.
     *
     * @param ratio its figure over the expected one; 1 where figures are not compared
     */
    record Judged(PairTest sample, boolean bad, double ratio, boolean stalled) {
        int from() {
            return sample.flow().from();
        }

        int to() {
            return sample.flow().to();
        }

        Schedule.Pair pair() {
            return sample.flow().pair();
        }

        /** How many times worse than expected it is. */
        double severity() {
            return sample.flow().test().kind().isLatency() ? ratio : 1 / ratio;
        }
    }

    static final Comparator<Judged> WORST_FIRST = comparingDouble(test -> -test.severity());

    /** For a fault that a test either has or has not. */
    static Criterion of(Fault fault) {
        return new Criterion(fault, _ -> Double.NaN, 0, Double.NaN);
    }

    Criterion expecting(double figure) {
        return expecting(_ -> figure);
    }

    Criterion expecting(ToDoubleFunction<Flow> figure) {
        return new Criterion(fault, figure, tolerance, stallNanos);
    }

    Criterion scaledBy(double factor) {
        return new Criterion(
                fault, flow -> factor * expected.applyAsDouble(flow), tolerance, stallNanos);
    }

    boolean isBad(double ratio) {
        return fault == Fault.LATENCY ? ratio > Diagnosis.LATENCY_FACTOR : ratio < 1 - tolerance;
    }

    /** Empty if the test says nothing about this fault. */
    Optional<Judged> judge(PairTest sample) {
        PairResult result = sample.result();
        if (fault.comparesFigures()) {
            double ratio = sample.value() / expected.applyAsDouble(sample.flow());
            return Double.isNaN(ratio)
                    ? Optional.empty()
                    : Optional.of(
                            new Judged(
                                    sample, isBad(ratio), ratio, longestWait(result) > stallNanos));
        }
        boolean damaged = result.ended(Problem.Kind.DAMAGE);
        boolean bad =
                switch (fault) {
                    case DAMAGE -> damaged;
                    case FAILURE -> result.failed();
                    case LOSS -> losesTooMuch(sample);
                    default -> result.ended(Problem.Kind.LIMIT);
                };
        return bad || damaged || result.completed()
                ? Optional.of(new Judged(sample, bad, 1, false))
                : Optional.empty();
    }

    /** With --max loss, that limit says how much is too much. */
    static boolean losesTooMuch(PairTest sample) {
        return sample.result().completed()
                && sample.result().lost() > 0
                && sample.flow().test().settings().limits().stream()
                        .noneMatch(limit -> limit.figure() == Limit.Figure.LOSS);
    }

    /** By how many nanoseconds the longest request exceeded the median; NaN without samples. */
    static double longestWait(PairResult result) {
        Latency latency = result.latencyNanos();
        return latency == null ? Double.NaN : (double) (latency.max() - latency.median());
    }
}
