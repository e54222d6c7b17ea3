package org.jperftest.cluster.report;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jperftest.analysis.compare.Compared;
import org.jperftest.analysis.compare.OtherResults;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.text.Csv;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.report.NodeChanges.Change;
import org.jperftest.cluster.report.NodeChanges.Judgement;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.result.Failure;

/** {@code compare} for two cluster results: node by node, matched by name. */
public final class ClusterComparison implements OtherResults {
    private static final int MOST_ROWS = 50;

    /** These choose how much is tested or how it is judged, and not what a pair measures. */
    static final Set<String> NO_BEARING =
            Set.of(
                    "rounds",
                    "paths",
                    "topology",
                    "burn-in",
                    "tolerance",
                    "timeout",
                    "min",
                    "max",
                    "test");

    @Override
    public boolean recognises(Path path) {
        return ClusterFile.isAt(path);
    }

    @Override
    public Compared compare(
            Path baselinePath,
            Path candidatePath,
            double threshold,
            boolean force,
            boolean strict) {
        for (Path path : List.of(baselinePath, candidatePath)) {
            if (!recognises(path)) {
                throw Failure.usage(
                        Text.plain(path + " is not a cluster's result, and the other side is."),
                        "give two " + ClusterFile.NAME + " files, or the folders of --out.");
            }
        }
        ClusterResult candidate = ClusterFile.read(candidatePath);
        ClusterResult baseline = RailMatch.renumbered(ClusterFile.read(baselinePath), candidate);
        if (!force && baseline.onSoftware() != candidate.onSoftware()) {
            throw Failure.usage(
                    "One side ran on software devices and the other on hardware, so a change says"
                            + " nothing about the adapters.",
                    "compare like with like, or give --force.");
        }
        List<Change> changes = NodeChanges.between(baseline, candidate, threshold);
        if (changes.isEmpty() || !baseline.pattern().equals(candidate.pattern())) {
            throw Failure.usage(
                    "The two results have no node that ran the same test in the same pattern.",
                    "compare runs with the same --test and --pattern, on nodes of the same names.");
        }
        List<Change> shown =
                changes.stream()
                        .filter(change -> change.verdict() != Judgement.SAME)
                        .sorted(
                                comparing(Change::verdict)
                                        .thenComparingDouble(
                                                change -> -Math.abs(change.fraction())))
                        .toList();
        List<String> notes = notes(baseline, candidate, changes);
        if (shown.size() > MOST_ROWS) {
            notes.addFirst(
                    "The table has %d of %d changes; --format csv has every node."
                            .formatted(MOST_ROWS, shown.size()));
        }

        boolean unsure =
                !nodes(changes, Judgement.NOISE).isEmpty()
                        || !unmatchedNodes(baseline, changes).isEmpty()
                        || !unmatchedTests(baseline, changes).isEmpty();
        Tone tone =
                !nodes(changes, Judgement.WORSE).isEmpty()
                        ? Tone.BAD
                        : unsure ? Tone.DOUBTFUL : Tone.GOOD;
        Statement finding =
                Statement.of(tone, conclusion(changes, threshold)).gated(strict && unsure);
        return new Compared(
                List.of(),
                new TextTable(),
                table(baseline, candidate, shown),
                csv(changes),
                List.of(finding),
                notes);
    }

    private static TextTable table(
            ClusterResult baseline, ClusterResult candidate, List<Change> shown) {
        var table =
                new TextTable(
                        TextTable.Column.words("node"),
                        TextTable.Column.words("test"),
                        TextTable.Column.words("direction"),
                        TextTable.Column.numbers("baseline"),
                        TextTable.Column.numbers("candidate"),
                        TextTable.Column.words("unit"),
                        TextTable.Column.numbers("change"),
                        TextTable.Column.words("verdict"));
        var text = new VerdictText(candidate);
        for (TestSummary now : candidate.tests()) {
            for (TestSummary then : baseline.tests()) {
                if (then.test().equals(now.test())
                        && then.rail() == now.rail()
                        && then.median() != null
                        && now.median() != null) {
                    table.add(
                            "all pairs",
                            text.label(now),
                            "",
                            Text.number(then.median()),
                            Text.number(now.median()),
                            now.unit(),
                            Text.percent(now.median() / then.median() - 1),
                            "");
                }
            }
        }
        for (Change change : shown.subList(0, Math.min(shown.size(), MOST_ROWS))) {
            table.add(
                    change.node(),
                    text.label(change.test()),
                    change.direction().toString(),
                    Text.number(change.before()),
                    Text.number(change.after()),
                    change.test().unit(),
                    Text.percent(change.fraction()),
                    word(change.verdict()));
        }
        return table;
    }

    private static String csv(List<Change> changes) {
        var rows = new ArrayList<List<Object>>();
        rows.add(
                List.of(
                        "node",
                        "test",
                        "rail",
                        "direction",
                        "baseline",
                        "candidate",
                        "unit",
                        "changePercent",
                        "verdict"));
        for (Change change : changes) {
            rows.add(
                    List.of(
                            change.node(),
                            change.test().test(),
                            change.test().rail(),
                            change.direction(),
                            change.before(),
                            change.after(),
                            change.test().unit(),
                            100 * change.fraction(),
                            word(change.verdict())));
        }
        return Csv.write(rows);
    }

    private static String word(Judgement verdict) {
        return verdict.name().toLowerCase(Locale.ROOT);
    }

    private static List<String> notes(
            ClusterResult baseline, ClusterResult candidate, List<Change> changes) {
        var notes = new ArrayList<String>();
        for (var side :
                List.of(Map.entry("baseline", baseline), Map.entry("candidate", candidate))) {
            List<String> alone = unmatchedNodes(side.getValue(), changes);
            if (!alone.isEmpty()) {
                notes.add(
                        "Of the %s's nodes, not measured on both sides: %s."
                                .formatted(side.getKey(), HostList.compress(alone)));
            }
            unmatchedTests(side.getValue(), changes)
                    .forEach(
                            test ->
                                    notes.add(
                                            "Only the %s has %s."
                                                    .formatted(
                                                            side.getKey(),
                                                            new VerdictText(side.getValue())
                                                                    .label(test))));
        }
        Stream.concat(baseline.settings().keySet().stream(), candidate.settings().keySet().stream())
                .distinct()
                .filter(flag -> !NO_BEARING.contains(flag))
                .filter(
                        flag ->
                                !Objects.equals(
                                        baseline.settings().get(flag),
                                        candidate.settings().get(flag)))
                .forEach(
                        flag ->
                                notes.add(
                                        "--%s changed from %s to %s."
                                                .formatted(
                                                        flag,
                                                        baseline.settings()
                                                                .getOrDefault(flag, "its default"),
                                                        candidate
                                                                .settings()
                                                                .getOrDefault(
                                                                        flag, "its default"))));
        notes.addAll(inventoryChanges(baseline, candidate));
        suspectsOnlyIn(candidate, baseline)
                .forEach(headline -> notes.add("New suspect: " + headline + "."));
        suspectsOnlyIn(baseline, candidate)
                .forEach(headline -> notes.add("No longer so: " + headline + "."));
        return notes;
    }

    private static List<String> unmatchedNodes(ClusterResult side, List<Change> changes) {
        Set<String> compared = changes.stream().map(Change::node).collect(toSet());
        return side.nodes().stream()
                .map(ClusterResult.NodeResult::name)
                .filter(name -> !compared.contains(name))
                .toList();
    }

    private static List<TestSummary> unmatchedTests(ClusterResult side, List<Change> changes) {
        return side.tests().stream()
                .filter(
                        test ->
                                changes.stream()
                                        .noneMatch(
                                                change ->
                                                        change.test().test().equals(test.test())
                                                                && change.test().rail()
                                                                        == test.rail()))
                .toList();
    }

    private static Stream<String> suspectsOnlyIn(ClusterResult one, ClusterResult other) {
        Function<Suspect, List<Object>> identity =
                suspect ->
                        List.of(
                                suspect.nodes(),
                                String.valueOf(suspect.symptom()),
                                String.valueOf(suspect.devices()));
        Set<List<Object>> known = other.suspects().stream().map(identity).collect(toSet());
        return one.suspects().stream()
                .filter(suspect -> !known.contains(identity.apply(suspect)))
                .map(Suspect::headline);
    }

    private static List<String> inventoryChanges(ClusterResult baseline, ClusterResult candidate) {
        var before = new HashMap<String, Map<Differences.Property, String>>();
        for (var node : baseline.nodes()) {
            if (node.inventory() != null) {
                before.put(node.name(), Differences.properties(node.inventory()));
            }
        }
        var nodesByChange = new LinkedHashMap<String, List<String>>();
        for (var node : candidate.nodes()) {
            Map<Differences.Property, String> then = before.get(node.name());
            if (then == null || node.inventory() == null) {
                continue;
            }
            for (var now : Differences.properties(node.inventory()).entrySet()) {
                String was = then.getOrDefault(now.getKey(), Differences.UNKNOWN);
                if (!was.equals(Differences.UNKNOWN) && !was.equals(now.getValue())) {
                    String change =
                            "%s changed from %s to %s"
                                    .formatted(now.getKey().name(), was, now.getValue());
                    nodesByChange.computeIfAbsent(change, _ -> new ArrayList<>()).add(node.name());
                }
            }
        }
        return nodesByChange.entrySet().stream()
                .map(change -> HostList.compress(change.getValue()) + ": " + change.getKey() + ".")
                .toList();
    }

    private static String conclusion(List<Change> changes, double threshold) {
        List<String> worse = nodes(changes, Judgement.WORSE);
        long all = changes.stream().map(Change::node).distinct().count();
        String beyond = "worse by more than " + Text.threshold(threshold);

        if (!worse.isEmpty()) {
            return "%d of %s got %s: %s."
                    .formatted(
                            worse.size(),
                            Text.count(all, "node"),
                            beyond,
                            HostList.compress(worse));
        }
        return nodes(changes, Judgement.NOISE).isEmpty()
                ? "None of %s got %s.".formatted(Text.count(all, "node"), beyond)
                : "None of %s is clearly %s. The pairs scatter too much to tell for %s; a longer -D would help."
                        .formatted(
                                Text.count(all, "node"),
                                beyond,
                                HostList.compress(nodes(changes, Judgement.NOISE)));
    }

    private static List<String> nodes(List<Change> changes, Judgement verdict) {
        return changes.stream()
                .filter(change -> change.verdict() == verdict)
                .map(Change::node)
                .distinct()
                .toList();
    }
}
