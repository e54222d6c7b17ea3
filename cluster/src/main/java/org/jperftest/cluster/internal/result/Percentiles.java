package org.jperftest.cluster.internal.result;

import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/**
 * A latency distribution in nanoseconds, without the percentiles that it has too few samples for.
 */
public record Percentiles(
        long p50, @Nullable Long p99, @Nullable Long p999, long max, long samples) {
    public static Percentiles of(Latency latency) {
        return new Percentiles(
                latency.p50(),
                latency.supports(99) ? latency.p99() : null,
                latency.supports(99.9) ? latency.p999() : null,
                latency.max(),
                latency.samples());
    }
}
