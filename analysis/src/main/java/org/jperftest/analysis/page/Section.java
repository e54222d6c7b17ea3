package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Setup.Fabric;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.stats.Family;
import org.jperftest.analysis.stats.Finding;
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
            Map<String, String> setup) {}

    /**
     * A configuration at one size.
     *
     * @param series an index into the section's series
     * @param figures by the metric's label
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

    record Figure(double value, String text, String unit, String interval) {}

    /** The headline figure against that of the first series that is like it. */
    record Change(int against, String text, String interval, String verdict) {}

    private record Case(int series, long bytes, Repeats repeats, Metric headline) {
        LogSample sample() {
            return repeats.sample(headline).orElseThrow();
        }
    }

    static Section of(Configuration.Kind kind, List<Configuration> configurations) {
        var cases = new ArrayList<Case>();
        for (int i = 0; i < configurations.size(); i++) {
            int series = i;
            Repeats.bySize(configurations.get(i).runs())
                    .forEach(
                            (bytes, repeats) ->
                                    cases.add(
                                            new Case(series, bytes, repeats, repeats.headline())));
        }
        List<Series> series =
                configurations.stream().map(one -> series(one, configurations)).toList();
        Map<Case, Change> changes = changes(cases, configurations, series);
        return new Section(
                kind, series, cases.stream().map(one -> row(one, changes.get(one))).toList());
    }

    private static Series series(Configuration one, List<Configuration> all) {
        boolean oneOrigin = all.stream().allMatch(other -> other.origin().equals(one.origin()));
        String origin = oneOrigin && all.size() > 1 ? "" : one.origin() + ": ";
        Map<String, String> setup = Setups.summary(one.runs());
        return new Series(
                (origin + one.test() + " " + one.variant()).strip(),
                one.test(),
                Setups.anyOn(Fabric.SOFTWARE, one.runs()),
                setup.getOrDefault("loopback", "").contains("true"),
                setup);
    }

    private static Map<Case, Change> changes(
            List<Case> cases, List<Configuration> configurations, List<Series> series) {
        var firstOfItsLike = new HashMap<List<Object>, Case>();
        var references = new LinkedHashMap<Case, Case>();
        for (Case one : cases) {
            List<Object> like =
                    List.of(
                            configurations.get(one.series()).test(),
                            one.bytes(),
                            one.headline(),
                            series.get(one.series()).software());
            Case first = firstOfItsLike.putIfAbsent(like, one);
            if (first != null) {
                references.put(one, first);
            }
        }
        Function<Map.Entry<Case, Case>, Contrast> contrast =
                pair -> new Contrast(pair.getValue().sample(), pair.getKey().sample());
        var family = new Family(references.entrySet().stream().map(contrast).toList());
        return references.entrySet().stream()
                .collect(
                        Collectors.toMap(
                                Map.Entry::getKey,
                                pair ->
                                        change(
                                                pair.getValue(),
                                                family.judge(contrast.apply(pair)))));
    }

    private static Change change(Case reference, Finding finding) {
        double threshold = Finding.USUAL_THRESHOLD_PERCENT / 100.0;
        return new Change(
                reference.series(),
                Text.percent(finding.change()),
                Text.percentRange(finding.interval()),
                finding.interval() == null
                        ? "one run"
                        : finding.verdict(threshold, reference.headline().higherIsBetter()).word());
    }

    private static Row row(Case one, @Nullable Change change) {
        var figures = new LinkedHashMap<String, Figure>();
        for (Metric metric : Metric.values()) {
            one.repeats()
                    .sample(metric)
                    .ifPresent(sample -> figures.put(metric.label(), figure(metric, sample)));
        }
        return new Row(
                one.series(),
                one.bytes(),
                one.repeats().entries().size(),
                one.headline().label(),
                figures,
                change,
                validation(one.repeats()),
                Curve.percentiles(one.repeats()),
                Curve.overTime(one.repeats()));
    }

    private static Figure figure(Metric metric, LogSample sample) {
        return new Figure(
                sample.typical(),
                Text.number(sample.typical()),
                metric.unit(),
                sample.interval().map(Text::range).orElse(""));
    }

    private static String validation(Repeats repeats) {
        List<Validation> seen = repeats.details().stream().map(Measurement::validation).toList();
        String levels =
                seen.stream().map(Validation::level).distinct().collect(Collectors.joining(", "));
        long lost =
                seen.stream().mapToLong(one -> Objects.requireNonNullElse(one.lost(), 0L)).sum();
        return lost > 0 ? levels + ", " + lost + " lost" : levels;
    }
}
