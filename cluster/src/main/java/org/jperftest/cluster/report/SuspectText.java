package org.jperftest.cluster.report;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.Suspect;

/**
 * A suspect as the terminal and the page show it.
 *
 * @param details the lines that follow the evidence
 */
record SuspectText(Suspect suspect, String headline, List<String> nodes, List<String> details) {
    /** A group's ports are too many to list. cluster.json has them. */
    private static final int MOST_PORTS = 16;

    /** The suspects in their order, with the nodes that are missing for one reason as one. */
    static List<SuspectText> of(ClusterResult result) {
        var merged = new LinkedHashMap<Object, List<Suspect>>();
        for (Suspect suspect : result.suspects()) {
            boolean absent =
                    suspect.symptom() == Suspect.Symptom.MISSING && suspect.devices().isEmpty();
            merged.computeIfAbsent(absent ? suspect.evidence() : suspect, _ -> new ArrayList<>())
                    .add(suspect);
        }
        return merged.values().stream().map(SuspectText::of).toList();
    }

    private static SuspectText of(List<Suspect> alike) {
        Suspect first = alike.getFirst();
        if (alike.size() > 1) {
            List<String> nodes =
                    alike.stream().flatMap(suspect -> suspect.nodes().stream()).toList();
            return new SuspectText(
                    first, "each of " + HostList.compress(nodes) + " is missing", nodes, List.of());
        }
        var details = new ArrayList<String>();
        List<Suspect.PortOnNode> ports = requireNonNullElse(first.ports(), List.of());
        ports.stream()
                .filter(
                        port ->
                                ports.size() <= MOST_PORTS
                                        && first.blamesHosts()
                                        && !first.headline().contains(port.identity()))
                .forEach(
                        port ->
                                details.add(
                                        port.node() + " " + port.name() + ": " + port.identity()));
        if (!first.differences().isEmpty()) {
            details.add(
                    "It differs from the others: " + String.join("; ", first.differences()) + ".");
        }
        return new SuspectText(first, first.headline(), first.nodes(), details);
    }

    List<String> lines() {
        var lines = new ArrayList<>(List.of("SUSPECT " + headline + ": " + suspect.evidence()));
        details.forEach(line -> lines.add("  " + line));
        suspect.repeat().forEach(step -> lines.add("  On " + step.node() + ":  " + step.command()));
        return lines;
    }
}
