package org.jperftest.result;

import org.jspecify.annotations.Nullable;

/**
 * The figures for one message size. Rates count only the messages that passed.
 *
 * @param latencyNanos in a bandwidth test: post to completion, sampled
 * @param bandwidth present in bandwidth tests only
 * @param jvm what this end's JVM did inside the measurement
 * @param remoteJvm the same for the peer's
 * @param cpuPercent the whole machine's load, with {@code --cpu_util}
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
        @Nullable Double cpuPercent) {}
