package org.jperftest.cluster.result;

import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/**
 * A latency distribution in nanoseconds, without the percentiles that it has too few samples for.
 */
public record Percentiles(
        long p50, @Nullable Long p99, @Nullable Long p999, long max, long samples) {
    public static Percentiles of(Latency latency) {
        return new Percentiles(
                latency.median(),
                latency.knownP99(),
                latency.knownP999(),
                latency.max(),
                latency.samples());
    }
}
