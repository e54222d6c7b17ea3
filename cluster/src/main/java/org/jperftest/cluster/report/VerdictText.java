package org.jperftest.cluster.report;

import static java.util.Comparator.reverseOrder;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.trend.Course;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.result.BurnInSummary;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Coverage;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.TestSummary;
import org.jperftest.result.ExitStatus;
import org.jperftest.spec.Flags;
import org.jperftest.spec.TestKind;

/** A result in a few lines, for the terminal and the top of the page. */
public final class VerdictText {
    private static final int MOST_SUSPECTS = 20;

    private final ClusterResult result;

    public VerdictText(ClusterResult result) {
        this.result = result;
    }

    public List<String> lines() {
        var lines = new ArrayList<>(coverage());
        lines.addAll(figures());
        if (result.pattern().equals(TrafficPattern.BISECTION.toString())) {
            lines.addAll(new SwitchText(result).table());
        }
        var loads = new LoadText(result);
        result.loads().forEach(load -> lines.addAll(loads.load(load)));
        result.probes().forEach(probe -> lines.addAll(loads.probe(probe)));
        lines.add("");
        result.notices().forEach(notice -> lines.add("Note: " + notice));
        List<SuspectText> suspects = SuspectText.of(result);
        suspects.stream().limit(MOST_SUSPECTS).forEach(suspect -> lines.addAll(suspect.lines()));
        if (suspects.size() > MOST_SUSPECTS) {
            lines.add(
                    "And "
                            + Text.count(suspects.size() - MOST_SUSPECTS, "more suspect")
                            + ", which the files of --out have.");
        }
        if (suspects.isEmpty()) {
            lines.add(result.partial() ? "No suspect so far." : "No suspect.");
        }
        hostLists()
                .forEach(
                        (label, hosts) ->
                                lines.add(label + " " + (hosts.isEmpty() ? "none" : hosts)));
        return lines.stream().map(Text::plain).toList();
    }

    /** The verdict in a few words. */
    String headline() {
        if (result.passed()) {
            return "Passed";
        }
        String suspects =
                result.suspects().isEmpty()
                        ? "not every port was tested"
                        : Text.count(result.suspects().size(), "suspect");
        return (result.exitCode() == ExitStatus.DAMAGED.code()
                        ? "Damaged data: "
                        : result.partial() ? "Incomplete: " : "Failed: ")
                + suspects;
    }

    /** The lists for a scheduler, by their labels. */
    Map<String, String> hostLists() {
        var lists = new LinkedHashMap<String, String>();
        lists.put(result.partial() ? "Healthy so far:" : "Healthy:", result.healthy());
        if (result.suspectNodes() != null && !result.suspectNodes().isEmpty()) {
            lists.put("Suspect:", result.suspectNodes());
        }
        if (result.behindSuspectSwitches() != null) {
            lists.put("Behind a suspect switch or path:", result.behindSuspectSwitches());
        }
        return lists;
    }

    private boolean usesGpus() {
        return Stream.of(Flags.CUDA, Flags.CUDA_BUS_ID)
                .anyMatch(flag -> result.settings().containsKey(flag.name()));
    }

    /** What was tested, and what was not. */
    List<String> coverage() {
        Coverage coverage = result.coverage();
        if (coverage == null) {
            return List.of(Text.count(result.nodes().size(), "node"));
        }
        String tested =
                "%,d nodes, %,d of %,d %s%s, %s%,d of %,d directed pairs, %s"
                        .formatted(
                                result.nodes().size(),
                                coverage.portsTested(),
                                coverage.ports(),
                                fabric(),
                                usesGpus() ? " on GPU memory" : "",
                                result.pattern().equals(TrafficPattern.PAIRS.toString())
                                        ? ""
                                        : result.pattern() + " on ",
                                coverage.pairsTested(),
                                coverage.pairs(),
                                bytes(coverage));
        var lines = new ArrayList<>(List.of(tested));
        lines.addAll(new SwitchText(result).coverage());
        if (!coverage.untested().isEmpty()) {
            lines.add("Not tested: " + String.join("; ", coverage.untested()));
        }
        return lines;
    }

    /** The figures above these lines are those of its last whole pass. */
    private List<String> burnIn() {
        BurnInSummary summary = result.burnIn();
        if (summary == null) {
            return List.of();
        }
        var lines = new ArrayList<String>();
        lines.add(
                "burn-in    %,d %s and %,d tests in %s. %s"
                        .formatted(
                                summary.passes(),
                                summary.passes() == 1 ? "pass" : "passes",
                                summary.tests(),
                                Text.duration(summary.seconds()),
                                summary.passes() < Course.FEWEST_NIGHTS
                                        ? "It takes "
                                                + Course.FEWEST_NIGHTS
                                                + " passes to tell what got slower."
                                        : summary.slower().isEmpty()
                                                ? "Nothing got slower."
                                                : "What got slower:"));
        summary.slower().stream()
                .limit(MOST_SUSPECTS)
                .forEach(slower -> lines.add("  " + slower.figure() + ": " + slower.change()));
        if (summary.slower().size() > MOST_SUSPECTS) {
            lines.add(
                    "  and "
                            + (summary.slower().size() - MOST_SUSPECTS)
                            + " more, which cluster.json has");
        }
        return lines;
    }

    /** Such as {@code InfiniBand ports (mlx5_[0-7], 400 Gb/s)}. */
    private String fabric() {
        List<Port> ports =
                result.nodes().stream()
                        .map(ClusterResult.NodeResult::inventory)
                        .filter(Objects::nonNull)
                        .flatMap(node -> node.adapters().stream())
                        .filter(port -> port.linkLayer() != null)
                        .toList();
        if (ports.isEmpty()) {
            return "ports";
        }
        String rates =
                ports.stream()
                        .filter(port -> port.usable() && !port.inSharedMemory())
                        .map(Port::portGigabitsPerSecond)
                        .filter(rate -> rate > 0)
                        .distinct()
                        .sorted(reverseOrder())
                        .map(rate -> BigDecimal.valueOf(rate).stripTrailingZeros().toPlainString())
                        .collect(joining(" and "));
        return "%s ports (%s%s)"
                .formatted(
                        ports.stream()
                                .map(
                                        port ->
                                                port.inSharedMemory()
                                                        ? "shared memory"
                                                        : port.linkLayer())
                                .distinct()
                                .collect(joining(" and ")),
                        HostList.compress(ports.stream().map(Port::name).toList()),
                        rates.isEmpty() ? "" : ", " + rates + " Gb/s");
    }

    private static String bytes(Coverage coverage) {
        if (coverage.pairsByteChecked() == 0) {
            return "bytes compared on none";
        }
        Double least = coverage.bytesCheckedPercent();
        return (coverage.pairsByteChecked() == coverage.pairsTested()
                        ? "bytes compared on each"
                        : "bytes compared on %,d".formatted(coverage.pairsByteChecked()))
                + (least == null || least >= 100
                        ? ""
                        : " (the least share: " + Text.share(least) + ")");
    }

    /** A line for each test, or for each of its rails if they differ; then the counters. */
    List<String> figures() {
        var lines = new ArrayList<String>();
        for (List<TestSummary> rails :
                result.tests().stream()
                        .collect(
                                groupingBy(
                                        TestSummary::test, LinkedHashMap::new, Collectors.toList()))
                        .values()) {
            TestSummary first = rails.getFirst();
            if (rails.size() > 1 && areAlike(rails)) {
                TestSummary all =
                        TestSummary.of(
                                TestKind.named(first.test()).orElseThrow(),
                                0,
                                "",
                                first.portGigabitsPerSecond(),
                                result.pairs().stream()
                                        .filter(pair -> pair.test().equals(first.test())));
                lines.add("%-10s %s".formatted(first.test(), figures(all)));
            } else {
                rails.forEach(rail -> lines.add("%-10s %s".formatted(label(rail), figures(rail))));
            }
        }
        lines.addAll(new SwitchText(result).ratios());
        lines.addAll(burnIn());
        lines.addAll(CounterText.of(result));
        return lines;
    }

    private boolean areAlike(List<TestSummary> rails) {
        DoubleSummaryStatistics medians =
                rails.stream()
                        .mapToDouble(rail -> requireNonNullElse(rail.median(), 0.0))
                        .summaryStatistics();
        return medians.getMin() >= (1 - result.tolerancePercent() / 100) * medians.getMax()
                && rails.stream().map(TestSummary::portGigabitsPerSecond).distinct().count() == 1;
    }

    String label(TestSummary summary) {
        return label(summary.test(), summary.rail());
    }

    String label(String test, int rail) {
        if (result.tests().stream().allMatch(summary -> summary.rail() == 0)) {
            return test;
        }
        String device =
                result.tests().stream()
                        .filter(summary -> summary.rail() == rail)
                        .findFirst()
                        .orElseThrow()
                        .device();
        return "%s on rail %d%s".formatted(test, rail, device.isEmpty() ? "" : " (" + device + ")");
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
                + (result.settings().containsKey(Flags.BIDIRECTIONAL.name()) ? " each way" : "")
                + (alone ? ofThePort(summary.median(), summary) : " a pair")
                + ", 5th percentile "
                + Text.number(summary.fifthWorstPercentile());
    }

    static String ofThePort(double gigabits, TestSummary summary) {
        return summary.portGigabitsPerSecond() == null
                ? ""
                : " (" + summary.shareOfPort(gigabits) + " of the port)";
    }
}
