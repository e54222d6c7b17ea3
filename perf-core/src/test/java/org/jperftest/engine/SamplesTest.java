package org.jperftest.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.jperftest.result.Latency;
import org.junit.jupiter.api.Test;

class SamplesTest {
    private static Samples of(int rawCapacity, long... nanos) {
        var samples = new Samples(rawCapacity, null);
        samples.reset(true);
        Arrays.stream(nanos).forEach(samples::record);
        return samples;
    }

    @Test
    void keepsTheTrueExtremesAndJitterBelowAMicrosecond() {
        Latency latency =
                Samples.summarize(
                        List.of(of(0, 1_234_561, 1_234_563), of(0, 1_234_565, 1_234_567)));

        assertThat(latency.min()).isEqualTo(1_234_561);
        assertThat(latency.max()).isEqualTo(1_234_567);
        assertThat(latency.mean()).isEqualTo(1_234_564);
        assertThat(latency.stdev()).isEqualTo(Math.sqrt(5), within(1e-6));
        assertThat(latency.median()).isBetween(latency.min(), latency.max());
    }

    @Test
    void theEncodedHistogramHoldsEverySample() throws Exception {
        Latency latency =
                Samples.summarize(List.of(of(0, LongStream.rangeClosed(1, 1000).toArray())));

        Histogram decoded =
                Histogram.decodeFromCompressedByteBuffer(
                        ByteBuffer.wrap(Base64.getDecoder().decode(latency.histogram())), 0);

        assertThat(decoded.getTotalCount()).isEqualTo(1000);
        assertThat(List.of(latency.p50(), latency.p99(), latency.p999()))
                .containsExactly(500L, 990L, 999L);
    }

    @Test
    void aSampleBeyondTheHistogramStillSetsTheMaximum() {
        long twoHours = TimeUnit.HOURS.toNanos(2);

        assertThat(Samples.summarize(List.of(of(0, 5, twoHours))).max()).isEqualTo(twoHours);
    }

    @Test
    void aNewRunForgetsTheLast() {
        Samples samples = of(2, 900, 800, 700);
        assertThat(samples.raw()).containsExactly(900, 800);

        samples.reset(true);

        assertThat(samples.raw()).isEmpty();
        assertThat(Samples.summarize(List.of(samples))).isNull();
    }
}
