package org.jperftest.analysis.page;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jperftest.analysis.page.Intervals.Outage;
import org.jperftest.analysis.page.internal.Statement;
import org.jperftest.analysis.page.internal.Statement.Tone;
import org.jperftest.analysis.runs.internal.IntervalFile;
import org.jperftest.analysis.runs.internal.IntervalFile.Format;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;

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
        Map<String, Long> counters,
        List<Statement> verdict,
        List<String> notes,
        ExitStatus status) {

    static Timeline read(IntervalFile file) {
        String name = Text.plain(file.path().toString());
        Intervals intervals;
        try {
            intervals =
                    file.format() == Format.CSV
                            ? IntervalCsv.read(file.path())
                            : IntervalHlog.read(file.path());
        } catch (IOException e) {
            throw Failure.broken(
                    name
                            + " cannot be read: "
                            + Text.plain(
                                    String.valueOf(e.getMessage()).lines().findFirst().orElse(""))
                            + ".",
                    "give the file as the tool wrote it.");
        }
        intervals.finish();
        if (intervals.count == 0) {
            throw Failure.broken(
                    name
                            + " has no interval"
                            + (intervals.badLines == 0
                                    ? "."
                                    : ": " + Text.plain(intervals.firstBadLine) + "."),
                    "give the file as the tool wrote it, of a run that lasted an interval.");
        }
        return of(name, file.format(), intervals);
    }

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
                counters,
                // The CSV's intervals may be too long to show an outage that the log has.
                log.outageCount > outageCount
                        ? Stream.concat(log.verdict.stream(), verdict.stream()).toList()
                        : verdict,
                Stream.concat(notes.stream(), log.notes.stream()).toList(),
                Source.gravest(List.of(status, log.status)));
    }

    private static Timeline of(String name, Format format, Intervals intervals) {
        var counters = new LinkedHashMap<String, Long>();
        intervals.totals.forEach(
                (column, values) -> {
                    if (Intervals.isCounter(column) && values.getSum() != 0) {
                        counters.put(column, Math.round(values.getSum()));
                    }
                });
        // The file does not name its transport, and on UC and UD a loss is no damage.
        boolean damaged =
                Intervals.BAD_MESSAGES.stream()
                        .skip(1)
                        .anyMatch(column -> intervals.total(column) > 0);
        boolean justKilled = intervals.badLines == 1 && intervals.endsMidLine;
        var notes = new ArrayList<String>();
        if (intervals.badLines > 0) {
            notes.add(
                    Text.plain(
                            justKilled
                                    ? "Left out: the last line of %s, which a kill may have cut short: %s."
                                            .formatted(name, intervals.firstBadLine)
                                    : "Left out: %s of %s. The first: %s."
                                            .formatted(
                                                    Text.count(intervals.badLines, "line"),
                                                    name,
                                                    intervals.firstBadLine)));
        }
        return new Timeline(
                name,
                format,
                intervals.start(),
                intervals.end(),
                summary(intervals),
                TimeChart.all(intervals, counters),
                intervals.outages(),
                intervals.outageSeconds.getCount(),
                counters,
                verdict(name, intervals, damaged),
                notes,
                damaged
                        ? ExitStatus.DAMAGED
                        : intervals.badLines == 0 || justKilled
                                ? ExitStatus.PASSED
                                : ExitStatus.BROKEN);
    }

    private static List<Statement> verdict(String name, Intervals intervals, boolean damaged) {
        var verdict = new ArrayList<Statement>();
        List<String> bad =
                Intervals.BAD_MESSAGES.stream()
                        .filter(column -> intervals.total(column) > 0)
                        .map(column -> intervals.total(column) + " " + column)
                        .toList();
        if (!bad.isEmpty()) {
            verdict.add(
                    new Statement(
                            damaged ? Tone.BAD : Tone.DOUBTFUL,
                            name + ": of its messages, " + String.join(", ", bad) + "."));
        }
        String length = Text.duration(intervals.end() - intervals.start());
        DoubleSummaryStatistics outages = intervals.outageSeconds;
        verdict.add(
                outages.getCount() == 0
                        ? new Statement(Tone.GOOD, "%s: no outage in %s.".formatted(name, length))
                        : new Statement(
                                Tone.BAD,
                                "%s: %s in %s, %s %s."
                                        .formatted(
                                                name,
                                                Text.count(outages.getCount(), "outage"),
                                                length,
                                                outages.getCount() == 1 ? "of" : "the longest of",
                                                Text.duration(outages.getMax()))));
        return verdict;
    }

    private static Map<String, String> summary(Intervals intervals) {
        var summary = new LinkedHashMap<String, String>();
        summary.put("From", Text.time(Instant.ofEpochSecond((long) intervals.start())));
        summary.put("To", Text.time(Instant.ofEpochSecond((long) intervals.end())));
        summary.put("Intervals", String.valueOf(intervals.count));
        summary.put("Time in outages", Text.duration(intervals.outageSeconds.getSum()));
        DoubleSummaryStatistics gigabits = intervals.totals.get(Intervals.GIGABITS);
        if (gigabits != null) {
            summary.put("Mean of the intervals", Text.number(gigabits.getAverage()) + " Gb/s");
            summary.put("Worst interval", Text.number(gigabits.getMin()) + " Gb/s");
        }
        DoubleSummaryStatistics slowest = intervals.totals.get(Intervals.MAX);
        if (slowest != null) {
            summary.put("Maximum latency", Text.number(slowest.getMax() / 1e3) + " µs");
        }
        return summary;
    }
}
