package org.jperftest.cluster.report;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.Probe;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;

/** A result in a few lines, for the terminal and the top of the page. */
public final class VerdictText {
    private static final int MOST_SUSPECTS = 20;
    private static final int MOST_SENDERS = 16;
    private static final int MOST_COUNTERS = 12;

    private final ClusterResult result;

    public VerdictText(ClusterResult result) {
        this.result = result;
    }

    /** What is printed before the first test. */
    public static List<String> inventory(List<NodeState> nodes, int rails) {
        long known = nodes.stream().filter(node -> node.inventory() != null).count();
        List<Deviation> differences = Differences.among(nodes);
        var lines = new ArrayList<String>();
        lines.add(
                "Inventory of "
                        + Text.count(known, "node")
                        + (differences.isEmpty() ? ": all alike" : ", where they differ:"));
        for (Deviation difference : differences) {
            lines.add(
                    "  "
                            + HostList.compress(difference.nodes())
                            + ": "
                            + Differences.describe(difference, rails));
        }
        return lines.stream().map(Text::plain).toList();
    }

    /** A notice if any node has counters that cannot move, and so would seem free of errors. */
    public static List<String> stuckCounters(List<NodeState> nodes) {
        var holders = new TreeMap<String, List<String>>();
        for (NodeState node : nodes) {
            if (node.inventory() == null) {
                continue;
            }
            for (NodeInventory.Port port : node.inventory().adapters()) {
                for (String name : requireNonNullElse(port.stuckCounters(), List.<String>of())) {
                    holders.computeIfAbsent(name + " of " + port.device(), _ -> new ArrayList<>())
                            .add(node.name());
                }
            }
        }
        if (holders.isEmpty()) {
            return List.of();
        }
        String stuck =
                holders.entrySet().stream()
                        .map(each -> each.getKey() + " on " + HostList.compress(each.getValue()))
                        .collect(joining("; "));
        return List.of(
                "Counters that are stuck at their maximum show nothing of this run: %s. Fix: %s"
                        .formatted(stuck, PortCounters.RESET_ADVICE));
    }

    public List<String> lines() {
        var lines = new ArrayList<String>();
        lines.add(extent());
        lines.addAll(figures());
        result.loads().forEach(load -> lines.addAll(load(load)));
        result.probes().forEach(probe -> lines.addAll(probe(probe)));
        lines.add("");
        result.notices().forEach(notice -> lines.add("Note: " + notice));
        result.suspects().stream()
                .limit(MOST_SUSPECTS)
                .forEach(suspect -> lines.addAll(suspect(suspect)));
        if (result.suspects().size() > MOST_SUSPECTS) {
            lines.add(
                    "And "
                            + Text.count(result.suspects().size() - MOST_SUSPECTS, "more suspect")
                            + ", which the files of --out have.");
        }
        if (result.suspects().isEmpty()) {
            lines.add(result.partial() ? "No suspect so far." : "No suspect.");
        }
        lines.add(
                (result.partial() ? "Healthy so far: " : "Healthy: ")
                        + (result.healthy().isEmpty() ? "none" : result.healthy()));
        return lines.stream().map(Text::plain).toList();
    }

    /** How much was tested. */
    String extent() {
        long nodes = result.nodes().size();
        long pairs =
                result.pairs().stream()
                        .filter(
                                pair ->
                                        pair.problem() == null
                                                || pair.problem().kind()
                                                        != Problem.Kind.INTERRUPTED)
                        .map(pair -> List.of(pair.from(), pair.to()))
                        .distinct()
                        .count();
        return "%,d nodes, %s, %,d of %,d directed pairs, %s"
                .formatted(
                        nodes,
                        result.pattern().equals(TrafficPattern.PAIRS.toString())
                                ? Text.count(result.rounds().size(), "round")
                                : result.pattern(),
                        pairs,
                        nodes * (nodes - 1),
                        "off".equalsIgnoreCase(result.settings().get(Flags.VALIDATE.name()))
                                ? "no message checked"
                                : "every message checked");
    }

    /** A line for each test on each rail. */
    List<String> figures() {
        return result.tests().stream()
                .map(summary -> "%-10s %s".formatted(label(summary), figures(summary)))
                .toList();
    }

    String label(TestSummary summary) {
        return label(summary.test(), summary.rail());
    }

    private String label(String test, int rail) {
        if (result.tests().stream().allMatch(summary -> summary.rail() == 0)) {
            return test;
        }
        String device =
                result.tests().stream()
                        .filter(summary -> summary.rail() == rail)
                        .findFirst()
                        .orElseThrow()
                        .device();
        return "%s on rail %d (%s)".formatted(test, rail, device);
    }

    private String figures(TestSummary summary) {
        if (summary.median() == null || summary.fifthWorstPercentile() == null) {
            return "no pair completed it";
        }
        String median = "median " + Text.number(summary.median()) + " " + summary.unit();
        if (summary.measuresLatency()) {
            return median
                    + (summary.worstP99() == null
                            ? ""
                            : ", worst p99 " + Text.number(summary.worstP99()) + " us");
        }
        boolean alone = result.pattern().equals(TrafficPattern.PAIRS.toString());
        return median
                + (alone ? ofThePort(summary.median(), summary) : " a pair")
                + ", 5th percentile "
                + Text.number(summary.fifthWorstPercentile());
    }

    private static String ofThePort(double gigabits, TestSummary summary) {
        Double port = summary.portGigabitsPerSecond();
        return port == null ? "" : " (" + summary.shareOfPort(gigabits) + " of the port)";
    }

    List<String> load(Load load) {
        var lines = new ArrayList<String>();
        lines.add("");
        TestSummary summary =
                result.tests().stream()
                        .filter(
                                test ->
                                        test.test().equals(load.test())
                                                && test.rail() == load.rail())
                        .findFirst()
                        .orElseThrow();
        lines.add(
                "%s from %s to %s: %s Gb/s in all%s, Jain's fairness index %.3f"
                        .formatted(
                                label(summary),
                                Text.count(load.senders().size(), "sender"),
                                requireNonNullElse(load.target(), "each other"),
                                Text.number(load.gigabitsPerSecond()),
                                load.target() == null
                                        ? ""
                                        : ofThePort(load.gigabitsPerSecond(), summary),
                                load.fairness()));
        boolean all = load.senders().size() <= MOST_SENDERS;
        var table =
                new TextTable(
                        TextTable.Column.words(all ? "sender" : "slowest senders"),
                        TextTable.Column.numbers("Gb/s"),
                        TextTable.Column.numbers("share"));
        (all
                        ? load.senders().stream()
                        : load.senders().stream().sorted(comparingDouble(Load.Share::share)))
                .limit(MOST_SENDERS)
                .forEach(
                        share ->
                                table.add(
                                        share.node(),
                                        Text.number(share.gigabitsPerSecond()),
                                        "%.1f%%".formatted(100 * share.share())));
        table.plain().lines().forEach(line -> lines.add("  " + line));
        lines.addAll(counters(load.counters()));
        return lines;
    }

    /** Each counter's sum, and the nodes where it moved. */
    private static List<String> counters(Map<String, Map<String, Long>> byNode) {
        var totals = new TreeMap<String, Long>();
        var nodes = new HashMap<String, List<String>>();
        byNode.forEach(
                (node, moved) ->
                        moved.forEach(
                                (name, change) -> {
                                    if (PortCounters.countsTrouble(name)) {
                                        totals.merge(name, change, Long::sum);
                                        nodes.computeIfAbsent(name, _ -> new ArrayList<>())
                                                .add(node);
                                    }
                                }));
        if (totals.isEmpty()) {
            return List.of(
                    byNode.isEmpty()
                            ? "  These devices have no port counters."
                            : "  No counter of pauses, congestion, retransmits or errors moved.");
        }
        return totals.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MOST_COUNTERS)
                .map(
                        total ->
                                "  %s %+,d on %s"
                                        .formatted(
                                                total.getKey(),
                                                total.getValue(),
                                                HostList.compress(
                                                        requireNonNull(nodes.get(total.getKey())))))
                .toList();
    }

    List<String> probe(Probe probe) {
        var table =
                new TextTable(
                        TextTable.Column.words("us"),
                        TextTable.Column.numbers("p50"),
                        TextTable.Column.numbers("p99"),
                        TextTable.Column.numbers("p99.9"),
                        TextTable.Column.numbers("max"),
                        TextTable.Column.numbers("samples"));
        addRow(table, "idle", probe.idleNanos());
        addRow(table, "under load", probe.loadedNanos());
        var lines =
                new ArrayList<>(
                        List.of(
                                "",
                                "%s probes, each at %s a second"
                                        .formatted(
                                                label(probe.test(), probe.rail()),
                                                Text.number(probe.perSecond()))));
        table.plain().lines().forEach(line -> lines.add("  " + line));
        return lines;
    }

    private static void addRow(TextTable table, String name, @Nullable Latency latency) {
        if (latency == null) {
            table.add(name, "", "", "", "", "0");
        } else {
            table.add(
                    name,
                    micros(latency.median()),
                    micros(latency.knownP99()),
                    micros(latency.knownP999()),
                    micros(latency.max()),
                    Long.toString(latency.samples()));
        }
    }

    private static String micros(@Nullable Long nanos) {
        return nanos == null ? "" : Text.number(nanos / 1e3);
    }

    private static List<String> suspect(Suspect suspect) {
        var lines = new ArrayList<String>();
        lines.add("SUSPECT " + suspect.headline() + ": " + suspect.evidence());
        if (!suspect.differences().isEmpty()) {
            lines.add(
                    "  It differs from the others: "
                            + String.join("; ", suspect.differences())
                            + ".");
        }
        if (!suspect.repeat().isEmpty()) {
            lines.add(
                    "  To repeat: "
                            + suspect.repeat().stream()
                                    .map(step -> step.command() + " on " + step.node())
                                    .collect(joining("; ")));
        }
        return lines;
    }
}
