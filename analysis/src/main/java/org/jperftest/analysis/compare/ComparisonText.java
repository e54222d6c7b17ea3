package org.jperftest.analysis.compare;

import static org.jperftest.analysis.text.Table.Column.numbers;
import static org.jperftest.analysis.text.Table.Column.words;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jperftest.analysis.compare.Comparison.Row;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.stats.Interval;
import org.jperftest.analysis.stats.Verdict;
import org.jperftest.analysis.text.Csv;
import org.jperftest.analysis.text.Table;
import org.jperftest.analysis.text.Text;

/** A comparison as plain text, Markdown or CSV. */
record ComparisonText(Comparison comparison, List<String> inputNotes) {
    private static final int MOST_UNPAIRED_SHOWN = 8;
    private static final String CSV_HEADINGS =
            "baseline candidate test settings bytes metric unit baseline_value candidate_value"
                + " baseline_runs candidate_runs change_percent low_percent high_percent verdict"
                + " gated regression software";

    String plain() {
        return document(Text::plain, "", Table::plain, true);
    }

    String markdown() {
        return document(Text::markdown, "- ", Table::markdown, true);
    }

    /** All but the figures, to go with the CSV. */
    String context() {
        return document(Text::plain, "", Table::plain, false);
    }

    String csv() {
        var rows = new ArrayList<List<Object>>();
        rows.add(List.of((Object[]) CSV_HEADINGS.split(" ")));
        boolean software = comparison.involvesSoftware();
        comparison.rows().forEach(row -> rows.add(csvRow(row, software)));
        return Csv.write(rows);
    }

    private String document(
            UnaryOperator<String> escape,
            String bullet,
            Function<Table, String> draw,
            boolean withFigures) {
        Function<List<String>, String> list =
                lines ->
                        lines.stream()
                                .map(line -> bullet + escape.apply(line) + "\n")
                                .collect(Collectors.joining());
        var parts = new ArrayList<String>();
        parts.add(
                list.apply(
                        List.of(
                                "Baseline:  " + comparison.baseline().describe(),
                                "Candidate: " + comparison.candidate().describe())));
        Table differences = differences();
        parts.add(
                differences.isEmpty()
                        ? "The recorded set-ups do not differ.\n"
                        : draw.apply(differences));
        if (withFigures) {
            parts.add(draw.apply(figures()));
        }
        parts.add(list.apply(notes()));
        parts.add(conclusion() + "\n");
        parts.removeIf(String::isEmpty);
        return String.join("\n", parts);
    }

    private Table differences() {
        var table = new Table(words("Set-up"), words("Baseline"), words("Candidate"), words("In"));

        comparison
                .differences()
                .forEach(
                        (difference, tests) ->
                                table.add(
                                        difference.name(),
                                        difference.baseline(),
                                        difference.candidate(),
                                        where(tests)));
        return table;
    }

    private String where(List<String> tests) {
        if (tests.size() == comparison.tests().size()) {
            return "";
        }
        return tests.size() > 3 ? Text.count(tests.size(), "test") : String.join(", ", tests);
    }

    private Table figures() {
        var table =
                new Table(
                        words("Test"),
                        words("Settings"),
                        numbers("Bytes"),
                        words("Metric"),
                        numbers("Baseline"),
                        numbers("Candidate"),
                        numbers("Runs"),
                        numbers("Change"),
                        numbers("95% interval"),
                        words("Verdict"));
        for (Row row : comparison.rows()) {
            Pair pair = row.pair();
            Contrast contrast = pair.contrast();
            table.add(
                    pair.test(),
                    pair.variant(),
                    bytes(pair),
                    pair.metric().label() + " " + pair.metric().unit(),
                    Text.number(contrast.from().typical()),
                    Text.number(contrast.to().typical()),
                    contrast.from().runs() + "/" + contrast.to().runs(),
                    Text.percent(row.finding().change()),
                    Text.percentRange(row.finding().interval()),
                    row.verdict().word() + consequence(row));
        }
        return table;
    }

    private static String consequence(Row row) {
        if (row.verdict() != Verdict.WORSE) {
            return "";
        }
        if (row.regression()) {
            return ": REGRESSION";
        }
        return row.pair().gated() ? " (within threshold)" : " (not gated)";
    }

    private List<String> notes() {
        var notes = new ArrayList<>(inputNotes);
        unpaired(notes, "baseline", comparison.pairing().onlyInBaseline);
        unpaired(notes, "candidate", comparison.pairing().onlyInCandidate);
        if (comparison.mixesSoftwareAndHardware()) {
            notes.add("Forced: this sets a software device against hardware.");
        }
        if (comparison.rows().stream().anyMatch(row -> row.finding().interval() == null)) {
            notes.add(
                    "With one run on a side there is no interval: the threshold alone decides, and"
                            + " noise can pass for a change. Compare folders of 5 runs each.");
        }
        if (gatedWith(Verdict.INCONCLUSIVE) > 0) {
            notes.add("Inconclusive figures are too noisy to tell. More or longer runs will help.");
        }
        return notes;
    }

    private static void unpaired(List<String> notes, String side, List<String> names) {
        if (!names.isEmpty()) {
            int shown = Math.min(names.size(), MOST_UNPAIRED_SHOWN);
            notes.add(
                    "Only in the %s, so not compared: %s%s."
                            .formatted(
                                    side,
                                    String.join("; ", names.subList(0, shown)),
                                    shown < names.size()
                                            ? "; and " + (names.size() - shown) + " more"
                                            : ""));
        }
    }

    private String conclusion() {
        long regressions = comparison.regressions();
        return "%s beyond %s%%. Gated figures: %s."
                .formatted(
                        regressions == 0 ? "No regression" : Text.count(regressions, "regression"),
                        BigDecimal.valueOf(comparison.threshold())
                                .movePointRight(2)
                                .stripTrailingZeros()
                                .toPlainString(),
                        Arrays.stream(Verdict.values())
                                .filter(verdict -> gatedWith(verdict) > 0)
                                .map(verdict -> gatedWith(verdict) + " " + verdict.word())
                                .collect(Collectors.joining(", ")));
    }

    private long gatedWith(Verdict verdict) {
        return comparison.rows().stream()
                .filter(row -> row.pair().gated() && row.verdict() == verdict)
                .count();
    }

    private List<Object> csvRow(Row row, boolean software) {
        Pair pair = row.pair();
        Interval interval = row.finding().interval();
        return List.of(
                comparison.baseline().label(),
                comparison.candidate().label(),
                pair.test(),
                pair.variant(),
                bytes(pair),
                pair.metric().label(),
                pair.metric().unit(),
                pair.contrast().from().typical(),
                pair.contrast().to().typical(),
                pair.contrast().from().runs(),
                pair.contrast().to().runs(),
                row.finding().change() * 100,
                interval == null ? "" : interval.low() * 100,
                interval == null ? "" : interval.high() * 100,
                row.verdict().word(),
                pair.gated(),
                row.regression(),
                software);
    }

    private static String bytes(Pair pair) {
        return pair.bytes() == Point.NO_SIZE ? "" : String.valueOf(pair.bytes());
    }
}
