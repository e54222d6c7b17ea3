package org.jperftest.result;

import java.util.List;

/**
 * How a bandwidth test went over time.
 *
 * @param peakGigabitsPerSecond the best window of at least 1 ms and one queue depth
 * @param worstGigabitsPerSecond the worst such window
 * @param intervalGigabitsPerSecond the run cut into equal intervals of {@code intervalSeconds}
 * @param receiverStalls how often a ring of receives, or of credits, ran dry
 * @param bouncedBytes bytes copied to fit {@code --sge} pieces to the device
 */
public record BandwidthDetail(
        double peakGigabitsPerSecond,
        double worstGigabitsPerSecond,
        double intervalSeconds,
        List<Double> intervalGigabitsPerSecond,
        long receiverStalls,
        long bouncedBytes) {}
