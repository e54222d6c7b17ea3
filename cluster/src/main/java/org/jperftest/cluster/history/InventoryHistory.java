package org.jperftest.cluster.history;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.diagnosis.Differences;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.ClusterResult.NodeResult;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.result.SwitchTree;

/** What each result says of its ports and switches, to name what changed when a figure did. */
final class InventoryHistory {
    private static final String GUID = "GUID";
    private static final String PLACE = "switch port";
    private static final int MOST_VALUES = 4;

    /** Most results repeat the one before, so equal facts are kept once. */
    private final Map<Object, Object> known = new HashMap<>();

    /** For each result, by node and device or by a switch's name. */
    private final List<Map<List<String>, Map<String, String>>> results = new ArrayList<>();

    void add(ClusterResult result) {
        var facts = new HashMap<List<String>, Map<String, String>>();
        var places = new HashMap<List<Object>, String>();
        for (SwitchTree.Entry entry :
                result.topology() == null
                        ? List.<SwitchTree.Entry>of()
                        : result.topology().switches()) {
            entry.ports()
                    .forEach(
                            plug ->
                                    places.put(
                                            List.of(plug.node(), plug.rail()),
                                            entry.name()
                                                    + (plug.port() == null
                                                            ? ""
                                                            : " port " + plug.port())));
            if (entry.uplinks() != null && entry.uplinkGigabitsPerSecond() != null) {
                facts.put(
                        List.of(entry.name()),
                        Map.of(
                                "uplinks",
                                "%d (%s Gb/s)"
                                        .formatted(
                                                entry.uplinks(),
                                                Text.number(entry.uplinkGigabitsPerSecond()))));
            }
        }
        for (NodeResult node : result.nodes()) {
            NodeInventory inventory = node.inventory();
            Map<Differences.Property, String> properties =
                    inventory == null ? Map.of() : Differences.properties(inventory);
            for (int rail = 0; inventory != null && rail < inventory.adapters().size(); rail++) {
                Port port = inventory.adapters().get(rail);
                var own = new HashMap<String, String>();
                for (var property : properties.entrySet()) {
                    if (requireNonNullElse(property.getKey().rail(), rail) == rail) {
                        own.put(property.getKey().name(), property.getValue());
                    }
                }
                own.put(GUID, requireNonNullElse(port.guid(), Differences.UNKNOWN));
                own.put(
                        PLACE,
                        places.getOrDefault(List.of(node.name(), rail), Differences.UNKNOWN));
                own.values().removeIf(Differences.UNKNOWN::equals);
                facts.put(once(List.of(node.name(), port.name())), once(own));
            }
        }
        results.add(once(facts));
    }

    @SuppressWarnings("unchecked") // Each value is its own key.
    private <T> T once(T value) {
        return (T) known.computeIfAbsent(value, _ -> value);
    }

    /** Each property with the values that the series' ports had in one result. */
    Map<String, String> facts(int result, FigureHistory.Changed changed) {
        Map<List<String>, Map<String, String>> all = results.get(result);
        Series.Scope scope = changed.series().scope();
        var values = new TreeMap<String, Set<String>>();
        Stream.concat(
                        changed.ports().stream().map(port -> List.of(port.owner(), port.device())),
                        Stream.of(List.of(changed.series().owner())))
                .flatMap(key -> all.getOrDefault(key, Map.of()).entrySet().stream())
                .forEach(
                        fact ->
                                values.computeIfAbsent(fact.getKey(), _ -> new TreeSet<>())
                                        .add(fact.getValue()));
        if (scope != Series.Scope.PORT && scope != Series.Scope.NODE) {
            values.keySet().removeAll(Set.of(GUID, PLACE));
        }
        var facts = new LinkedHashMap<String, String>();
        values.forEach(
                (name, own) ->
                        facts.put(
                                name,
                                Text.shortList(List.copyOf(own), MOST_VALUES).replace(";", ",")));
        return facts;
    }
}
