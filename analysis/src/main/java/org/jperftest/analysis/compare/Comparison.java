package org.jperftest.analysis.compare;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.ChangeVerdict;
import org.jperftest.analysis.stats.Family;
import org.jperftest.analysis.stats.RelativeChange;
import org.jperftest.analysis.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Every figure that two sides share, judged.
 *
 * @param threshold the relative change that matters, such as 0.05
 */
public record Comparison(
        Side baseline, Side candidate, double threshold, Pairing pairing, List<Row> rows) {

    /**
     * A figure and its verdict.
     *
     * @param beyond whether the change exceeds the threshold
     */
    public record Row(Pair pair, RelativeChange finding, ChangeVerdict verdict, boolean beyond) {
        /** Whether it is worse by more than the threshold. */
        boolean isLoss() {
            return verdict == ChangeVerdict.WORSE && beyond;
        }

        public boolean regression() {
            return pair.gated() && isLoss();
        }

        /** Null for a figure that is not known to have changed. */
        public @Nullable Tone tone() {
            return switch (verdict) {
                case WORSE -> regression() ? Tone.BAD : Tone.DOUBTFUL;
                case BETTER -> Tone.GOOD;
                case SAME, INCONCLUSIVE -> null;
            };
        }

        /** The verdict, and for a change what follows from it. */
        public String words() {
            if (isLoss()) {
                return pair.gated() ? "worse: REGRESSION" : "worse (not gated)";
            }
            return beyond || tone() == null ? verdict.word() : amount();
        }

        /** Such as {@code write-bw at 64 bytes (bandwidth) is 8.7% slower}. */
        public String phrase() {
            return "%s (%s) is %s"
                    .formatted(pair.subject().name(), pair.metric().label(), amount());
        }

        private String direction() {
            if (pair.metric() == Metric.ALLOCATION) {
                return finding.change() > 0 ? "more" : "less";
            }
            return verdict == ChangeVerdict.WORSE ? "slower" : "faster";
        }

        private String amount() {
            return Text.magnitude(finding.change())
                    + " "
                    + direction()
                    + (beyond ? "" : ", within the threshold");
        }
    }

    /** A setting or fact, with its values on each side. */
    record Difference(String name, String baseline, String candidate) {}

    public static Comparison of(Side baseline, Side candidate, double threshold) {
        Pairing pairing = Pairing.of(baseline, candidate);
        return new Comparison(
                baseline, candidate, threshold, pairing, judge(pairing.pairs(), threshold));
    }

    /** Judges the pairs together, so that many raise no more false alarms than one. */
    public static List<Row> judge(List<Pair> pairs, double threshold) {
        // Ungated figures are tested apart, so that their number does not weaken the gated tests.
        Family gated = family(pairs, true);
        Family shown = family(pairs, false);
        var rows = new ArrayList<Row>();
        for (Pair pair : pairs) {
            RelativeChange finding = (pair.gated() ? gated : shown).judge(pair.contrast());
            ChangeVerdict verdict = finding.verdict(threshold, pair.metric().higherIsBetter());
            rows.add(new Row(pair, finding, verdict, finding.exceeds(threshold)));
        }
        return rows;
    }

    /** The gated figures that are no regression, although the runs cannot rule one out. */
    List<Row> undecided() {
        return rows.stream()
                .filter(row -> row.pair().gated())
                .filter(
                        row ->
                                row.finding()
                                        .isUndecided(
                                                threshold, row.pair().metric().higherIsBetter()))
                .toList();
    }

    /** Whether a gated figure is undecided, or on one side only. */
    boolean isUnsure() {
        return !undecided().isEmpty() || pairing.unpaired() > 0;
    }

    /** The worst rows first. */
    public static List<Row> worstFirst(Stream<Row> rows) {
        return rows.sorted(comparingDouble(row -> -Math.abs(Math.log1p(row.finding().change()))))
                .toList();
    }

    boolean involvesSoftware() {
        return baseline.uses(DeviceKind.SOFTWARE) || candidate.uses(DeviceKind.SOFTWARE);
    }

    /** Whether any figure sets runs on a software device against runs on an adapter. */
    public boolean mixesSoftwareAndHardware() {
        return rows.stream().anyMatch(row -> row.pair().mixesFabrics());
    }

    /** What differs between the set-ups, with the tests in which it does. */
    Map<Difference, List<String>> differences() {
        var tests = new LinkedHashMap<Difference, List<String>>();
        for (String test : tests()) {
            for (Difference difference : differencesIn(test)) {
                tests.computeIfAbsent(difference, _ -> new ArrayList<>()).add(test);
            }
        }
        return tests;
    }

    List<String> tests() {
        return rows.stream().map(row -> row.pair().subject().test()).distinct().toList();
    }

    private List<Difference> differencesIn(String test) {
        Map<String, String> before = Setups.summary(baseline.runsOf(test));
        Map<String, String> after = Setups.summary(candidate.runsOf(test));
        var names = new LinkedHashSet<>(before.keySet());
        if (Objects.equals(before.get(RunSetup.SOURCE), after.get(RunSetup.SOURCE))) {
            names.addAll(after.keySet());
        } else {
            // What one kind of file cannot record is not known to differ.
            names.retainAll(after.keySet());
        }
        var differences = new ArrayList<Difference>();
        for (String name : names) {
            String was = before.getOrDefault(name, RunSetup.UNSET);
            String is = after.getOrDefault(name, RunSetup.UNSET);
            if (!was.equals(is)) {
                differences.add(new Difference(name, was, is));
            }
        }
        return differences;
    }

    static Family family(List<Pair> pairs, boolean gated) {
        return new Family(
                pairs.stream().filter(pair -> pair.gated() == gated).map(Pair::contrast).toList());
    }
}
