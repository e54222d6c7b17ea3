package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * One test on one rail, over the pairs that completed it.
 *
 * @param unit {@code Gb/s}, or {@code us} of median latency
 * @param fifthWorstPercentile the value that 5% of the pairs are worse than
 * @param worstP99 in microseconds
 */
public record TestSummary(
        String test,
        int rail,
        String device,
        int pairs,
        String unit,
        @Nullable Double median,
        @Nullable Double fifthWorstPercentile,
        @Nullable Double worstP99,
        @Nullable Double portGigabitsPerSecond) {
    public static final String GIGABITS = "Gb/s";
    public static final String MICROSECONDS = "us";

    public TestSummary {
        requireNonNull(test);
        requireNonNull(unit);
    }

    public boolean measuresLatency() {
        return unit.equals(MICROSECONDS);
    }

    /** Such as {@code 98%} or {@code 0.25%}, of a port whose rate is known. */
    public String shareOfPort(double gigabits) {
        double percent = 100 * gigabits / requireNonNull(portGigabitsPerSecond);
        return (percent < 10 ? "%.2g%%" : "%.0f%%").formatted(percent);
    }

    public boolean covers(PairResult pair) {
        return pair.rail() == rail && pair.test().equals(test);
    }

    /** A pair's figure in this unit; NaN if it has none that counts. */
    public double valueOf(PairResult pair) {
        return pair.value(measuresLatency());
    }
}
