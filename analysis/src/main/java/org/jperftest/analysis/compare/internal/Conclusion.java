package org.jperftest.analysis.compare.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jperftest.analysis.compare.internal.Comparison.Row;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.stats.Family;
import org.jperftest.analysis.stats.Verdict;
import org.jperftest.analysis.text.Text;

/** What a comparison comes to, in the words that {@code compare} and {@code report} both use. */
public record Conclusion(Comparison comparison) {
    private static final int MOST_NAMES_SHOWN = 8;
    private static final int USUAL_RUNS = 5;

    public String sentence() {
        long regressions = comparison.regressions();
        String answer =
                regressions > 0
                        ? Text.count(regressions, "regression")
                        : comparison.undecided().isEmpty()
                                ? "No regression"
                                : "Cannot tell whether there is a regression";
        int unpaired = comparison.pairing().unpaired();
        return "%s beyond %s. Gated figures: %s%s."
                .formatted(
                        answer,
                        Text.threshold(comparison.threshold()),
                        Arrays.stream(Verdict.values())
                                .filter(verdict -> gatedWith(verdict) > 0)
                                .map(verdict -> gatedWith(verdict) + " " + verdict.word())
                                .collect(Collectors.joining(", ")),
                        unpaired == 0 ? "" : ", " + unpaired + " not compared");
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

    private static void list(List<String> notes, String heading, List<String> names) {
        if (!names.isEmpty()) {
            int shown = Math.min(names.size(), MOST_NAMES_SHOWN);
            notes.add(
                    "%s: %s%s."
                            .formatted(
                                    heading,
                                    String.join("; ", names.subList(0, shown)),
                                    shown < names.size()
                                            ? "; and " + (names.size() - shown) + " more"
                                            : ""));
        }
    }

    private long gatedWith(Verdict verdict) {
        return comparison.rows().stream()
                .filter(row -> row.pair().gated() && row.verdict() == verdict)
                .count();
    }
}
