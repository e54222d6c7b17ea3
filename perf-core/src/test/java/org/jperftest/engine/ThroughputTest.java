package org.jperftest.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ThroughputTest {
    private static final long MILLISECOND = 1_000_000;
    private static final int DEPTH = 100;

    private static ThroughputMeter started(long at) {
        var meter = new ThroughputMeter(DEPTH, 0);
        meter.reset(RunLimit.count(RunLimit.ENDLESS, RunLimit.Use.MEASURED));
        meter.start(at);
        return meter;
    }

    /** Adds this many messages once in each of so many milliseconds. */
    private static void run(ThroughputMeter meter, int milliseconds, long messages) {
        for (int i = 0; i < milliseconds; i++) {
            meter.add(messages, meter.end() + MILLISECOND);
            if (meter.isWindowDue()) {
                meter.closeWindow(meter.end());
            }
        }
    }

    @Test
    void showsTheBestAndTheWorstWindow() {
        ThroughputMeter meter = started(0);
        run(meter, 50, 1000);
        run(meter, 1, 3000);
        run(meter, 49, 200);

        Throughput throughput = Throughput.of(List.of(meter));

        assertThat(throughput.rate()).isEqualTo(628_000);
        assertThat(throughput.peak()).isEqualTo(3e6);
        assertThat(throughput.worst()).isEqualTo(2e5);
        assertThat(throughput.intervals()).hasSize(100).startsWith(1e6).endsWith(2e5);
    }

    /**
     * The link carries 1,000 messages a millisecond, and the first completion is polled 0.9 ms
     * late.
     */
    @Test
    void aCompletionThatIsPolledLateDoesNotFlatterTheNextWindow() {
        ThroughputMeter meter = started(0);
        meter.add(1000, 1_900_000);
        meter.closeWindow(MILLISECOND);
        meter.add(2000, 3 * MILLISECOND);
        meter.closeWindow(3 * MILLISECOND);

        assertThat(meter.peak()).isEqualTo(1e6);
    }

    @Test
    void aWindowHoldsAtLeastOneQueueDepth() {
        ThroughputMeter meter = started(0);
        run(meter, 1, DEPTH - 10);
        run(meter, 20, 1);

        assertThat(meter.peak()).isEqualTo(DEPTH * 1e3 / 11, within(0.01));
    }

    @Test
    void aRunTooShortForAWindowHasItsAverageAsPeak() {
        ThroughputMeter meter = started(0);
        meter.add(500, MILLISECOND / 2);

        Throughput throughput = Throughput.of(List.of(meter));

        assertThat(List.of(throughput.rate(), throughput.peak(), throughput.worst()))
                .containsOnly(1e6);
    }

    @Test
    void threadsCountFromTheFirstStartToTheLastEnd() {
        ThroughputMeter early = started(0);
        ThroughputMeter late = started(10 * MILLISECOND);
        run(early, 20, 1000);
        run(late, 20, 1000);

        Throughput throughput = Throughput.of(List.of(late, early));

        assertThat(throughput.messages()).isEqualTo(40_000);
        assertThat(throughput.nanos()).isEqualTo(30 * MILLISECOND);
        assertThat(throughput.peak()).isBetween(1.9e6, 2e6);
        assertThat(throughput.worst()).isEqualTo(1e6);
    }

    @Test
    void aLongRunKeepsItsShapeAcrossTheClocksWrap() {
        ThroughputMeter meter = started(Long.MAX_VALUE - 1000 * MILLISECOND);
        run(meter, 100_000, 50_000);
        run(meter, 100_000, 25_000);

        Throughput throughput = Throughput.of(List.of(meter));

        assertThat(throughput.messages()).isEqualTo(7_500_000_000L);
        assertThat(throughput.intervals().get(10)).isEqualTo(5e7, within(1.0));
        assertThat(throughput.intervals().get(90)).isEqualTo(2.5e7, within(1.0));
    }

    @Test
    void aRunThatDoesNotDrainCountsNothingAfterItsTime() {
        var meter = new ThroughputMeter(DEPTH, 0);
        meter.reset(RunLimit.time(Duration.ofMillis(10), false, RunLimit.Use.MEASURED));
        meter.start(0);
        run(meter, 10, 1000);
        meter.add(1000, 11 * MILLISECOND);

        assertThat(meter.isClosed()).isTrue();
        assertThat(meter.count()).isEqualTo(10_000);
    }
}
