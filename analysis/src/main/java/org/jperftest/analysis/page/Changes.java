package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.analysis.compare.internal.Comparison;
import org.jperftest.analysis.compare.internal.Comparison.Row;
import org.jperftest.analysis.compare.internal.Conclusion;
import org.jperftest.analysis.compare.internal.Pair;
import org.jperftest.analysis.compare.internal.Side;
import org.jperftest.analysis.compare.internal.Subject;
import org.jperftest.analysis.page.internal.Statement;
import org.jperftest.analysis.page.internal.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.stats.Verdict;
import org.jperftest.analysis.text.Text;

/**
 * Every change on the page. A path is set against the first one that has its tests, by the code of
 * {@code compare}. The configurations of a test that only one path has, as in a single sweep, are
 * set against the first of them.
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
            boolean regression) {}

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
            withinOnePath(
                    source.configurations().stream()
                            .filter(one -> paths.getOrDefault(one.test(), 0) == 1)
                            .toList());
        }
    }

    /** The verdicts on these runs, by metric. Empty for a reference. */
    Map<Metric, Row> of(Repeats repeats, long bytes) {
        var rows = new TreeMap<Metric, Row>();
        byFirstRun.getOrDefault(repeats.runs().getFirst(), List.of()).stream()
                .filter(row -> row.pair().subject().bytes() == bytes)
                .forEach(row -> rows.put(row.pair().metric(), row));
        return rows;
    }

    /** Regressions first. */
    List<Loss> losses() {
        return losses.stream().sorted(Comparator.comparing(loss -> !loss.regression())).toList();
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
        var conclusion = new Conclusion(comparison);
        conclusion.notes().forEach(note -> notes.add((nameInNotes ? both : "") + note));

        List<Row> worse =
                comparison.rows().stream().filter(row -> isLoss(row, comparison)).toList();
        worse.forEach(row -> losses.add(loss(nameInNotes ? candidate.label() : "", row)));
        long ungated = worse.stream().filter(row -> !row.regression()).count();
        boolean doubtful =
                ungated > 0
                        || !comparison.undecided().isEmpty()
                        || comparison.pairing().unpaired() > 0;
        say(
                comparison.regressions() > 0 ? Tone.BAD : doubtful ? Tone.DOUBTFUL : Tone.GOOD,
                both
                        + conclusion.sentence()
                        + (ungated == 0
                                ? ""
                                : " Worse, though not gated: "
                                        + Text.count(ungated, "figure")
                                        + "."));
    }

    /** A peak or a mean that only follows a regression beside it adds nothing. A tail does. */
    private boolean isLoss(Row row, Comparison comparison) {
        if (row.verdict() != Verdict.WORSE || !row.finding().exceeds(threshold)) {
            return false;
        }
        Metric metric = row.pair().metric();
        return row.regression()
                || (metric != Metric.PEAK && metric != Metric.MEAN)
                || comparison.rows().stream()
                        .noneMatch(
                                other ->
                                        other.regression()
                                                && other.pair()
                                                        .subject()
                                                        .equals(row.pair().subject()));
    }

    private void withinOnePath(List<Configuration> configurations) {
        var first = new HashMap<Subject, Repeats>();
        var pairs = new ArrayList<Pair>();
        for (Configuration one : configurations) {
            Repeats.bySize(one.runs())
                    .forEach(
                            (bytes, repeats) -> {
                                var subject = new Subject(one.test(), "", bytes);
                                Repeats reference = first.putIfAbsent(subject, repeats);
                                if (reference != null) {
                                    pairs.addAll(Pair.all(subject, reference, repeats));
                                }
                            });
        }
        pairs.removeIf(Pair::mixesFabrics);
        remember(Comparison.judge(pairs, threshold));
    }

    private void remember(List<Row> rows) {
        for (Row row : rows) {
            byFirstRun
                    .computeIfAbsent(row.pair().after().runs().getFirst(), _ -> new ArrayList<>())
                    .add(row);
        }
    }

    private void say(Tone tone, String text) {
        statements.add(new Statement(tone, text));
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
                row.regression());
    }
}
