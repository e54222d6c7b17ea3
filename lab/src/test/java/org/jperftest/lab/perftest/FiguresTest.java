package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Figures against simnic's truth, by bounds that hold however slow or busy the host is. */
@Tag("simnic")
class FiguresTest {
    @Test
    void rareSpikesShowInTheTailAndNotInTheMedian() {
        Latency latency = latency("-n 5000", "500:20000000");
        assertThat(latency.samples()).isEqualTo(5000);
        assertThat(latency.p50()).isLessThan(10_000_000);
        assertThat(latency.p999()).isGreaterThan(19_900_000);
        assertThat(latency.max()).isGreaterThanOrEqualTo(20_000_000);
    }

    /** One read takes 500 ms, and keeps the other 400 of the schedule waiting. */
    @Test
    void aScheduleCountsTheReadsThatAStallHeldBack() {
        assertThat(latency("-n 900 --rate 2000", "500:500000000").mean())
                .isGreaterThan(400 * 300e6 / 900);
    }

    @Test
    void neitherAverageNorPeakBeatsTheLink() {
        End client = End.process("write-bw", "-n 3000").env("SIMNIC_GBPS", 5);
        Measurement row =
                Pair.run(End.ours("write-bw", ""), client).checked(3000).client().measurement();
        assertThat(row.gigabitsPerSecond()).isLessThanOrEqualTo(5.001);
        assertThat(requireNonNull(row.bandwidth()).peakGigabitsPerSecond())
                .isBetween(row.gigabitsPerSecond(), 5.1);
    }

    @ParameterizedTest
    @CsvSource({
        "send-bw, --rate_limit 0.08192, 1",
        "write-bw, --rate_limit 9.765625 --rate_units M -q 4, 4",
        "read-bw, --rate_limit 10000 --rate_units p -l 8, 1"
    })
    void aRateLimitIsNeverExceeded(String tool, String tenThousandPerSecond, int queuePairs) {
        Pair pair = Pair.run(tool, "-s 1024 -n 800 " + tenThousandPerSecond);
        assertThat(pair.checked(800L * queuePairs).client().measurement().messagesPerSecond())
                .isLessThanOrEqualTo(10_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"send-bw", "write-bw", "read-lat"})
    void tenTimesTheMessagesAllocateNoMore(String tool) {
        long few = allocated(tool, 100_000);
        // Under a hundredth of a byte for each further message.
        assertThat(allocated(tool, 1_000_000)).isLessThan(few + 9_000);
    }

    private static long allocated(String tool, int messages) {
        Ended both = End.process(tool, "-s 64 --warmup 20 -n " + messages).loopback().expect(0);
        Measurement row = both.measurement();
        return requireNonNull(row.jvm()).allocatedBytes()
                + requireNonNull(row.remoteJvm()).allocatedBytes();
    }

    private static Latency latency(String flags, String spike) {
        End client = End.process("read-lat", flags).env("SIMNIC_SPIKE", spike);
        Pair pair = Pair.run(End.ours("read-lat", ""), client).expect(0);
        return requireNonNull(pair.client().measurement().latencyNanos());
    }
}
