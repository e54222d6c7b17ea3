package org.jperftest.session;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.jperftest.engine.Samples;
import org.jperftest.host.PortCounters;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Interval;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.Measurement;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jperftest.spec.Observer;
import org.junit.jupiter.api.Test;

class SoakTest {
    private static final int DAY = 86_400;

    @Test
    void aDayOfIntervalsKeepsOnlyItsWorst() {
        var seen = new ArrayList<WeakReference<Interval>>();
        var intervals =
                new Intervals(
                        EmptyFindings.of("interval=1"),
                        new Observer() {
                            @Override
                            public void sampled(Interval interval) {
                                seen.add(new WeakReference<>(interval));
                            }
                        });
        PortCounters none = PortCounters.read("shm0", 1);
        var samples = new Histogram(1);
        var first = new Intervals.Reading(0, Instant.EPOCH, 0, Tally.EMPTY, none);
        intervals.begin(1000, first);
        var waits = new ProgressWatch(first, 1, 10);
        long messages = 0;
        for (int second = 1; second <= DAY; second++) {
            messages += second == 40_000 ? 0 : 125_000;
            intervals.next(
                    new Intervals.Reading(
                            second * 1_000_000_000L,
                            Instant.ofEpochSecond(second),
                            messages,
                            Tally.EMPTY,
                            none),
                    samples,
                    waits);
        }
        System.gc();
        assertThat(seen).hasSize(DAY);
        assertThat(seen.stream().map(WeakReference::get).filter(Objects::nonNull))
                .singleElement()
                .isSameAs(intervals.worst());
        assertThat(requireNonNull(intervals.worst()).time())
                .isEqualTo(Instant.ofEpochSecond(40_000));
    }

    @Test
    void aDayOfPeriodsFitsTheRowsAndLosesNothing() {
        var rows = new Rows();
        int periods = DAY / 5;
        for (int period = 0; period < periods; period++) {
            double rate = period == 7 ? 0 : 100;
            rows.add(
                    new Measurement(
                            8,
                            (long) (rate * 5),
                            5,
                            rate,
                            rate,
                            new Validation(
                                    "sequence", 500L, 1L, 0L, 0L, 0L, null, null, null, null),
                            null,
                            new BandwidthDetail(rate, rate, 5, List.of(rate), 0, 0),
                            null,
                            null,
                            null,
                            null,
                            Map.of("counters/symbol_error", 2L),
                            null,
                            null));
        }
        assertThat(rows.all()).hasSize(Rows.MOST).allMatch(row -> row.seconds() <= 40 * 5);
        Measurement day = rows.all().stream().reduce(Rows::merge).orElseThrow();
        assertThat(day.seconds()).isEqualTo(DAY);
        assertThat(day.messages()).isEqualTo(500L * (periods - 1));
        assertThat(day.validation().lost()).isEqualTo(periods);
        assertThat(day.counters()).containsEntry("counters/symbol_error", 2L * periods);
        assertThat(requireNonNull(day.bandwidth()).worstGigabitsPerSecond()).isZero();
        assertThat(requireNonNull(rows.all().getFirst().bandwidth()).intervalGigabitsPerSecond())
                .contains(0.0);
    }

    @Test
    void mergedLatenciesAreThoseOfAllSamples() {
        Samples fast = Samples.empty();
        Samples slow = Samples.empty();
        LongStream.range(0, 990).forEach(i -> fast.record(1000 + i));
        LongStream.range(0, 20).forEach(i -> slow.record(90_000 + i));
        assertThat(
                        Samples.merge(
                                requireNonNull(Samples.summarize(List.of(fast))),
                                requireNonNull(Samples.summarize(List.of(slow)))))
                .usingRecursiveComparison()
                .withEqualsForType((a, b) -> Math.abs(a - b) < 1e-6, Double.class)
                .isEqualTo(Samples.summarize(List.of(fast, slow)));
    }

    @Test
    void portErrorsAreThoseOfBothEndsAndNoTraffic() {
        Findings findings =
                EmptyFindings.of("max=port-errors=3,port-errors=2 min=bandwidth=90%,bandwidth=91%");
        Measurement row =
                new Measurement(
                        8,
                        1,
                        1,
                        90.5,
                        1,
                        Validation.OFF,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null);
        findings.add(row, new long[0]);
        var judge =
                new LimitJudge(
                        findings,
                        new Protocol.Totals(
                                null,
                                new RowCounters.Total(
                                        Map.of(
                                                "counters/port_xmit_data",
                                                900L,
                                                "hw_counters/rcvd_rnr_err",
                                                9L,
                                                "counters/symbol_error",
                                                1L),
                                        List.of())),
                        new Protocol.Totals(
                                null,
                                new RowCounters.Total(
                                        Map.of("hw_counters/out_of_sequence", 2L), List.of())));
        assertThat(judge.checks())
                .extracting(LimitCheck::met)
                .containsExactly(true, false, true, false);
    }
}
