package org.jperftest.analysis.sweep;

import static java.util.Comparator.comparingInt;
import static org.jperftest.analysis.text.TextTable.Column.numbers;
import static org.jperftest.analysis.text.TextTable.Column.words;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Repeats;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.stats.Contrast;
import org.jperftest.analysis.stats.Family;
import org.jperftest.analysis.stats.LogSample;
import org.jperftest.analysis.stats.RelativeChange;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;

/** The combinations from best to worst, one table for each message size. */
public final class Ranking {
    private record Entry(String label, long bytes, LogSample sample, boolean software) {}

    private static final int MOST_TIES_SHOWN = 6;

    private final Metric metric;
    private final List<List<Entry>> tables;

    /** Ranks the runs of each label. */
    public Ranking(Map<String, List<Run>> combinations, Metric metric) {
        this.metric = metric;
        tables = tables(combinations);
    }

    /**
     * Names the best, or those that cannot be told apart. The outcome at most sizes comes first.
     */
    public Optional<Statement> statement(String prefix) {
        var sizesWith = new LinkedHashMap<String, List<Long>>();
        var sizes = new ArrayList<Long>();
        for (List<Entry> ranked : tables) {
            if (ranked.stream().map(Entry::label).distinct().count() > 1) {
                sizes.add(ranked.getFirst().bytes());
                sizesWith
                        .computeIfAbsent(best(ranked), _ -> new ArrayList<>())
                        .add(sizes.getLast());
            }
        }
        var outcomes = new ArrayList<>(sizesWith.entrySet());
        outcomes.sort(comparingInt(outcome -> -outcome.getValue().size()));
        var sentences = new ArrayList<String>();
        for (var outcome : outcomes) {
            String where = tables.size() == 1 ? "" : " at " + Text.sizes(outcome.getValue(), sizes);
            sentences.add("Best %s%s: %s.".formatted(metric.label(), where, outcome.getKey()));
        }
        if (sentences.isEmpty()) {
            return Optional.empty();
        }
        String first = sentences.removeFirst();
        return Optional.of(Statement.of(Tone.GOOD, prefix + first + worst(), sentences));
    }

    private static String best(List<Entry> ranked) {
        Family family = allPairs(ranked);
        Entry first = ranked.getFirst();
        List<Entry> tied =
                ranked.stream()
                        .filter(
                                entry ->
                                        entry.equals(first)
                                                || !family.judge(contrast(first, entry)).isReal())
                        .toList();
        if (tied.size() == 1) {
            return first.label();
        }
        if (first.sample().runs() == 1) {
            return first.label() + ", though one run cannot tell a difference from noise";
        }
        return Text.shortList(tied.stream().map(Entry::label).sorted().toList(), MOST_TIES_SHOWN)
                + ", which cannot be told apart";
    }

    /** For a single table, how far its last row lies behind, unless that may be noise. */
    private String worst() {
        if (tables.size() > 1) {
            return "";
        }
        List<Entry> ranked = tables.getFirst();
        RelativeChange last = allPairs(ranked).judge(contrast(ranked.getFirst(), ranked.getLast()));
        return last.interval() != null && !last.isReal()
                ? ""
                : " Worst: %s, %s slower."
                        .formatted(ranked.getLast().label(), Text.magnitude(last.change()));
    }

    /** One run's main figure, at its last size. */
    static String glance(List<Run> runs) {
        Repeats last = Repeats.bySize(runs).lastEntry().getValue();
        Metric headline = last.headline();
        return "%s %s %s"
                .formatted(
                        headline.label(),
                        Text.number(last.sample(headline).orElseThrow().typical()),
                        headline.unit());
    }

    /** Empty if no run has the metric. */
    String text() {
        if (tables.isEmpty()) {
            return "";
        }
        var parts = new ArrayList<>(tables.stream().map(this::text).toList());
        if (tables.stream().anyMatch(table -> table.size() > 1)) {
            parts.add(
                    tables.stream()
                                    .flatMap(List::stream)
                                    .anyMatch(entry -> entry.sample().runs() > 1)
                            ? "Real means significant at 5%, over all pairs in a table. More"
                                    + " repeats resolve smaller differences.\n"
                            : "One run cannot tell a difference from noise. Run this again with"
                                    + " --repeat 5.\n");
        }
        return String.join("\n", parts);
    }

    private List<List<Entry>> tables(Map<String, List<Run>> combinations) {
        var sizes = new TreeMap<Long, List<Entry>>();
        for (var combination : combinations.entrySet()) {
            boolean software = Setups.anyOn(DeviceKind.SOFTWARE, combination.getValue());
            for (var size : Repeats.bySize(combination.getValue()).entrySet()) {
                LogSample sample = size.getValue().sample(metric).orElse(null);
                if (sample != null) {
                    var entry = new Entry(combination.getKey(), size.getKey(), sample, software);
                    sizes.computeIfAbsent(entry.bytes(), _ -> new ArrayList<>()).add(entry);
                }
            }
        }

        boolean onlySizeVaries =
                sizes.size() > 1
                        && sizes.values().stream().allMatch(entries -> entries.size() == 1);
        List<List<Entry>> groups =
                onlySizeVaries
                        ? List.of(sizes.values().stream().map(List::getFirst).toList())
                        : List.copyOf(sizes.values());
        Comparator<Entry> ascending = Comparator.comparingDouble(entry -> entry.sample().mean());
        Comparator<Entry> bestFirst = metric.higherIsBetter() ? ascending.reversed() : ascending;
        return groups.stream().map(group -> group.stream().sorted(bestFirst).toList()).toList();
    }

    private String text(List<Entry> ranked) {
        Entry best = ranked.getFirst();
        Family family = allPairs(ranked);
        boolean oneSize = ranked.stream().allMatch(entry -> entry.bytes() == best.bytes());
        boolean allSoftware = ranked.stream().allMatch(Entry::software);
        var table =
                new TextTable(
                        numbers("Rank"),
                        words("Combination"),
                        numbers("Bytes"),
                        numbers("Runs"),
                        numbers(metric.unit()),
                        numbers("95% interval"),
                        numbers("Against 1"),
                        numbers("95% interval"),
                        words("Is it real?"));
        for (int rank = 0; rank < ranked.size(); rank++) {
            Entry entry = ranked.get(rank);
            RelativeChange fromBest = rank == 0 ? null : family.judge(contrast(best, entry));
            table.add(
                    String.valueOf(rank + 1),
                    entry.label() + (entry.software() && !allSoftware ? " (software)" : ""),
                    oneSize ? "" : String.valueOf(entry.bytes()),
                    String.valueOf(entry.sample().runs()),
                    Text.number(entry.sample().typical()),
                    entry.sample().interval().map(Text::range).orElse(""),
                    fromBest == null ? "" : Text.percent(fromBest.change()),
                    fromBest == null ? "" : Text.percentRange(fromBest.interval()),
                    fromBest == null ? "" : reality(fromBest, family, ranked, rank));
        }
        return "Ranked by %s%s%s\n%s"
                .formatted(
                        metric.label(),
                        oneSize ? " at " + best.bytes() + " bytes" : "",
                        allSoftware ? ", on a software device" : "",
                        table.plain());
    }

    /** The order is known only afterwards, so every pair counts as a comparison that was made. */
    private static Family allPairs(List<Entry> ranked) {
        var pairs = new ArrayList<Contrast>();
        for (int lower = 1; lower < ranked.size(); lower++) {
            for (int upper = 0; upper < lower; upper++) {
                pairs.add(contrast(ranked.get(upper), ranked.get(lower)));
            }
        }
        return new Family(pairs);
    }

    private static String reality(
            RelativeChange fromBest, Family family, List<Entry> ranked, int rank) {
        if (rank == 1 || fromBest.interval() == null) {
            return word(fromBest);
        }
        RelativeChange fromAbove = family.judge(contrast(ranked.get(rank - 1), ranked.get(rank)));
        return "%s (against %d: %s)".formatted(word(fromBest), rank, word(fromAbove));
    }

    private static String word(RelativeChange finding) {
        if (finding.interval() == null) {
            return "unknown";
        }
        return finding.isReal() ? "real" : "may be noise";
    }

    private static Contrast contrast(Entry upper, Entry lower) {
        return new Contrast(upper.sample(), lower.sample());
    }
}
