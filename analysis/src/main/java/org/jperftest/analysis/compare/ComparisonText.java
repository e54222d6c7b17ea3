package org.jperftest.analysis.compare;

import static org.jperftest.analysis.text.TextTable.Column.numbers;
import static org.jperftest.analysis.text.TextTable.Column.words;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.analysis.compare.Comparison.Row;
import org.jperftest.analysis.runs.Point;
import org.jperftest.analysis.stats.ConfidenceInterval;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.text.Csv;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;

/** The tables and words of a comparison of runs. */
record ComparisonText(Comparison comparison) {
    /** The CSV leaves out an upper end above this factor, which would mean nothing. */
    private static final double LARGEST_CHANGE = 100;

    private static final String CSV_HEADINGS =
            "baseline candidate test settings bytes metric unit baseline_value candidate_value"
                + " baseline_runs candidate_runs change_percent low_percent high_percent verdict"
                + " gated regression software";

    Compared compared(boolean strict) {
        var sides =
                new ArrayList<>(
                        List.of(
                                "Baseline:  " + comparison.baseline().describe(),
                                "Candidate: " + comparison.candidate().describe()));
        TextTable setups = differences();
        if (setups.isEmpty()) {
            sides.add("The recorded set-ups do not differ.");
        }
        var summary = new ComparisonSummary(comparison);
        var findings =
                new ArrayList<>(
                        List.of(summary.statement("").gated(strict && comparison.isUnsure())));
        SlowHosts.among(comparison.candidate().tests().values(), comparison.threshold())
                .statement("")
                .ifPresent(findings::add);
        var notes = new ArrayList<>(summary.notes());
        if (comparison.mixesSoftwareAndHardware()) {
            notes.addFirst("Forced: this sets a software device against hardware.");
        }
        return new Compared(sides, setups, figures(), csv(), findings, notes);
    }

    private String csv() {
        var rows = new ArrayList<List<Object>>();
        rows.add(List.of((Object[]) CSV_HEADINGS.split(" ")));
        boolean software = comparison.involvesSoftware();
        comparison.rows().forEach(row -> rows.add(csvRow(row, software)));
        return Csv.write(rows);
    }

    private TextTable differences() {
        var table =
                new TextTable(words("Set-up"), words("Baseline"), words("Candidate"), words("In"));

        for (var entry : comparison.differences().entrySet()) {
            Comparison.Difference one = entry.getKey();
            table.add(one.name(), one.baseline(), one.candidate(), where(entry.getValue()));
        }
        return table;
    }

    private String where(List<String> tests) {
        if (tests.size() == comparison.tests().size()) {
            return "";
        }
        return tests.size() > 3 ? Text.count(tests.size(), "test") : String.join(", ", tests);
    }

    private TextTable figures() {
        var table =
                new TextTable(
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
                    pair.subject().test(),
                    pair.subject().variant(),
                    bytes(pair),
                    pair.metric().label() + " " + pair.metric().unit(),
                    Text.number(contrast.from().typical()),
                    Text.number(contrast.to().typical()),
                    contrast.from().runs() + "/" + contrast.to().runs(),
                    Text.percent(row.finding().change()),
                    Text.percentRange(row.finding().interval()),
                    row.words());
        }
        return table;
    }

    private List<Object> csvRow(Row row, boolean software) {
        Pair pair = row.pair();
        ConfidenceInterval interval = row.finding().interval();
        return List.of(
                comparison.baseline().label(),
                comparison.candidate().label(),
                pair.subject().test(),
                pair.subject().variant(),
                bytes(pair),
                pair.metric().label(),
                pair.metric().unit(),
                pair.contrast().from().typical(),
                pair.contrast().to().typical(),
                pair.contrast().from().runs(),
                pair.contrast().to().runs(),
                row.finding().change() * 100,
                interval == null ? "" : interval.low() * 100,
                interval == null || interval.high() > LARGEST_CHANGE ? "" : interval.high() * 100,
                row.verdict().word(),
                pair.gated(),
                row.regression(),
                software);
    }

    private static String bytes(Pair pair) {
        long bytes = pair.subject().bytes();
        return bytes == Point.NO_SIZE ? "" : String.valueOf(bytes);
    }
}
