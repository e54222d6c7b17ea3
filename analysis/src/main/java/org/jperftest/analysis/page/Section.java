package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jperftest.analysis.compare.Comparison;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.LogSample;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.Measurement;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/** The configurations of one kind, as the page's script reads them. */
record Section(Configuration.Kind kind, List<Series> series, List<Row> rows) {
    /** A configuration. */
    record Series(
            String label,
            String test,
            boolean software,
            boolean loopback,
            Map<String, String> origin,
            Map<String, Long> counters,
            Map<String, String> setup) {}

    /**
     * A configuration at one size.
     *
     * @param series an index into the section's series
     * @param figures by the metric's label
     * @param change that of the headline figure
     */
    record Row(
            int series,
            long bytes,
            int runs,
            String headline,
            Map<String, Figure> figures,
            @Nullable Change change,
            String validation,
            Curve percentiles,
            Curve overTime) {}

    record Figure(
            double value, String text, String unit, String interval, @Nullable Change change) {}

    /** A figure against the same one of the series with the index {@code against}. */
    record Change(int against, String text, String interval, String verdict, @Nullable Tone tone) {}

    static Section of(
            Configuration.Kind kind, List<Configuration> configurations, Changes changes) {
        var seriesOf = new IdentityHashMap<Run, Integer>();
        for (int i = 0; i < configurations.size(); i++) {
            for (Run run : configurations.get(i).runs()) {
                seriesOf.put(run, i);
            }
        }
        var rows = new ArrayList<Row>();
        for (Configuration one : configurations) {
            for (var size : Repeats.bySize(one.runs()).entrySet()) {
                Map<Metric, Comparison.Row> verdicts = changes.of(size.getValue(), size.getKey());
                rows.add(row(size.getKey(), size.getValue(), verdicts, seriesOf));
            }
        }
        return new Section(
                kind,
                configurations.stream().map(one -> series(one, configurations)).toList(),
                rows);
    }

    private static Series series(Configuration one, List<Configuration> all) {
        boolean oneOrigin = all.stream().allMatch(other -> other.origin().equals(one.origin()));
        String origin = oneOrigin && all.size() > 1 ? "" : one.origin() + ": ";
        Map<String, String> setup = Setups.summary(one.runs());
        return new Series(
                (origin + one.test() + " " + one.variant()).strip(),
                one.test(),
                Setups.anyOn(DeviceKind.SOFTWARE, one.runs()),
                setup.getOrDefault("loopback", "").contains("true"),
                Origin.of(one.runs()),
                Origin.counters(one.runs()),
                setup);
    }

    private static Row row(
            long bytes,
            Repeats repeats,
            Map<Metric, Comparison.Row> verdicts,
            IdentityHashMap<Run, Integer> seriesOf) {
        var changes = new EnumMap<Metric, Change>(Metric.class);
        verdicts.forEach((metric, row) -> changes.put(metric, change(row, seriesOf)));

        var figures = new LinkedHashMap<String, Figure>();
        for (Metric metric : repeats.metrics()) {
            figures.put(metric.label(), figure(metric, repeats, changes.get(metric)));
        }
        return new Row(
                index(repeats, seriesOf),
                bytes,
                repeats.entries().size(),
                repeats.headline().label(),
                figures,
                changes.get(repeats.headline()),
                validation(repeats),
                Curve.percentiles(repeats),
                Curve.overTime(repeats));
    }

    private static Change change(Comparison.Row row, IdentityHashMap<Run, Integer> seriesOf) {
        // The words for a real change within the threshold hold its size already.
        boolean slight = !row.beyond() && row.tone() != null;
        return new Change(
                index(row.pair().before(), seriesOf),
                slight ? "" : Text.percent(row.finding().change()),
                Changes.interval(row),
                slight ? row.words() : row.verdict().word(),
                row.tone());
    }

    private static int index(Repeats repeats, IdentityHashMap<Run, Integer> seriesOf) {
        return seriesOf.getOrDefault(repeats.first(), 0);
    }

    private static Figure figure(Metric metric, Repeats repeats, @Nullable Change change) {
        if (metric == Metric.MAX) {
            double slowest =
                    repeats.entries().stream()
                            .mapToDouble(entry -> entry.point().values().getOrDefault(metric, 0.0))
                            .max()
                            .orElseThrow();
            return new Figure(slowest, Text.number(slowest), metric.unit(), "", null);
        }
        LogSample sample = repeats.sample(metric).orElseThrow();
        return new Figure(
                sample.typical(),
                Text.number(sample.typical()),
                metric.unit(),
                sample.interval().map(Text::range).orElse(""),
                change);
    }

    /** The levels, the least share of bytes that a run compared, and what was lost. */
    private static String validation(Repeats repeats) {
        List<Validation> seen = repeats.details().stream().map(Measurement::validation).toList();
        var parts = new ArrayList<>(seen.stream().map(Validation::level).distinct().toList());
        double[] shares =
                seen.stream()
                        .map(Validation::bytesCheckedPercent)
                        .filter(Objects::nonNull)
                        .mapToDouble(Double::doubleValue)
                        .sorted()
                        .toArray();
        if (!seen.isEmpty() && shares.length == seen.size()) {
            parts.add(Text.share(shares[0]) + " of bytes");
        }
        long lost =
                seen.stream().mapToLong(one -> Objects.requireNonNullElse(one.lost(), 0L)).sum();
        if (lost > 0) {
            parts.add(lost + " lost");
        }
        return String.join(", ", parts);
    }
}
