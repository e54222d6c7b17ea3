package org.jperftest.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * A latency distribution in nanoseconds. The percentiles have the histogram's three digits; the
 * minimum, maximum, mean and deviation are exact.
 *
 * @param knownP99 null if there were too few samples for it. So is {@code knownP999}
 * @param histogram HdrHistogram's compressed encoding, in Base64
 */
public record Latency(
        long min,
        @JsonProperty("p50") long median,
        @JsonProperty("p99") @Nullable Long knownP99,
        @JsonProperty("p999") @Nullable Long knownP999,
        long max,
        double mean,
        double stdev,
        long samples,
        @Nullable String histogram) {
    /**
     * With the percentiles that a histogram's samples support. A bucket's edge can lie beyond the
     * exact extremes, so they are kept within those.
     */
    public static Latency of(
            Histogram all,
            long min,
            long max,
            double mean,
            double stdev,
            @Nullable String encoded) {
        long samples = all.getTotalCount();
        return new Latency(
                min,
                Math.clamp(all.getValueAtPercentile(50), min, max),
                samples < fewestSamples(99)
                        ? null
                        : Math.clamp(all.getValueAtPercentile(99), min, max),
                samples < fewestSamples(99.9)
                        ? null
                        : Math.clamp(all.getValueAtPercentile(99.9), min, max),
                max,
                mean,
                stdev,
                samples,
                encoded);
    }

    /** How many samples a percentile takes: 2 for the median, 100 for the 99th. */
    public static long fewestSamples(double percentile) {
        return Math.round(100 / (100 - percentile));
    }

    /** Whether there are enough samples for a percentile. */
    public boolean supports(double percentile) {
        return samples >= fewestSamples(percentile);
    }

    /**
     * The median. Throws an IllegalStateException unless the samples {@linkplain #supports support}
     * it.
     */
    public long p50() {
        return supported(50, median);
    }

    /** The 99th percentile. Throws likewise. */
    public long p99() {
        return supported(99, knownP99);
    }

    /** The 99.9th percentile. Throws likewise. */
    public long p999() {
        return supported(99.9, knownP999);
    }

    private long supported(double percentile, @Nullable Long nanos) {
        if (nanos == null || !supports(percentile)) {
            throw new IllegalStateException(
                    "Cannot tell: it takes %s or more latency samples, and there are %s."
                            .formatted(fewestSamples(percentile), samples));
        }
        return nanos;
    }
}
