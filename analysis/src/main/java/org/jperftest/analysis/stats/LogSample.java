package org.jperftest.analysis.stats;

import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** The logarithms of one figure over repeated runs, each taken after adding {@code offset}. */
public record LogSample(int runs, double mean, double variance, double offset) {
    /** The chance of a false alarm that every interval and test allows. */
    static final double ALPHA = 0.05;

    public static LogSample of(double[] values, double offset) {
        double[] logs = Arrays.stream(values).map(value -> Math.log(value + offset)).toArray();
        return new LogSample(logs.length, StatUtils.mean(logs), StatUtils.variance(logs), offset);
    }

    /** The geometric mean. */
    public double typical() {
        return Math.exp(mean) - offset;
    }

    /** Student's 95% interval for {@link #typical}, which takes two runs. */
    public Optional<ConfidenceInterval> interval() {
        if (runs < 2) {
            return Optional.empty();
        }
        double margin = criticalValue(runs - 1, ALPHA) * Math.sqrt(squaredError());
        return Optional.of(
                new ConfidenceInterval(
                        Math.exp(mean - margin) - offset, Math.exp(mean + margin) - offset));
    }

    LogSample withRuns(int atLeast) {
        return new LogSample(Math.max(runs, atLeast), mean, variance, offset);
    }

    double squaredError() {
        return variance / runs;
    }

    static double criticalValue(double freedom, double alpha) {
        return -student(freedom).inverseCumulativeProbability(alpha / 2);
    }

    static TDistribution student(double freedom) {
        return new TDistribution(null, freedom); // Without a generator, which is slow to seed.
    }
}
