package org.jperftest.analysis.page;

import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.IntervalFile;
import org.jperftest.analysis.runs.IntervalFile.Format;
import org.jperftest.analysis.runs.IntervalSeries;
import org.jperftest.analysis.runs.IntervalSeries.Outage;
import org.jperftest.analysis.text.Text;

/**
 * One run over time, as the page's script reads it.
 *
 * @param from in seconds since 1970, as all times here
 * @param outages the longest thousand
 */
record Timeline(
        String name,
        Format format,
        double from,
        double to,
        Map<String, String> summary,
        List<TimeChart> charts,
        List<Outage> outages,
        long outageCount,
        Map<String, Long> counters) {

    /** The same, but the --hlog of a run is drawn inside the timeline of its --csv. */
    static List<Timeline> joined(List<Timeline> all) {
        var joined = new ArrayList<>(all);
        for (Timeline log : all) {
            List<Timeline> partners = joined.stream().filter(csv -> csv.isOfTheRunOf(log)).toList();
            if (partners.size() == 1) {
                joined.set(joined.indexOf(partners.getFirst()), partners.getFirst().with(log));
                joined.remove(log);
            }
        }
        return joined;
    }

    private boolean isOfTheRunOf(Timeline log) {
        double overlap = Math.min(to, log.to) - Math.max(from, log.from);
        return format == Format.CSV
                && log.format == Format.HLOG
                && overlap > Math.max(to - from, log.to - log.from) / 2;
    }

    private Timeline with(Timeline log) {
        Stream<TimeChart> more = log.charts.stream().map(one -> one.from(log.name));
        return new Timeline(
                name,
                format,
                from,
                to,
                summary,
                Stream.concat(charts.stream(), more).toList(),
                outages,
                outageCount,
                counters);
    }

    static Timeline of(IntervalFile file, IntervalSeries intervals) {
        var counters = new LinkedHashMap<String, Long>();
        intervals.totals.forEach(
                (column, values) -> {
                    if (IntervalSeries.isCounter(column) && values.getSum() != 0) {
                        counters.put(column, Math.round(values.getSum()));
                    }
                });
        return new Timeline(
                Text.plain(file.path().toString()),
                file.format(),
                intervals.start(),
                intervals.end(),
                summary(intervals),
                TimeChart.all(intervals, counters),
                intervals.outages(),
                intervals.outageSeconds.getCount(),
                counters);
    }

    private static Map<String, String> summary(IntervalSeries intervals) {
        var summary = new LinkedHashMap<String, String>();
        summary.put("From", Text.time(Instant.ofEpochSecond((long) intervals.start())));
        summary.put("To", Text.time(Instant.ofEpochSecond((long) intervals.end())));
        summary.put("Intervals", String.valueOf(intervals.count()));
        summary.put("Time in outages", Text.duration(intervals.outageSeconds.getSum()));
        DoubleSummaryStatistics gigabits = intervals.totals.get(IntervalSeries.GIGABITS);
        if (gigabits != null) {
            summary.put("Mean of the intervals", Text.number(gigabits.getAverage()) + " Gb/s");
            summary.put("Worst interval", Text.number(gigabits.getMin()) + " Gb/s");
        }
        DoubleSummaryStatistics slowest = intervals.totals.get(IntervalSeries.MAX);
        if (slowest != null) {
            summary.put("Maximum latency", Text.number(slowest.getMax() / 1e3) + " µs");
        }
        return summary;
    }
}
