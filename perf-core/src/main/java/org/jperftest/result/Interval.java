package org.jperftest.result;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one end saw in one interval of a running test.
 *
 * @param time the interval's end
 * @param messages those that arrived intact, as far as this end can know
 * @param latencyNanos absent if this end took no sample in it; it has no histogram
 * @param validation the change in both ends' counts
 * @param counters the change in each of the local port's counters, also where that is 0
 * @param damaged whether the test has by now seen something that its transport rules out
 * @param longestWaitSeconds the longest time without progress that reaches into this interval
 * @param outages the waits that were too long. One that goes on comes again in the next interval,
 *     with the same start
 */
public record Interval(
        Instant time,
        double seconds,
        long messages,
        double gigabitsPerSecond,
        @Nullable Latency latencyNanos,
        Validation validation,
        Map<String, Long> counters,
        boolean damaged,
        double longestWaitSeconds,
        List<Wait> outages) {

    /** A time in which no message got through. */
    public record Wait(Instant from, Instant to) {
        /** Covers a lost time slice, and the 0.2 s that UC and UD wait for a run's last message. */
        private static final double SLACK_SECONDS = 0.4;

        /** Whether a wait is too long for a link on which progress should take this long. */
        public static boolean isOutage(double seconds, double expectedSeconds) {
            return seconds > SLACK_SECONDS + 2 * expectedSeconds;
        }
    }

    public double messagesPerSecond() {
        return messages / seconds;
    }
}
