package org.jperftest.result;

import org.jspecify.annotations.Nullable;

/**
 * A latency distribution in nanoseconds. The percentiles have the histogram's three digits; the
 * minimum, maximum, mean and deviation are exact.
 *
 * @param histogram HdrHistogram's compressed encoding, in Base64
 */
public record Latency(
        long min,
        long p50,
        long p99,
        long p999,
        long max,
        double mean,
        double stdev,
        long samples,
        @Nullable String histogram) {
    /**
     * Whether there are enough samples for a percentile: 100 for the 99th, 1,000 for the 99.9th.
     * One that they cannot support is left out of a result file, and so is 0 in a record read from
     * one.
     */
    public boolean supports(double percentile) {
        return samples >= Math.round(100 / (100 - percentile));
    }
}
