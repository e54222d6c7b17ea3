package org.jperftest.cluster.topology;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.topology.Cabling.Adapter;

/**
 * An adapter of the file, as a port of a node.
 *
 * @param model what makes adapters alike
 */
public record HostPort(Adapter adapter, int node, int rail, String name, String model) {
    /** As rdma-ndd and MLNX_OFED describe an adapter: the host, then the device. */
    private static final Pattern DESCRIPTION = Pattern.compile("(?!localhost[ .])(\\S+) (\\S+)");

    /**
     * The fabric ports of a run that the file has, by GUID. A description may name a hypervisor or
     * localhost, so it is not used.
     */
    public static List<HostPort> matching(
            Cabling cabling, List<List<Port>> nodes, List<String> names) {
        var byGuid = new HashMap<List<Long>, Adapter>();
        cabling.adapters()
                .forEach(each -> byGuid.put(List.of(each.guid(), (long) each.port()), each));
        var sameGuid = new HashMap<String, List<HostPort>>();
        var nextGuid = new HashMap<String, List<HostPort>>();
        for (int node = 0; node < nodes.size(); node++) {
            for (int rail = 0; rail < nodes.get(node).size(); rail++) {
                Port port = nodes.get(node).get(rail);
                if (port.guid() == null || !port.guid().matches("0x\\p{XDigit}{1,16}")) {
                    continue;
                }
                long guid = Long.parseUnsignedLong(port.guid().substring(2), 16);
                String model = String.valueOf(port.model());
                for (long offset : new long[] {0, port.port()}) {
                    List<HostPort> found =
                            (offset == 0 ? sameGuid : nextGuid)
                                    .computeIfAbsent(model, _ -> new ArrayList<>());
                    Adapter adapter = byGuid.get(List.of(guid + offset, (long) port.port()));
                    if (adapter != null) {
                        found.add(
                                new HostPort(
                                        adapter,
                                        node,
                                        rail,
                                        names.get(node) + " " + port.name(),
                                        model));
                    }
                }
            }
        }
        // `ibnetdiscover -p` has ports' GUIDs. A model gives its port the adapter's own, or that
        // plus the port's number, which on another model is the GUID of the next adapter.
        var matched = new ArrayList<HostPort>();
        sameGuid.forEach(
                (model, same) -> {
                    List<HostPort> next = nextGuid.getOrDefault(model, List.of());
                    matched.addAll(next.size() > same.size() ? next : same);
                });
        return matched;
    }

    /**
     * The nodes that the file alone suggests. An adapter whose description names no host and device
     * counts as a node.
     */
    public static List<HostPort> described(Cabling cabling) {
        var hosts = new LinkedHashMap<String, SortedMap<String, Adapter>>();
        for (Adapter adapter : cabling.adapters()) {
            Matcher words = DESCRIPTION.matcher(adapter.description());
            boolean named = words.matches();
            String device = (named ? words.group(2) : "") + ":" + adapter.port();
            String host = named ? words.group(1) : "";
            if (!named
                    || hosts.getOrDefault(host, Collections.emptySortedMap()).containsKey(device)) {
                host = adapter.guid() + ":" + adapter.port();
            }
            hosts.computeIfAbsent(host, _ -> new TreeMap<>(HostList.IN_NUMERIC_ORDER))
                    .put(device, adapter);
        }
        // A host that lacks a port has the others on their usual rails.
        List<String> usual =
                List.copyOf(
                        CablingChecks.commonest(
                                hosts.values().stream().map(Map::keySet), comparingInt(Set::size)));
        var ports = new ArrayList<HostPort>();
        int node = 0;
        for (SortedMap<String, Adapter> own : hosts.values()) {
            List<String> rails =
                    usual.containsAll(own.keySet()) ? usual : List.copyOf(own.keySet());
            for (var entry : own.entrySet()) {
                Adapter adapter = entry.getValue();
                String name = "%s (GUID 0x%016x)".formatted(adapter.description(), adapter.guid());
                ports.add(
                        new HostPort(
                                adapter,
                                node,
                                rails.indexOf(entry.getKey()),
                                name,
                                adapter.model()));
            }
            node++;
        }
        return ports;
    }
}
