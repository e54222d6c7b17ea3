package org.jperftest.cluster.report;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.PortOnNode;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.cluster.result.UplinkLoad;

/**
 * A switch of the page's tree, with the link to the one above it.
 *
 * @param uplink what is known of that link, a line for each fact
 * @param problems the headlines of the suspects that name it
 * @param nodes those on it, as a host list
 * @param badPorts the suspect ports on it
 */
record PageSwitch(
        String name,
        List<String> uplink,
        List<String> problems,
        String nodes,
        List<String> badPorts,
        List<PageSwitch> below) {
    /** The tops of the tree; none without a topology. */
    static List<PageSwitch> of(ClusterResult result) {
        SwitchTree tree = result.topology();
        if (tree == null) {
            return List.of();
        }
        Map<String, List<UplinkLoad>> loads =
                requireNonNullElse(result.bisection(), List.<UplinkLoad>of()).stream()
                        .collect(groupingBy(UplinkLoad::name));
        var badPorts = new HashMap<String, Set<String>>();
        for (Suspect suspect : result.suspects()) {
            for (PortOnNode port :
                    suspect.blamesHosts()
                            ? requireNonNullElse(suspect.ports(), List.<PortOnNode>of())
                            : List.<PortOnNode>of()) {
                badPorts.computeIfAbsent(
                                String.valueOf(port.switchName()), _ -> new LinkedHashSet<>())
                        .add(
                                port.node()
                                        + " "
                                        + port.name()
                                        + (port.switchPort() == null
                                                ? ""
                                                : ", port " + port.switchPort()));
            }
        }
        var all = new ArrayList<PageSwitch>();
        var tops = new ArrayList<PageSwitch>();
        for (SwitchTree.Entry entry : tree.switches()) {
            var own =
                    new PageSwitch(
                            entry.name(),
                            uplink(entry, loads.getOrDefault(entry.name(), List.of())),
                            entry.suspects().stream()
                                    .map(
                                            place ->
                                                    ClusterPage.sentence(
                                                            result.suspects()
                                                                    .get(place)
                                                                    .headline()))
                                    .toList(),
                            HostList.compress(
                                    entry.ports().stream().map(SwitchTree.Plug::node).toList()),
                            List.copyOf(badPorts.getOrDefault(entry.name(), Set.of())),
                            new ArrayList<>());
            (entry.parent() == null ? tops : all.get(entry.parent()).below()).add(own);
            all.add(own);
        }
        return tops;
    }

    private static List<String> uplink(SwitchTree.Entry entry, List<UplinkLoad> loads) {
        var lines = new ArrayList<String>();
        if (entry.uplinks() != null) {
            lines.add(
                    Text.count(entry.uplinks(), "uplink")
                            + (entry.uplinkGigabitsPerSecond() == null
                                    ? ""
                                    : ", "
                                            + Text.number(entry.uplinkGigabitsPerSecond())
                                            + " Gb/s in all"));
        }
        for (UplinkLoad load : loads) {
            lines.add(
                    "%sout %s, in %s"
                            .formatted(
                                    loads.size() > 1 ? "rail " + load.rail() + ": " : "",
                                    total(load.out()),
                                    total(load.in())));
        }
        return lines;
    }

    private static String total(UplinkLoad.Total total) {
        return Text.number(total.gigabitsPerSecond())
                + " Gb/s"
                + (total.like() == null ? "" : " (" + SwitchText.percent(total) + " of its like)");
    }
}
