package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.result.Deviation;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.result.Memory;
import org.jspecify.annotations.Nullable;

/** Compares the nodes' inventories, and keeps only what differs from the most common value. */
public final class Differences {
    public static final String UNKNOWN = "unknown";

    private static final List<Map.Entry<String, Function<NodeInventory, String>>> OF_HOST =
            List.of(
                    Map.entry("kernel", NodeInventory::kernel),
                    Map.entry("memlock", Differences::memlock),
                    Map.entry("jperftest", NodeInventory::version));
    private static final List<Map.Entry<String, Function<NodeInventory.Port, String>>> OF_PORT =
            List.of(
                    Map.entry("device", NodeInventory.Port::device),
                    Map.entry("model", port -> Objects.toString(port.model(), UNKNOWN)),
                    Map.entry("firmware", NodeInventory.Port::firmware),
                    Map.entry(
                            "port rate",
                            port -> Text.number(port.portGigabitsPerSecond()) + " Gb/s"),
                    Map.entry("MTU", port -> Integer.toString(port.mtu())),
                    Map.entry("PCIe link", port -> Objects.toString(port.pcieLink(), UNKNOWN)),
                    Map.entry("NUMA node", port -> Objects.toString(port.numaNode(), UNKNOWN)));

    /** What is compared: something of the host, or of the adapter on a rail. */
    public record Property(String name, @Nullable Integer rail) {}

    private Differences() {}

    public static Map<Property, String> properties(NodeInventory inventory) {
        var values = new LinkedHashMap<Property, String>();
        for (int rail = 0; rail < inventory.adapters().size(); rail++) {
            NodeInventory.Port port = inventory.adapters().get(rail);
            if (port.problem() == null) {
                for (var property : OF_PORT) {
                    values.put(
                            new Property(property.getKey(), rail), property.getValue().apply(port));
                }
                Memory gpu = port.memory();
                if (gpu != null) {
                    values.put(new Property("GPU", rail), String.valueOf(gpu.name()));
                    values.put(
                            new Property("GPU distance", rail),
                            Objects.toString(gpu.distance(), UNKNOWN));
                    values.put(
                            new Property("GPU registration", rail),
                            String.valueOf(gpu.registration()));
                }
            }
        }
        for (var property : OF_HOST) {
            values.put(new Property(property.getKey(), null), property.getValue().apply(inventory));
        }
        return values;
    }

    public static List<Deviation> among(List<NodeState> nodes) {
        var holders = new LinkedHashMap<Property, Map<String, List<String>>>();
        for (NodeState node : nodes) {
            if (node.inventory() != null) {
                properties(node.inventory())
                        .forEach(
                                (property, value) ->
                                        holders.computeIfAbsent(
                                                        property, _ -> new LinkedHashMap<>())
                                                .computeIfAbsent(value, _ -> new ArrayList<>())
                                                .add(node.name()));
            }
        }
        var differences = new ArrayList<Deviation>();
        holders.forEach(
                (property, byValue) -> {
                    var usual =
                            Collections.max(
                                    byValue.entrySet(),
                                    comparingInt(entry -> entry.getValue().size()));
                    byValue.forEach(
                            (value, names) -> {
                                if (!value.equals(usual.getKey())) {
                                    differences.add(
                                            new Deviation(
                                                    property.name(),
                                                    property.rail(),
                                                    names,
                                                    value,
                                                    usual.getKey(),
                                                    usual.getValue().size()));
                                }
                            });
                });
        return differences;
    }

    /** Such as {@code MTU 1024, where 63 nodes have 4096}. */
    public static String describe(Deviation difference, int rails) {
        return "%s %s%s, where %s %s %s"
                .formatted(
                        difference.property(),
                        difference.value(),
                        rails > 1 && difference.rail() != null
                                ? " on rail " + difference.rail()
                                : "",
                        Text.count(difference.usualNodes(), "node"),
                        difference.usualNodes() == 1 ? "has" : "have",
                        difference.usual());
    }

    private static String memlock(NodeInventory inventory) {
        Long bytes = inventory.memlockBytes();
        return bytes == null ? "unlimited" : bytes / 1024 + " KiB";
    }
}
