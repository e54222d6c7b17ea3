package org.jperftest.cluster.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jperftest.analysis.page.Html;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.ProblemJson;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/**
 * report.html: all that it shows. Its script builds the page from this, and sets text only as text.
 */
public record ClusterPage(
        boolean passed,
        boolean partial,
        String version,
        String startedAt,
        String command,
        String extent,
        List<String> figures,
        List<String> details,
        List<String> notices,
        List<Suspect> suspects,
        String healthy,
        List<String> differences,
        double tolerancePercent,
        int firstSeries,
        List<PageNode> nodes,
        List<Series> series) {
    public static final String NAME = "report.html";

    /**
     * @param facts its inventory, and the counters of trouble that moved
     */
    record PageNode(String name, @Nullable String absence, Map<String, String> facts) {}

    /** One test on one rail. */
    record Series(String label, TestSummary summary, List<Row> pairs, List<Row> retests) {}

    /**
     * A pair, written as an array because there may be 131,072 in a series.
     *
     * @param value in the series' unit
     */
    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record Row(
            int from,
            int to,
            @Nullable Float value,
            @Nullable Long checked,
            @Nullable Long p99Nanos,
            @Nullable Long maxNanos,
            @JsonSerialize(converter = ProblemJson.ToFile.class) @Nullable Problem problem) {}

    public static ClusterPage of(ClusterResult result) {
        var text = new VerdictText(result);
        Map<String, Integer> ranks =
                result.nodes().stream()
                        .collect(
                                toMap(
                                        ClusterResult.NodeResult::name,
                                        ClusterResult.NodeResult::rank));
        int rails = result.nodes().getFirst().counters().size();
        // Damage that only the byte check or a probe's load saw belongs on the map too.
        List<PairResult> mapped =
                Stream.concat(
                                result.pairs().stream(),
                                result.otherTests().stream()
                                        .filter(
                                                pair ->
                                                        pair.problem() != null
                                                                && pair.problem().kind()
                                                                        == Problem.Kind.DAMAGE))
                        .toList();
        return new ClusterPage(
                result.passed(),
                result.partial(),
                result.version(),
                result.startedAt(),
                result.settings().entrySet().stream()
                        .map(
                                flag ->
                                        " --"
                                                + flag.getKey()
                                                + (flag.getValue().equals("true")
                                                        ? ""
                                                        : " " + flag.getValue()))
                        .collect(joining("", "jperftest cluster", "")),
                text.extent(),
                text.figures(),
                Stream.concat(
                                result.loads().stream().map(text::load),
                                result.probes().stream().map(text::probe))
                        .map(lines -> String.join("\n", lines).strip())
                        .toList(),
                result.notices(),
                result.suspects(),
                result.healthy(),
                result.differences().stream()
                        .map(
                                difference ->
                                        HostList.compress(difference.nodes())
                                                + ": "
                                                + Differences.describe(difference, rails))
                        .toList(),
                result.tolerancePercent(),
                firstSeries(result),
                result.nodes().stream().map(ClusterPage::node).toList(),
                result.tests().stream()
                        .map(
                                summary ->
                                        new Series(
                                                text.label(summary),
                                                summary,
                                                rows(summary, mapped, ranks),
                                                rows(summary, result.retests(), ranks)))
                        .toList());
    }

    private static PageNode node(ClusterResult.NodeResult node) {
        var facts = new LinkedHashMap<String, String>();
        BiFunction<String, @Nullable Integer, String> label =
                (name, rail) ->
                        rail != null && node.counters().size() > 1 ? name + ", rail " + rail : name;
        if (node.inventory() != null) {
            Differences.properties(node.inventory())
                    .forEach(
                            (property, value) ->
                                    facts.put(
                                            label.apply(property.name(), property.rail()), value));
        }
        for (int rail = 0; rail < node.counters().size(); rail++) {
            for (var counter : node.counters().get(rail).entrySet()) {
                if (PortCounters.countsTrouble(counter.getKey())) {
                    facts.put(
                            label.apply(counter.getKey(), rail),
                            "%+,d".formatted(counter.getValue()));
                }
            }
        }
        return new PageNode(node.name(), node.absence(), facts);
    }

    private static List<Row> rows(
            TestSummary summary, List<PairResult> pairs, Map<String, Integer> ranks) {
        var rows = new ArrayList<Row>();
        for (PairResult pair : pairs) {
            if (summary.covers(pair)) {
                double value = summary.valueOf(pair);
                Latency latency = pair.latencyNanos();
                rows.add(
                        new Row(
                                requireNonNull(ranks.get(pair.from())),
                                requireNonNull(ranks.get(pair.to())),
                                Double.isNaN(value) ? null : (float) value,
                                pair.validation() == null ? null : pair.validation().checked(),
                                latency == null ? null : latency.knownP99(),
                                latency == null ? null : latency.max(),
                                pair.problem()));
            }
        }
        return rows;
    }

    /** The map opens on the test that the first suspect failed. */
    private static int firstSeries(ClusterResult result) {
        for (Suspect suspect : result.suspects()) {
            for (int i = 0; i < result.tests().size(); i++) {
                TestSummary summary = result.tests().get(i);
                if (summary.test().equals(suspect.test())
                        && Objects.equals(summary.rail(), suspect.rail())) {
                    return i;
                }
            }
        }
        return 0;
    }

    public String html() {
        return new Html("/org/jperftest/cluster/cluster.js", this).text();
    }
}
