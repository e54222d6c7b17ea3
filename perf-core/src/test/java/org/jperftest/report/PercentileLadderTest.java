package org.jperftest.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.jperftest.result.Latency;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PercentileLadderTest {
    private static List<String> ladder(LongStream nanos) {
        long[] sorted = nanos.sorted().toArray();
        var histogram = new Histogram(5);
        Arrays.stream(sorted).forEach(histogram::recordValue);
        var bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(bytes);
        String encoded = Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
        return PercentileLadder.lines(
                new Latency(
                        sorted[0],
                        0,
                        null,
                        null,
                        sorted[sorted.length - 1],
                        0,
                        0,
                        sorted.length,
                        encoded));
    }

    @Test
    void showsEachPercentileWithABarOnALogScale() {
        assertThat(ladder(LongStream.rangeClosed(1, 100).map(i -> i * 1000)))
                .containsExactly(
                        "Percentiles of 100 samples (bars on a log scale):",
                        "  min             1.00 us  #",
                        "  p50            50.00 us  " + "#".repeat(34),
                        "  p90            90.00 us  " + "#".repeat(39),
                        "  p99            99.00 us  " + "#".repeat(40),
                        "  max           100.00 us  " + "#".repeat(40));
    }

    @ParameterizedTest
    @CsvSource({"1,min", "2,p50", "99,p90", "999,p99", "1000,p99.9", "10000,p99.99"})
    void endsAtTheLastPercentileThatTheSamplesSupport(int samples, String last) {
        assertThat(ladder(LongStream.range(0, samples)).reversed().get(1))
                .startsWith("  " + last + " ");
    }
}
