package org.jperftest.cluster.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.topology.CablingChecks.Flaw;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.host.PortCounters;

/** What the nodes' inventories show before the first test. */
public final class InventoryText {
    private static final int MOST_FLAWS = 20;

    private InventoryText() {}

    /** Where the nodes differ. */
    public static List<String> differences(List<NodeState> nodes, int rails) {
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

    /** What the file of --topology shows. */
    public static List<String> cabling(Topology topology) {
        List<Flaw> flaws = topology.flaws();
        var lines = new ArrayList<String>();
        if (!flaws.isEmpty()) {
            lines.add("Before any traffic, " + topology.source() + " shows:");
        }
        flaws.stream().limit(MOST_FLAWS).forEach(flaw -> lines.add("  " + flaw.evidence()));
        if (flaws.size() > MOST_FLAWS) {
            lines.add("  and " + (flaws.size() - MOST_FLAWS) + " more, which --dry-run lists");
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
}
