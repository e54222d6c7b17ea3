package org.jperftest.result;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one end saw in one interval of a running test.
 *
 * @param time the interval's end
 * @param latencyNanos absent if this end took no sample in it; it has no histogram
 * @param validation the change in both ends' counts
 * @param counters the change in each of the local port's counters, also where that is 0
 */
public record Interval(
        Instant time,
        double seconds,
        long messages,
        double gigabitsPerSecond,
        @Nullable Latency latencyNanos,
        Validation validation,
        Map<String, Long> counters) {
    public double messagesPerSecond() {
        return messages / seconds;
    }
}
