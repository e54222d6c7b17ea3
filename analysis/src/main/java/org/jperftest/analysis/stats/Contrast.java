package org.jperftest.analysis.stats;

/** Two samples of one figure, set against each other by Welch's test. */
public record Contrast(LogSample from, LogSample to) {
    /** The relative change: -0.08 is 8% less. */
    double change() {
        return Math.expm1(difference());
    }

    /** Whether both sides show their noise. */
    public boolean isTestable() {
        return from.runs() > 1 && to.runs() > 1;
    }

    /** The same with at least this many runs on each side. */
    Contrast withRuns(int runs) {
        return new Contrast(from.withRuns(runs), to.withRuns(runs));
    }

    double pValue() {
        if (standardError() == 0) {
            return difference() == 0 ? 1 : 0;
        }
        double t = Math.abs(difference()) / standardError();
        return 2 * LogSample.student(freedom()).cumulativeProbability(-t);
    }

    ConfidenceInterval interval(double alpha) {
        double margin =
                standardError() == 0
                        ? 0
                        : LogSample.criticalValue(freedom(), alpha) * standardError();
        return new ConfidenceInterval(
                Math.expm1(difference() - margin), Math.expm1(difference() + margin));
    }

    private double difference() {
        return to.mean() - from.mean();
    }

    private double standardError() {
        return Math.sqrt(from.squaredError() + to.squaredError());
    }

    private double freedom() {
        double share = from.squaredError() / (from.squaredError() + to.squaredError());
        return 1
                / (share * share / (from.runs() - 1) + (1 - share) * (1 - share) / (to.runs() - 1));
    }
}
