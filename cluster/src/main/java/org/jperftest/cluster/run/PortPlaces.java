package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.SwitchTree;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Cabling;
import org.jperftest.cluster.topology.HostPort;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.cluster.topology.Topology.Place;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/** Finds the ports of a run in the file, or else takes the switches that the nodes name. */
public final class PortPlaces {
    private PortPlaces() {}

    public static Topology of(List<NodeState> nodes, int rails, @Nullable Cabling cabling) {
        if (cabling == null) {
            return Topology.ofNodes(nodes.stream().map(NodeState::switches).toList(), rails);
        }
        List<List<Port>> ports =
                nodes.stream()
                        .map(
                                node ->
                                        node.inventory() == null
                                                ? List.<Port>of()
                                                : node.inventory().adapters())
                        .toList();
        List<HostPort> found =
                HostPort.matching(cabling, ports, nodes.stream().map(NodeState::name).toList());
        Optional<Port> any = ports.stream().flatMap(List::stream).filter(Port::usable).findFirst();
        if (found.isEmpty() && any.isPresent()) {
            throw Failure.usage(
                    Text.plain(
                            "--topology %s is of another fabric: none of its %,d adapter ports has a GUID of this run, such as %s."
                                    .formatted(
                                            cabling.file(),
                                            cabling.adapters().size(),
                                            requireNonNullElse(
                                                    any.get().guid(),
                                                    "none, on " + any.get().name()))),
                    "run `ibnetdiscover` on one of these nodes, or leave --topology out.");
        }
        return Topology.ofFile(cabling, found, nodes.size(), rails);
    }

    /** The nodes with a port that works and has no place. Without any topology there are none. */
    static String unplaced(Topology topology, List<NodeState> nodes, int rails) {
        return HostList.compress(
                IntStream.range(0, topology.isKnown() ? nodes.size() : 0)
                        .filter(
                                node ->
                                        IntStream.range(0, rails)
                                                .anyMatch(
                                                        rail ->
                                                                nodes.get(node)
                                                                                .usablePort(rail)
                                                                                .isPresent()
                                                                        && topology.place(
                                                                                        node, rail)
                                                                                == null))
                        .mapToObj(node -> nodes.get(node).name())
                        .toList());
    }

    /** For the result; null without a topology. */
    static @Nullable SwitchTree tree(
            Topology topology, List<NodeState> nodes, int rails, List<Suspect> suspects) {
        if (!topology.isKnown()) {
            return null;
        }
        var naming = new HashMap<String, List<Integer>>();
        for (int place = 0; place < suspects.size(); place++) {
            for (String name :
                    requireNonNullElse(suspects.get(place).switches(), List.<String>of())) {
                naming.computeIfAbsent(name, _ -> new ArrayList<>()).add(place);
            }
        }
        var places = new HashMap<Branch, Integer>();
        var entries = new ArrayList<SwitchTree.Entry>();
        for (Branch branch : topology.branches()) {
            var plugs = new ArrayList<SwitchTree.Plug>();
            for (int rail = 0; rail < rails; rail++) {
                for (int node : topology.nodes(branch, rail)) {
                    Place place = requireNonNull(topology.place(node, rail));
                    if (place.leaf().equals(branch)) {
                        plugs.add(new SwitchTree.Plug(nodes.get(node).name(), rail, place.port()));
                    }
                }
            }
            places.put(branch, entries.size());
            entries.add(
                    new SwitchTree.Entry(
                            branch.name(),
                            places.get(branch.parent()),
                            branch.uplinks() == 0 ? null : branch.uplinks(),
                            Double.isNaN(branch.uplinkGigabits()) ? null : branch.uplinkGigabits(),
                            branch.switches().stream()
                                    .flatMap(name -> naming.getOrDefault(name, List.of()).stream())
                                    .distinct()
                                    .toList(),
                            plugs));
        }
        return new SwitchTree(topology.source(), entries, unplaced(topology, nodes, rails));
    }
}
