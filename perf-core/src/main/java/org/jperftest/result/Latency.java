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
        @Nullable String histogram) {}
