package org.jperftest.analysis.page;

import static java.util.stream.Collectors.toSet;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jperftest.analysis.compare.Comparison;
import org.jperftest.analysis.compare.Comparison.Row;
import org.jperftest.analysis.compare.ComparisonSummary;
import org.jperftest.analysis.compare.Pair;
import org.jperftest.analysis.compare.Side;
import org.jperftest.analysis.compare.SlowHosts;
import org.jperftest.analysis.compare.Subject;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.sweep.Ranking;
import org.jperftest.analysis.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Every change on the page. A path is set against the first one that has its tests, by the code of
 * {@code compare}. Within a path, hosts are compared with others of the same set-up, and the
 * combinations of a sweep against the first of them.
 */
final class Changes {
    /** A figure that is worse beyond the threshold, for the top of the page. */
    record Loss(
            String path,
            String test,
            long bytes,
            String metric,
            String unit,
            String before,
            String after,
            String change,
            String interval,
            String verdict,
            @Nullable Tone tone) {}

    final List<Statement> statements = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    private final double threshold;
    private final List<Loss> losses = new ArrayList<>();

    /** By identity, since repeats with equal figures are equal records. */
    private final IdentityHashMap<Run, List<Row>> byFirstRun = new IdentityHashMap<>();

    Changes(List<Source> sources, double threshold) {
        this.threshold = threshold;
        var firstWith = new HashMap<String, Integer>();
        var paths = new HashMap<String, Integer>();
        for (int i = 0; i < sources.size(); i++) {
            for (String test : sources.get(i).tests().keySet()) {
                firstWith.putIfAbsent(test, i);
                paths.merge(test, 1, Integer::sum);
            }
        }
        for (int candidate = 0; candidate < sources.size(); candidate++) {
            Source source = sources.get(candidate);
            for (int baseline = 0; baseline < candidate; baseline++) {
                compare(
                        side(sources.get(baseline), firstWith, baseline, baseline),
                        side(source, firstWith, baseline, candidate),
                        sources.size() > 2);
            }
            for (String test : source.tests().keySet()) {
                withinOnePath(source, test, paths.getOrDefault(test, 0) == 1, sources.size() > 1);
            }
        }
    }

    /** The verdicts on these runs, by metric. Empty for a reference. */
    Map<Metric, Row> of(Repeats repeats, long bytes) {
        var rows = new TreeMap<Metric, Row>();
        byFirstRun.getOrDefault(repeats.first(), List.of()).stream()
                .filter(row -> row.pair().subject().bytes() == bytes)
                .forEach(row -> rows.put(row.pair().metric(), row));
        return rows;
    }

    /** Regressions first. */
    List<Loss> losses() {
        return losses.stream()
                .sorted(Comparator.comparing(loss -> loss.tone() != Tone.BAD))
                .toList();
    }

    static String interval(Row row) {
        return row.finding().interval() == null
                ? "one run"
                : Text.percentRange(row.finding().interval());
    }

    /** Without the tests for which another path is the baseline. */
    private static Side side(Source source, Map<String, Integer> firstWith, int baseline, int own) {
        var tests = new TreeMap<>(source.tests());
        tests.keySet()
                .removeIf(
                        test ->
                                !List.of(baseline, own)
                                        .contains(firstWith.getOrDefault(test, own)));
        return new Side(source.label(), tests);
    }

    private void compare(Side baseline, Side candidate, boolean nameInNotes) {
        Comparison comparison = Comparison.of(baseline, candidate, threshold);
        String both = candidate.label() + " against " + baseline.label() + ": ";
        if (comparison.rows().isEmpty()) {
            if (baseline.tests().keySet().stream().anyMatch(candidate.tests()::containsKey)) {
                say(Tone.DOUBTFUL, both + "Cannot tell. They have no figure in common.");
            }
            return;
        }
        if (comparison.mixesSoftwareAndHardware()) {
            say(
                    Tone.DOUBTFUL,
                    both + "Not compared, since one ran on a software device and one on hardware.");
            return;
        }
        remember(comparison.rows());
        var summary = new ComparisonSummary(comparison);
        summary.notes().forEach(note -> notes.add((nameInNotes ? both : "") + note));
        summary.losses()
                .forEach(row -> losses.add(loss(nameInNotes ? candidate.label() : "", row)));
        statements.add(summary.statement(both));
    }

    /** The table shows these changes only if no other path has the test. */
    private void withinOnePath(Source source, String test, boolean inTable, boolean namePath) {
        String prefix = namePath ? source.label() + ": " : "";
        List<Configuration> configurations =
                source.configurations().stream().filter(one -> one.test().equals(test)).toList();
        SlowHosts hosts =
                SlowHosts.among(List.of(source.tests().getOrDefault(test, List.of())), threshold);
        hosts.statement(prefix).ifPresent(statements::add);
        boolean onlyHostsVary =
                hosts.rows().stream().map(row -> row.pair().subject().variant()).distinct().count()
                        == configurations.size() - 1;
        if (!onlyHostsVary || configurations.size() == 1) {
            rank(source, configurations, prefix + (source.tests().size() > 1 ? test + ": " : ""));
        }
        if (inTable) {
            List<Row> rows = onlyHostsVary ? hosts.rows() : againstFirst(configurations);
            remember(rows);
            worseTails(rows, configurations, prefix);
        }
    }

    private void rank(Source source, List<Configuration> configurations, String prefix) {
        // As in the sweep itself, a combination that damaged data has no rank.
        Set<Path> damaged =
                source.rejected().stream()
                        .filter(one -> one.kind() == UnusableFile.Kind.DAMAGED)
                        .map(one -> one.file().resolveSibling(""))
                        .collect(toSet());
        var ranked = new LinkedHashMap<String, List<Run>>();
        for (Configuration one : configurations) {
            boolean sizeVaries = configurations.size() == 1;
            for (Run run : one.runs()) {
                if (!damaged.contains(run.file().resolveSibling(""))) {
                    String label =
                            sizeVaries && run.points().size() == 1
                                    ? "size=" + run.points().getFirst().bytes()
                                    : one.variant();
                    ranked.computeIfAbsent(label, _ -> new ArrayList<>()).add(run);
                }
            }
        }
        // The parameters of a benchmark are cases to measure, and no choices.
        if (configurations.getFirst().kind() != Configuration.Kind.JMH) {
            new Ranking(ranked, configurations.getFirst().headline())
                    .statement(prefix)
                    .ifPresent(statements::add);
        }
    }

    private List<Row> againstFirst(List<Configuration> configurations) {
        var first = new HashMap<Long, Repeats>();
        var pairs = new ArrayList<Pair>();
        for (Configuration one : configurations) {
            for (var size : Repeats.bySize(one.runs()).entrySet()) {
                Repeats reference = first.putIfAbsent(size.getKey(), size.getValue());
                if (reference != null) {
                    var subject = new Subject(one.test(), one.variant(), size.getKey());
                    pairs.addAll(Pair.all(subject, reference, size.getValue()));
                }
            }
        }
        pairs.removeIf(Pair::mixesFabrics);
        return Comparison.judge(pairs, threshold);
    }

    /** A ranking by the median would hide them. The worse tail may be the reference's own. */
    private void worseTails(List<Row> rows, List<Configuration> configurations, String prefix) {
        List<Row> changed =
                rows.stream().filter(row -> row.beyond() && row.tone() != null).toList();
        Set<Subject> otherMedian =
                changed.stream()
                        .map(Row::pair)
                        .filter(pair -> pair.metric() == Metric.P50)
                        .map(Pair::subject)
                        .collect(toSet());
        var variants = new IdentityHashMap<Run, String>();
        configurations.forEach(one -> one.runs().forEach(run -> variants.put(run, one.variant())));
        var tails = new ArrayList<String>();
        for (Row row : Comparison.worstFirst(changed.stream())) {
            Pair pair = row.pair();
            if (Set.of(Metric.P99, Metric.P999).contains(pair.metric())
                    && !otherMedian.contains(pair.subject())) {
                tails.add(row.phrase() + " than " + variants.get(pair.before().first()));
            }
        }
        if (!tails.isEmpty()) {
            say(
                    Tone.DOUBTFUL,
                    prefix
                            + "The tails differ where the medians do not: "
                            + Text.shortList(tails, 3)
                            + ".");
        }
    }

    private void remember(List<Row> rows) {
        for (Row row : rows) {
            byFirstRun.computeIfAbsent(row.pair().after().first(), _ -> new ArrayList<>()).add(row);
        }
    }

    private void say(Tone tone, String text) {
        statements.add(Statement.of(tone, text));
    }

    private static Loss loss(String path, Row row) {
        Pair pair = row.pair();
        return new Loss(
                path,
                (pair.subject().test() + " " + pair.subject().variant()).strip(),
                pair.subject().bytes(),
                pair.metric().label(),
                pair.metric().unit(),
                Text.number(pair.contrast().from().typical()),
                Text.number(pair.contrast().to().typical()),
                Text.percent(row.finding().change()),
                interval(row),
                row.words(),
                row.tone());
    }
}
