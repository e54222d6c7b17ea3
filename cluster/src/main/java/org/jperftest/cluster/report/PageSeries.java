package org.jperftest.cluster.report;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.ClusterResult.NodeResult;
import org.jperftest.cluster.result.Grade;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/**
 * One test on one rail, as the page draws it.
 *
 * @param pairs worst first
 * @param nodes worst first
 */
record PageSeries(
        String label,
        String unit,
        List<Row> pairs,
        List<Row> retests,
        List<NodeRow> nodes,
        List<Leaf> leaves) {
    /** Neighbouring nodes of the map that are on one leaf. */
    record Leaf(String name, int first, int count, boolean suspect) {}

    /**
     * A pair, written as an array because a page may have half a million.
     *
     * @param shade its place among the page's shades
     * @param value in the series' unit
     * @param percent of the expected figure
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Row(
            int from,
            int to,
            int shade,
            @Nullable Float value,
            @Nullable Long percent,
            @Nullable Long checked,
            @Nullable Long p99Nanos,
            @Nullable Long maxNanos,
            @Nullable String problem,
            @Nullable Integer flowLabel) {}

    /** The median of some pairs. */
    record Figure(float value, @Nullable Long percent) {}

    /**
     * @param grade absent unless it is a suspect on this rail
     */
    record NodeRow(
            int rank,
            @Nullable Shade grade,
            @Nullable Figure sending,
            @Nullable Figure receiving,
            int pairs,
            long bad) {}

    /**
     * @param pairs the pattern's tests of this series
     * @param others its retests and other tests. Those that met damage belong on the map too
     * @param places each node's place on the page, by name
     */
    static PageSeries of(
            ClusterResult result,
            List<NodeResult> ordered,
            TestSummary test,
            List<PairResult> pairs,
            List<PairResult> others,
            Map<String, Integer> places) {
        Comparator<PairResult> worstFirst =
                comparing((PairResult pair) -> Shade.of(pair))
                        .thenComparingDouble(
                                pair -> (test.measuresLatency() ? -1 : 1) * share(test, pair));
        List<PairResult> mapped =
                Stream.concat(
                                pairs.stream(),
                                others.stream()
                                        .filter(
                                                pair ->
                                                        pair.grade() == Grade.DAMAGED
                                                                || pair.grade() == Grade.LOST))
                        .sorted(worstFirst)
                        .toList();
        return new PageSeries(
                new VerdictText(result).label(test),
                test.unit(),
                mapped.stream().map(pair -> row(test, pair, places)).toList(),
                others.stream().map(pair -> row(test, pair, places)).toList(),
                nodes(result, ordered, test, mapped, places),
                leaves(result, ordered, test.rail()));
    }

    private static List<Leaf> leaves(ClusterResult result, List<NodeResult> ordered, int rail) {
        Map<String, SwitchTree.Entry> leafOf =
                result.topology() == null ? Map.of() : result.topology().leaves(rail);
        var leaves = new ArrayList<Leaf>();
        for (int place = 0; place < ordered.size(); place++) {
            SwitchTree.Entry leaf = leafOf.get(ordered.get(place).name());
            if (leaf != null) {
                boolean goesOn =
                        !leaves.isEmpty()
                                && leaves.getLast().name().equals(leaf.name())
                                && leaves.getLast().first() + leaves.getLast().count() == place;
                int first = goesOn ? leaves.removeLast().first() : place;
                leaves.add(
                        new Leaf(
                                leaf.name(), first, place - first + 1, !leaf.suspects().isEmpty()));
            }
        }
        return leaves;
    }

    private static double share(TestSummary test, PairResult pair) {
        return test.valueOf(pair) / requireNonNullElse(pair.expected(), Double.NaN);
    }

    private static @Nullable Long percent(double share) {
        return Double.isNaN(share) ? null : Math.round(100 * share);
    }

    @SuppressWarnings("EnumOrdinal") // The page lists the shades in this order.
    private static Row row(TestSummary test, PairResult pair, Map<String, Integer> places) {
        double value = test.valueOf(pair);
        Latency latency = pair.latencyNanos();
        return new Row(
                requireNonNull(places.get(pair.from())),
                requireNonNull(places.get(pair.to())),
                Shade.of(pair).ordinal(),
                Double.isNaN(value) ? null : Float.valueOf(Text.number(value)),
                percent(share(test, pair)),
                pair.validation() == null ? null : pair.validation().checked(),
                latency == null ? null : latency.knownP99(),
                latency == null ? null : latency.max(),
                pair.problem() == null ? null : pair.problem().cause(),
                pair.flowLabel());
    }

    private static List<NodeRow> nodes(
            ClusterResult result,
            List<NodeResult> ordered,
            TestSummary test,
            List<PairResult> mapped,
            Map<String, Integer> places) {
        var marks = new HashMap<String, Shade>();
        var members = new HashMap<String, Set<String>>();
        for (Suspect suspect : result.suspects()) {
            Set<String> own = Set.copyOf(suspect.nodes());
            if (suspect.blamesHosts()
                    && isOnRail(
                            suspect,
                            ordered.get(requireNonNull(places.get(suspect.nodes().getFirst()))),
                            test.rail())) {
                for (String node : own) {
                    marks.putIfAbsent(node, Shade.of(suspect.symptom()));
                    members.putIfAbsent(
                            node,
                            suspect.kind() == Suspect.Kind.GROUP && suspect.direction() != null
                                    ? own
                                    : Set.of());
                }
            }
        }
        Map<String, List<PairResult>> sent = mapped.stream().collect(groupingBy(PairResult::from));
        Map<String, List<PairResult>> received =
                mapped.stream().collect(groupingBy(PairResult::to));
        var rows = new ArrayList<NodeRow>();
        for (NodeResult node : ordered) {
            List<PairResult> out = sent.getOrDefault(node.name(), List.of());
            List<PairResult> in = received.getOrDefault(node.name(), List.of());
            // A group is bad only with the rest, and a sound node is not slow for its partners.
            Predicate<String> counts =
                    members.containsKey(node.name())
                            ? partner -> !requireNonNull(members.get(node.name())).contains(partner)
                            : partner -> !marks.containsKey(partner);
            rows.add(
                    new NodeRow(
                            rows.size(),
                            marks.get(node.name()),
                            median(
                                    test,
                                    out.stream().filter(pair -> counts.test(pair.to())).toList()),
                            median(
                                    test,
                                    in.stream().filter(pair -> counts.test(pair.from())).toList()),
                            out.size() + in.size(),
                            Stream.concat(out.stream(), in.stream())
                                    .filter(pair -> Shade.of(pair).isTrouble())
                                    .count()));
        }
        rows.sort(
                comparing((NodeRow row) -> requireNonNullElse(row.grade(), Shade.GOOD))
                        .thenComparingDouble(row -> worst(test, row)));
        return rows;
    }

    /** A suspect without ports is the whole node. */
    private static boolean isOnRail(Suspect suspect, ClusterResult.NodeResult first, int rail) {
        NodeInventory inventory = first.inventory();
        if (inventory == null || suspect.ports() == null || suspect.ports().isEmpty()) {
            return true;
        }
        String device = inventory.adapters().get(rail).name();
        return suspect.ports().stream()
                .anyMatch(port -> port.node().equals(first.name()) && port.name().equals(device));
    }

    private static @Nullable Figure median(TestSummary test, List<PairResult> pairs) {
        double value = Quantiles.median(pairs.stream().mapToDouble(test::valueOf));
        return Double.isNaN(value)
                ? null
                : new Figure(
                        (float) value,
                        percent(
                                Quantiles.median(
                                        pairs.stream().mapToDouble(pair -> share(test, pair)))));
    }

    private static double worst(TestSummary test, NodeRow row) {
        return Stream.of(row.sending(), row.receiving())
                .filter(Objects::nonNull)
                .mapToDouble(
                        figure ->
                                (test.measuresLatency() ? -1.0 : 1.0)
                                        * (figure.percent() == null
                                                ? (double) figure.value()
                                                : (double) figure.percent()))
                .min()
                .orElse(Double.MAX_VALUE);
    }
}
