package org.jperftest.analysis.compare;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jperftest.analysis.compare.Comparison.Row;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.stats.ChangeVerdict;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.stats.Family;
import org.jperftest.analysis.text.Text;

/** What a comparison comes to, in the words that {@code compare} and {@code report} both use. */
public record ComparisonSummary(Comparison comparison) {
    private static final int MOST_NAMES_SHOWN = 8;
    private static final int MOST_REGRESSIONS_NAMED = 3;
    private static final int USUAL_RUNS = 5;

    /**
     * It names the regressions, the tails that are worse, and what is slower within the threshold.
     */
    public Statement statement(String prefix) {
        List<Row> regressions = losses().stream().filter(Row::regression).toList();
        List<Row> ungated = losses().stream().filter(row -> !row.regression()).toList();
        List<Row> slight =
                Comparison.worstFirst(
                        comparison.rows().stream()
                                .filter(
                                        row ->
                                                row.pair().gated()
                                                        && row.verdict() == ChangeVerdict.WORSE
                                                        && !row.beyond()));
        String answer =
                !regressions.isEmpty()
                        ? Text.count(regressions.size(), "regression")
                        : comparison.undecided().isEmpty()
                                ? "No regression"
                                : "Cannot tell whether there is a regression";
        int unpaired = comparison.pairing().unpaired();
        String text =
                "%s%s beyond %s%s.%s%s Gated figures: %s%s."
                        .formatted(
                                prefix,
                                answer,
                                Text.threshold(comparison.threshold()),
                                phrases(": ", regressions, MOST_REGRESSIONS_NAMED, ""),
                                phrases(" Worse, though not gated: ", ungated, 1, "."),
                                phrases(" ", slight, 1, "."),
                                Arrays.stream(ChangeVerdict.values())
                                        .filter(verdict -> gatedWith(verdict) > 0)
                                        .map(verdict -> gatedWith(verdict) + " " + verdict.word())
                                        .collect(Collectors.joining(", ")),
                                unpaired == 0 ? "" : ", " + unpaired + " not compared");
        boolean doubtful = comparison.isUnsure() || !ungated.isEmpty() || !slight.isEmpty();
        return Statement.of(
                !regressions.isEmpty() ? Tone.BAD : doubtful ? Tone.DOUBTFUL : Tone.GOOD, text);
    }

    /**
     * What is worse beyond the threshold, but for a peak or mean that follows a regression beside
     * it.
     */
    public List<Row> losses() {
        Set<Subject> regressed =
                comparison.rows().stream()
                        .filter(Row::regression)
                        .map(row -> row.pair().subject())
                        .collect(toSet());
        return Comparison.worstFirst(
                comparison.rows().stream()
                        .filter(Row::isLoss)
                        .filter(
                                row ->
                                        row.regression()
                                                || !Set.of(Metric.PEAK, Metric.MEAN)
                                                        .contains(row.pair().metric())
                                                || !regressed.contains(row.pair().subject())));
    }

    /** What a reader must know besides. */
    public List<String> notes() {
        var notes = new ArrayList<String>();
        list(notes, "Only in the baseline, so not compared", comparison.pairing().onlyInBaseline());
        list(
                notes,
                "Only in the candidate, so not compared",
                comparison.pairing().onlyInCandidate());
        if (comparison.rows().stream().anyMatch(row -> row.finding().interval() == null)) {
            notes.add(
                    "With one run on a side there is no interval: the threshold alone decides, and"
                            + " noise can pass for a change or hide one.");
        }
        if (!comparison.undecided().isEmpty()) {
            notes.add(runsThatWouldTell());
        }
        return notes;
    }

    private String runsThatWouldTell() {
        Family family = Comparison.family(comparison.pairing().pairs(), true);
        int needed = 0;
        int moreBefore = 0;
        int moreAfter = 0;
        for (Row row : comparison.undecided()) {
            Contrast contrast = row.pair().contrast();
            int runs =
                    contrast.isTestable()
                            ? family.runsToDecide(
                                    contrast,
                                    comparison.threshold(),
                                    row.pair().metric().higherIsBetter())
                            : USUAL_RUNS;
            needed = Math.max(needed, runs);
            moreBefore = Math.max(moreBefore, runs - contrast.from().runs());
            moreAfter = Math.max(moreAfter, runs - contrast.to().runs());
        }
        String undecided = Text.count(comparison.undecided().size(), "gated figure");
        if (needed > Family.MOST_RUNS) {
            return "For %s, not even %d runs a side would tell. More or longer runs on quieter hosts, or a higher --threshold, may."
                    .formatted(undecided, Family.MOST_RUNS);
        }
        return "More or longer runs would tell for %s: about %d a side, which is %d more of the baseline and %d more of the candidate."
                .formatted(undecided, needed, moreBefore, moreAfter);
    }

    private static String phrases(String before, List<Row> rows, int most, String after) {
        return rows.isEmpty()
                ? ""
                : before + Text.shortList(rows.stream().map(Row::phrase).toList(), most) + after;
    }

    private static void list(List<String> notes, String heading, List<String> names) {
        if (!names.isEmpty()) {
            notes.add(heading + ": " + Text.shortList(names, MOST_NAMES_SHOWN) + ".");
        }
    }

    private long gatedWith(ChangeVerdict verdict) {
        return comparison.rows().stream()
                .filter(row -> row.pair().gated() && row.verdict() == verdict)
                .count();
    }
}
