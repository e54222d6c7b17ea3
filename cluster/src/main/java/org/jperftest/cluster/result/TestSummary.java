package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jperftest.spec.TestKind;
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

    /** Of these pairs of one test. Those without a figure do not count. */
    public static TestSummary of(
            TestKind kind,
            int rail,
            String device,
            @Nullable Double portGigabitsPerSecond,
            Stream<PairResult> pairs) {
        boolean latency = kind.isLatency();
        List<PairResult> measured =
                pairs.filter(pair -> !Double.isNaN(pair.value(latency))).toList();
        double[] values = measured.stream().mapToDouble(pair -> pair.value(latency)).toArray();
        boolean any = values.length > 0;
        return new TestSummary(
                kind.tool(),
                rail,
                device,
                values.length,
                latency ? MICROSECONDS : GIGABITS,
                any ? Quantiles.median(DoubleStream.of(values)) : null,
                any ? Quantiles.of(DoubleStream.of(values), latency ? 0.95 : 0.05) : null,
                latency ? worstP99(measured) : null,
                latency ? null : portGigabitsPerSecond);
    }

    private static @Nullable Double worstP99(List<PairResult> pairs) {
        return pairs.stream()
                .map(pair -> requireNonNull(pair.latencyNanos()).knownP99())
                .filter(Objects::nonNull)
                .map(nanos -> nanos / 1e3)
                .max(Double::compare)
                .orElse(null);
    }

    public TestSummary onRail(int other) {
        return new TestSummary(
                test,
                other,
                device,
                pairs,
                unit,
                median,
                fifthWorstPercentile,
                worstP99,
                portGigabitsPerSecond);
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
