package org.jperftest.rping;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import org.HdrHistogram.Histogram;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/** The distribution of round trips, in constant memory. */
final class RoundTrips {
    private static final long LONGEST_NANOS = 3_600_000_000_000L;

    private final Histogram histogram = new Histogram(LONGEST_NANOS, 3);
    private long min = Long.MAX_VALUE;
    private long max;
    private double mean;
    private double squares;

    void record(long nanos) {
        histogram.recordValue(Math.min(nanos, LONGEST_NANOS));
        min = Math.min(min, nanos);
        max = Math.max(max, nanos);
        double before = nanos - mean;
        mean += before / histogram.getTotalCount();
        squares += before * (nanos - mean);
    }

    /** Null without a sample. */
    @Nullable Latency summary() {
        long samples = histogram.getTotalCount();
        if (samples == 0) {
            return null;
        }
        var buffer = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(buffer);
        return new Latency(
                min,
                percentile(50),
                percentile(99),
                percentile(99.9),
                max,
                mean,
                Math.sqrt(squares / samples),
                samples,
                Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length)));
    }

    private long percentile(double percent) {
        return Math.clamp(histogram.getValueAtPercentile(percent), min, max);
    }
}
