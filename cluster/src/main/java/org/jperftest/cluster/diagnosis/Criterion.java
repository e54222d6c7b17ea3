package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingDouble;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.result.Problem;

/**
 * Tells a good test from a bad one, for one symptom.
 *
 * @param reference the figure of a good pair; unused for damage and failures
 */
record Criterion(Suspect.Symptom symptom, double reference, double tolerance) {
    /** How many times the reference a median latency may be. */
    static final double LATENCY_FACTOR = 2;

    /**
     * A test that has been judged.
     *
     * @param ratio its figure over the reference; 1 for damage and failures
     */
    record Judged(PairTest sample, boolean bad, double ratio) {
        int from() {
            return sample.flow().from();
        }

        int to() {
            return sample.flow().to();
        }

        Schedule.Pair pair() {
            return new Schedule.Pair(from(), to());
        }
    }

    /**
     * Takes for the reference the median of the pairs that are as good as the best fifth. That is
     * the plain median unless many pairs are bad: with three of eight nodes behind a slow uplink,
     * most are, and the plain median would be one of them.
     */
    static Criterion ofGoodPairs(
            Suspect.Symptom symptom, List<PairTest> samples, double tolerance) {
        double best =
                Quantiles.of(
                        samples.stream().mapToDouble(PairTest::value),
                        symptom == Suspect.Symptom.LATENCY ? 0.2 : 0.8);
        var nearBest = new Criterion(symptom, best, tolerance);
        return nearBest.relativeTo(
                Quantiles.median(
                        samples.stream()
                                .mapToDouble(PairTest::value)
                                .filter(value -> !nearBest.isBad(value / best))));
    }

    Criterion relativeTo(double other) {
        return new Criterion(symptom, other, tolerance);
    }

    /** Whether the symptom is a matter of degree. */
    boolean comparesFigures() {
        return symptom == Suspect.Symptom.SLOW || symptom == Suspect.Symptom.LATENCY;
    }

    boolean isBad(double ratio) {
        return symptom == Suspect.Symptom.LATENCY ? ratio > LATENCY_FACTOR : ratio < 1 - tolerance;
    }

    /** Empty if the test says nothing about this symptom. */
    Optional<Judged> judge(PairTest sample) {
        if (comparesFigures()) {
            double ratio = sample.value() / reference;
            return Double.isNaN(ratio)
                    ? Optional.empty()
                    : Optional.of(new Judged(sample, isBad(ratio), ratio));
        }
        PairResult figures = sample.result();
        boolean damaged = figures.ended(Problem.Kind.DAMAGE);
        boolean bad =
                symptom == Suspect.Symptom.DAMAGE
                        ? damaged
                        : figures.ended(Problem.Kind.OTHER)
                                || figures.ended(Problem.Kind.UNSUPPORTED);
        return bad || damaged || figures.completed()
                ? Optional.of(new Judged(sample, bad, 1))
                : Optional.empty();
    }

    Comparator<Judged> worstFirst() {
        return comparingDouble(
                test -> symptom == Suspect.Symptom.LATENCY ? -test.ratio() : test.ratio());
    }
}
