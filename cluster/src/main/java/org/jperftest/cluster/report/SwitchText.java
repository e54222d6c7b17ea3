package org.jperftest.cluster.report;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Coverage;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.cluster.result.UplinkLoad;

/** The switches of a result, and what their uplinks carried. */
record SwitchText(ClusterResult result) {
    private static final int MOST_ROWS = 16;

    /** Empty without a topology. */
    List<String> coverage() {
        SwitchTree tree = result.topology();
        Coverage coverage = result.coverage();
        if (tree == null || coverage == null) {
            return List.of();
        }
        long leaves = tree.switches().stream().filter(entry -> !entry.ports().isEmpty()).count();
        return List.of(
                "Topology from %s: %,d %s, %,d of %,d directed pairs of leaves%s"
                        .formatted(
                                tree.source(),
                                leaves,
                                leaves == 1 ? "leaf" : "leaves",
                                coverage.leafPairsTested(),
                                coverage.leafPairs(),
                                tree.unplaced().isEmpty()
                                        ? ""
                                        : ". Not in it, and tested all the same: "
                                                + tree.unplaced()));
    }

    private List<UplinkLoad> loads() {
        return requireNonNullElse(result.bisection(), List.of());
    }

    /** A line for each level of the tree. */
    List<String> ratios() {
        var lines = new ArrayList<String>();
        loads().stream()
                .collect(groupingBy(UplinkLoad::level, TreeMap::new, Collectors.toList()))
                .forEach(
                        (level, own) ->
                                lines.add(
                                        "uplinks    median %s Gb/s out of each %s with all loaded at once, oversubscription %.1f:1"
                                                .formatted(
                                                        Text.number(
                                                                Quantiles.median(
                                                                        own.stream()
                                                                                .mapToDouble(
                                                                                        load ->
                                                                                                load.out()
                                                                                                        .gigabitsPerSecond()))),
                                                        level == 1
                                                                ? "leaf"
                                                                : "switch of level " + level,
                                                        Math.max(
                                                                1,
                                                                Quantiles.median(
                                                                        own.stream()
                                                                                .mapToDouble(
                                                                                        UplinkLoad
                                                                                                ::oversubscription))))));
        return lines;
    }

    /** Each switch's totals, those furthest below their like first if not all fit. */
    List<String> table() {
        boolean all = loads().size() <= MOST_ROWS;
        boolean rails = loads().stream().anyMatch(load -> load.rail() > 0);
        boolean rated = loads().stream().anyMatch(load -> load.out().rated() != null);
        var columns =
                new ArrayList<>(
                        List.of(TextTable.Column.words(all ? "switch" : "slowest switches")));
        Stream.of("ports", "out, Gb/s", "of its like", "in, Gb/s", "of its like", "should carry")
                .limit(rated ? 6 : 5)
                .forEach(heading -> columns.add(TextTable.Column.numbers(heading)));
        var table = new TextTable(columns.toArray(TextTable.Column[]::new));
        (all
                        ? loads().stream()
                        : loads().stream()
                                .sorted(
                                        comparingDouble(
                                                load ->
                                                        Math.min(
                                                                ofLike(load.out()),
                                                                ofLike(load.in())))))
                .limit(MOST_ROWS)
                .forEach(
                        load ->
                                table.add(
                                        Stream.of(
                                                        load.name()
                                                                + (rails
                                                                        ? ", rail " + load.rail()
                                                                        : ""),
                                                        Integer.toString(load.ports()),
                                                        Text.number(load.out().gigabitsPerSecond()),
                                                        percent(load.out()),
                                                        Text.number(load.in().gigabitsPerSecond()),
                                                        percent(load.in()),
                                                        load.out().rated() == null
                                                                ? ""
                                                                : Text.number(load.out().rated()))
                                                .limit(columns.size())
                                                .toArray(String[]::new)));
        return table.isEmpty()
                ? List.of()
                : Stream.concat(Stream.of(""), table.plain().lines().map(line -> "  " + line))
                        .toList();
    }

    private static double ofLike(UplinkLoad.Total total) {
        return total.gigabitsPerSecond()
                / requireNonNullElse(total.like(), total.gigabitsPerSecond());
    }

    static String percent(UplinkLoad.Total total) {
        return total.like() == null ? "" : "%.0f%%".formatted(100 * ofLike(total));
    }
}
