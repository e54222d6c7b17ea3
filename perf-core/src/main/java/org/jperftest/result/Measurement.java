package org.jperftest.result;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The figures for one message size. Rates count only the messages that passed.
 *
 * @param latencyNanos in a bandwidth test: post to completion, sampled
 * @param bandwidth present in bandwidth tests only
 * @param jvm what this end's JVM did inside the measurement
 * @param remoteJvm the same for the peer's
 * @param cpuPercent the whole machine's load, with {@code --cpu_util}
 * @param counters the local port's counters that changed, without the warm-up; absent if it has
 *     none
 * @param remoteCounters the same for the peer's port
 * @param directions in a bidirectional test: what this end posted, then what the peer did
 */
public record Measurement(
        long messageBytes,
        long messages,
        double seconds,
        double gigabitsPerSecond,
        double messagesPerSecond,
        Validation validation,
        @Nullable Latency latencyNanos,
        @Nullable BandwidthDetail bandwidth,
        @Nullable Depths depths,
        @Nullable JvmActivity jvm,
        @Nullable JvmActivity remoteJvm,
        @Nullable Double cpuPercent,
        @Nullable Map<String, Long> counters,
        @Nullable Map<String, Long> remoteCounters,
        @Nullable List<Direction> directions) {

    public Measurement withCounters(
            @Nullable Map<String, Long> local, @Nullable Map<String, Long> remote) {
        return new Measurement(
                messageBytes,
                messages,
                seconds,
                gigabitsPerSecond,
                messagesPerSecond,
                validation,
                latencyNanos,
                bandwidth,
                depths,
                jvm,
                remoteJvm,
                cpuPercent,
                local,
                remote,
                directions);
    }
}
