package org.jperftest.analysis.page;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.IntervalSeries;
import org.jperftest.analysis.runs.IntervalSeries.Bucket;
import org.jspecify.annotations.Nullable;

/** One chart of a timeline: lines over one list of times. */
record TimeChart(String title, String remark, String unit, List<Double> x, List<Line> lines) {
    private static final int MOST_COUNTERS_DRAWN = 10;

    /** A value is null where nothing was measured. */
    record Line(String label, List<@Nullable Double> y) {}

    /** The same, titled with the file that it comes from. */
    TimeChart from(String file) {
        return new TimeChart(title + " in " + file, remark, unit, x, lines);
    }

    static List<TimeChart> all(IntervalSeries intervals, Map<String, Long> counters) {
        boolean merged = intervals.perBucket() > 1;
        String each = merged ? "each point is " + intervals.perBucket() + " intervals" : "";
        // A latency test moves so few bytes that its messages say more.
        DoubleSummaryStatistics gigabits = intervals.totals.get(IntervalSeries.GIGABITS);
        boolean inGigabits =
                gigabits != null
                        && (gigabits.getMax() >= 0.1
                                || !intervals.totals.containsKey(IntervalSeries.MESSAGES));
        String rate = inGigabits ? IntervalSeries.GIGABITS : IntervalSeries.MESSAGES;
        var rates =
                new ArrayList<>(
                        List.of(
                                line(
                                        intervals,
                                        merged ? "mean" : "interval",
                                        rate,
                                        DoubleSummaryStatistics::getAverage)));
        if (merged) {
            rates.add(line(intervals, "worst interval", rate, DoubleSummaryStatistics::getMin));
        }
        List<Line> latencies =
                List.of(
                        line(
                                intervals,
                                merged ? "mean p50" : "p50",
                                IntervalSeries.P50,
                                values -> values.getAverage() / 1e3),
                        line(
                                intervals,
                                merged ? "worst p99" : "p99",
                                IntervalSeries.P99,
                                values -> values.getMax() / 1e3),
                        line(
                                intervals,
                                "max",
                                IntervalSeries.MAX,
                                values -> values.getMax() / 1e3));
        // Counters of traffic move in every interval, and would flatten those of errors.
        Stream<String> events =
                Stream.concat(
                        IntervalSeries.BAD_MESSAGES.stream()
                                .filter(column -> intervals.total(column) > 0),
                        counters.keySet().stream()
                                .filter(column -> isRare(intervals, column))
                                .limit(MOST_COUNTERS_DRAWN));
        List<Double> x =
                intervals.buckets.stream()
                        .map(bucket -> Math.round(bucket.middle() * 1e3) / 1e3)
                        .toList();
        return Stream.of(
                        chart("Throughput", each, inGigabits ? "Gb/s" : "messages/s", x, rates),
                        chart("Latency", each, "us", x, latencies),
                        chart(
                                "Bad messages and rare port events",
                                each,
                                "count",
                                x,
                                events.map(
                                                column ->
                                                        line(
                                                                intervals,
                                                                column,
                                                                column,
                                                                DoubleSummaryStatistics::getSum))
                                        .toList()))
                .filter(chart -> !chart.lines.isEmpty())
                .toList();
    }

    private static TimeChart chart(
            String title, String remark, String unit, List<Double> x, List<Line> lines) {
        return new TimeChart(
                title,
                remark,
                unit,
                x,
                lines.stream().filter(line -> line.y.stream().anyMatch(Objects::nonNull)).toList());
    }

    private static Line line(
            IntervalSeries intervals,
            String label,
            String column,
            ToDoubleFunction<DoubleSummaryStatistics> figure) {
        var y = new ArrayList<@Nullable Double>();
        for (Bucket bucket : intervals.buckets) {
            DoubleSummaryStatistics values = bucket.columns.get(column);
            y.add(
                    values == null
                            ? null
                            : BigDecimal.valueOf(figure.applyAsDouble(values))
                                    .round(new MathContext(5))
                                    .doubleValue());
        }
        return new Line(label, y);
    }

    private static boolean isRare(IntervalSeries intervals, String column) {
        long steady =
                intervals.buckets.stream()
                        .map(bucket -> bucket.columns.get(column))
                        .filter(values -> values != null && values.getMin() > 0)
                        .count();
        return steady < intervals.buckets.size() / 2;
    }
}
