package org.jperftest.cluster.report;

import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.text.TextTable;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Load;
import org.jperftest.cluster.result.Probe;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/** The figures of an incast, an all-to-all and their probes. */
record LoadText(ClusterResult result) {
    private static final int MOST_SENDERS = 16;

    /** The totals of one load. */
    String total(Load load) {
        TestSummary summary =
                result.tests().stream()
                        .filter(
                                test ->
                                        test.test().equals(load.test())
                                                && test.rail() == load.rail())
                        .findFirst()
                        .orElseThrow();
        return "%s from %s to %s: %s Gb/s in all%s, Jain's fairness index %.3f"
                .formatted(
                        new VerdictText(result).label(summary),
                        Text.count(load.senders().size(), "sender"),
                        requireNonNullElse(load.target(), "each other"),
                        Text.number(load.gigabitsPerSecond()),
                        load.target() == null
                                ? ""
                                : VerdictText.ofThePort(load.gigabitsPerSecond(), summary),
                        load.fairness());
    }

    List<String> load(Load load) {
        var lines = new ArrayList<>(List.of("", total(load)));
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
        return lines;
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
                                                new VerdictText(result)
                                                        .label(probe.test(), probe.rail()),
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
}
