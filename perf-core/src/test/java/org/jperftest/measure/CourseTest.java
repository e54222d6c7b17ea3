package org.jperftest.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CourseTest {
    private static final long MILLISECOND = 1_000_000;
    private static final int DEPTH = 100;

    private static Meter started(long at) {
        var meter = new Meter(DEPTH);
        meter.reset(Quota.count(Quota.ENDLESS, true));
        meter.start(at);
        return meter;
    }

    /** Adds this many messages once in each of so many milliseconds. */
    private static void run(Meter meter, int milliseconds, long messages) {
        for (int i = 0; i < milliseconds; i++) {
            meter.add(messages, meter.end() + MILLISECOND);
            if (meter.isWindowDue()) {
                meter.closeWindow();
            }
        }
    }

    @Test
    void showsTheBestAndTheWorstWindow() {
        Meter meter = started(0);
        run(meter, 50, 1000);
        run(meter, 1, 3000);
        run(meter, 49, 200);

        Course course = Course.of(List.of(meter));

        assertThat(course.rate()).isEqualTo(628_000);
        assertThat(course.peak()).isEqualTo(3e6);
        assertThat(course.worst()).isEqualTo(2e5);
        assertThat(course.intervals()).hasSize(100).startsWith(1e6).endsWith(2e5);
    }

    @Test
    void aWindowHoldsAtLeastOneQueueDepth() {
        Meter meter = started(0);
        run(meter, 1, DEPTH - 10);
        run(meter, 20, 1);

        assertThat(meter.peak()).isEqualTo(DEPTH * 1e3 / 11, within(0.01));
    }

    @Test
    void aRunTooShortForAWindowHasItsAverageAsPeak() {
        Meter meter = started(0);
        meter.add(500, MILLISECOND / 2);

        Course course = Course.of(List.of(meter));

        assertThat(List.of(course.rate(), course.peak(), course.worst())).containsOnly(1e6);
    }

    @Test
    void threadsCountFromTheFirstStartToTheLastEnd() {
        Meter early = started(0);
        Meter late = started(10 * MILLISECOND);
        run(early, 20, 1000);
        run(late, 20, 1000);

        Course course = Course.of(List.of(late, early));

        assertThat(course.messages()).isEqualTo(40_000);
        assertThat(course.nanos()).isEqualTo(30 * MILLISECOND);
        assertThat(course.peak()).isEqualTo(2e6);
        assertThat(course.worst()).isEqualTo(1e6);
    }

    @Test
    void aLongRunKeepsItsShapeAcrossTheClocksWrap() {
        Meter meter = started(Long.MAX_VALUE - 1000 * MILLISECOND);
        run(meter, 100_000, 50_000);
        run(meter, 100_000, 25_000);

        Course course = Course.of(List.of(meter));

        assertThat(course.messages()).isEqualTo(7_500_000_000L);
        assertThat(course.intervals().get(10)).isEqualTo(5e7, within(1.0));
        assertThat(course.intervals().get(90)).isEqualTo(2.5e7, within(1.0));
    }

    @Test
    void aRunThatDoesNotDrainCountsNothingAfterItsTime() {
        var meter = new Meter(DEPTH);
        meter.reset(Quota.time(Duration.ofMillis(10), false, true));
        meter.start(0);
        run(meter, 10, 1000);
        meter.add(1000, 11 * MILLISECOND);

        assertThat(meter.isClosed()).isTrue();
        assertThat(meter.count()).isEqualTo(10_000);
    }
}
