package org.jperftest.analysis.trend;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jperftest.analysis.compare.SlowHosts;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.RelativeChange;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.trend.Course.Move;

/** Every figure of some nights, judged. */
record Trend(List<Night> nights, Night.Per per, double threshold, List<Figure> figures) {
    // Together they stay under a 5% chance of any false alarm. Ungated figures have their own
    // share, so that their number does not weaken the gated tests.
    static final double ALPHA_OF_GATED = 0.03;
    private static final double ALPHA_OF_SHOWN = 0.01;

    /** A figure that has not been measured for longer counts as no longer measured. */
    private static final Duration STALE_AFTER = Duration.ofDays(8);

    private static final int MOST_NAMES_SHOWN = 4;
    private static final int MOST_OUTLYING_NIGHTS_SHOWN = 8;

    static Trend of(List<Night> nights, Night.Per per, double threshold) {
        List<History> histories = History.all(nights);
        long gated = histories.stream().filter(History::gated).count();
        Instant stale = nights.getLast().date().minus(STALE_AFTER);
        var figures = new ArrayList<Figure>();
        for (History history : histories) {
            double alpha =
                    history.gated()
                            ? ALPHA_OF_GATED / (double) gated
                            : ALPHA_OF_SHOWN / (double) (histories.size() - gated);
            figures.add(
                    new Figure(
                            history,
                            Course.of(history.logs(), alpha, threshold),
                            threshold,
                            per,
                            history.samples().getLast().date().isAfter(stale)));
        }
        return new Trend(nights, per, threshold, figures);
    }

    /** Whether every gated figure was judged, up to the present. */
    boolean isComplete() {
        return gated(figure -> !figure.hasEnoughNights() || !figure.current()).isEmpty();
    }

    boolean involvesSoftware() {
        return nights.stream().anyMatch(night -> Setups.anyOn(DeviceKind.SOFTWARE, night.runs()));
    }

    String scope() {
        return "%s from %s to %s, %s%s."
                .formatted(
                        Text.count(nights.size(), per.noun()),
                        per.label(nights.getFirst().date()),
                        per.label(nights.getLast().date()),
                        Text.count(figures.size(), "figure"),
                        involvesSoftware() ? ", software device" : "");
    }

    /** The changes of the figures that are chosen. */
    List<String> sentences(Predicate<Figure> chosen) {
        return Event.sentences(figures.stream().filter(chosen).toList(), figures);
    }

    /** A line for each of the last nights on which gated figures stood alone. */
    List<String> outliers() {
        var byNight = new TreeMap<Instant, List<String>>();
        for (Figure figure : gated(_ -> true)) {
            for (Move night : figure.course().outliers()) {
                byNight.computeIfAbsent(figure.date(night.to()), _ -> new ArrayList<>())
                        .add(figure.history().name() + " " + Figure.percent(night.change()));
            }
        }
        var lines = new ArrayList<String>();
        byNight.forEach((date, names) -> lines.add(per.label(date) + ": " + shortList(names)));
        int earlier = lines.size() - MOST_OUTLYING_NIGHTS_SHOWN;
        if (earlier > 0) {
            lines.subList(0, earlier).clear();
            lines.addFirst("After " + Text.count(earlier, "earlier one") + ":");
        }
        return lines;
    }

    List<String> notes() {
        var notes = new ArrayList<String>();
        List<Figure> young = gated(figure -> figure.current() && !figure.hasEnoughNights());
        if (!young.isEmpty()) {
            boolean splitByHost =
                    young.stream().anyMatch(one -> one.history().subject().contains("host="));
            String nightsNeeded = Text.count(Course.FEWEST_NIGHTS, per.noun());
            String hint =
                    splitByHost ? " If the hosts differ only in name, give --pool-hosts." : "";
            notes.add(
                    "Fewer than %s, so not judged: %s.%s"
                            .formatted(nightsNeeded, names(young), hint));
        }
        List<Figure> stale = gated(figure -> !figure.current());
        if (!stale.isEmpty()) {
            notes.add("No longer measured, so not gated: " + names(stale) + ".");
        }
        return notes;
    }

    /** The gate first. With {@code strict}, it also fails if a gated figure was not judged. */
    List<Statement> findings(boolean strict) {
        var findings = new ArrayList<>(List.of(gate().gated(strict && !isComplete())));
        // A peak or a mean that only follows the gated figure beside it adds nothing. A tail does.
        Set<String> failing =
                gated(Figure::failsTheGate).stream()
                        .map(figure -> figure.history().subject())
                        .collect(toSet());
        List<Figure> ungated =
                figures.stream()
                        .filter(figure -> !figure.history().gated() && figure.loss().isPresent())
                        .filter(
                                figure ->
                                        figure.history().metric() == Metric.P999
                                                || !failing.contains(figure.history().subject()))
                        .toList();
        if (!ungated.isEmpty()) {
            findings.add(
                    Statement.of(
                            Tone.DOUBTFUL,
                            "Worse now, though not gated: " + families(ungated) + "."));
        }
        Instant evening = nights.getLast().date().minus(Night.LONGEST);
        Map<String, List<Run>> lastNight =
                nights.stream()
                        .filter(night -> night.date().isAfter(evening))
                        .flatMap(night -> night.runs().stream())
                        .collect(groupingBy(Run::test, TreeMap::new, toList()));
        // One night's runs cannot show a smaller change than compare's default threshold.
        SlowHosts.among(
                        lastNight.values(),
                        Math.max(threshold, RelativeChange.USUAL_THRESHOLD_PERCENT / 100.0))
                .statement("In the last night: ")
                .ifPresent(findings::add);

        return findings;
    }

    private Statement gate() {
        String beyond = Text.threshold(threshold);
        List<Figure> worse = gated(Figure::failsTheGate);
        if (!worse.isEmpty()) {
            return Statement.of(
                    Tone.BAD,
                    "%s %s worse now, by more than %s: %s."
                            .formatted(
                                    Text.count(worse.size(), "gated figure"),
                                    worse.size() == 1 ? "stands" : "stand",
                                    beyond,
                                    families(worse)));
        }

        List<Figure> current = gated(Figure::current);
        int longest =
                current.stream()
                        .mapToInt(figure -> figure.history().samples().size())
                        .max()
                        .orElse(0);
        if (longest < Course.FEWEST_NIGHTS) {
            return Statement.of(
                    Tone.DOUBTFUL,
                    "Cannot tell from %s. It takes at least %d more."
                            .formatted(
                                    Text.count(longest, per.noun()),
                                    Course.FEWEST_NIGHTS - longest));
        }
        long judged = current.stream().filter(Figure::hasEnoughNights).count();
        String found =
                "No lasting change for the worse beyond %s stands in %s."
                        .formatted(beyond, Text.count(judged, "gated figure"));
        if (!gated(Figure::lastNightIsBad).isEmpty()) {
            return Statement.of(
                    Tone.DOUBTFUL,
                    "%s The last %s was bad, which is an outlier until it has lasted %d."
                            .formatted(found, per.noun(), Segmentation.SHORTEST_LEVEL));
        }
        return Statement.of(isComplete() ? Tone.GOOD : Tone.DOUBTFUL, found);
    }

    private List<Figure> gated(Predicate<Figure> chosen) {
        return figures.stream().filter(figure -> figure.history().gated()).filter(chosen).toList();
    }

    private static String names(List<Figure> figures) {
        return shortList(figures.stream().map(figure -> figure.history().name()).toList());
    }

    private static String families(List<Figure> figures) {
        return shortList(
                figures.stream().map(figure -> figure.history().family()).distinct().toList());
    }

    private static String shortList(List<String> names) {
        return Text.plain(Text.shortList(names, MOST_NAMES_SHOWN));
    }
}
