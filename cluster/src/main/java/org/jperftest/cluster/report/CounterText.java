package org.jperftest.cluster.report;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.host.PortCounters;

/** Each counter of trouble that moved in a run, with its sum and its ports. Errors come first. */
final class CounterText {
    private static final int MOST_COUNTERS = 12;

    private record Change(String counter, long amount, String node, String device) {}

    private CounterText() {}

    /** Empty if no port has counters, which the coverage says. */
    static List<String> of(ClusterResult result) {
        var changes = new ArrayList<Change>();
        boolean anyRead = false;
        for (ClusterResult.NodeResult node : result.nodes()) {
            for (int rail = 0; node.inventory() != null && rail < node.counters().size(); rail++) {
                Port port = node.inventory().adapters().get(rail);
                Map<String, Long> moved = node.counters().get(rail);
                anyRead |= port.usable() && (port.unread() == null || !moved.isEmpty());
                moved.forEach(
                        (name, by) -> changes.add(new Change(name, by, node.name(), port.name())));
            }
        }
        changes.removeIf(
                change -> change.amount() == 0 || !PortCounters.countsTrouble(change.counter()));
        if (changes.isEmpty()) {
            return anyRead
                    ? List.of("No counter of pauses, congestion, retransmits or errors moved.")
                    : List.of();
        }
        var counters =
                new ArrayList<>(changes.stream().collect(groupingBy(Change::counter)).values());
        counters.sort(comparing(CounterText::isNoError).thenComparingLong(own -> -sum(own)));
        var lines = new ArrayList<>(List.of("Counters that moved:"));
        counters.stream().limit(MOST_COUNTERS).map(CounterText::line).forEach(lines::add);
        if (counters.size() > MOST_COUNTERS) {
            lines.add(
                    "  and " + (counters.size() - MOST_COUNTERS) + " more, which cluster.json has");
        }
        return lines;
    }

    private static boolean isNoError(List<Change> own) {
        return !PortCounters.countsErrors(own.getFirst().counter());
    }

    private static long sum(List<Change> own) {
        return own.stream().mapToLong(Change::amount).sum();
    }

    private static String line(List<Change> own) {
        String nodes = HostList.compress(own.stream().map(Change::node).toList());
        String devices = HostList.compress(own.stream().map(Change::device).toList());
        return "  %s %+,d on %s %s".formatted(own.getFirst().counter(), sum(own), nodes, devices);
    }
}
