package org.jperftest.cluster.topology;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.cluster.launch.HostList;
import org.jperftest.cluster.topology.Cabling.Adapter;
import org.jperftest.cluster.topology.Cabling.Switch;
import org.jperftest.cluster.topology.CablingChecks.Flaw;
import org.jspecify.annotations.Nullable;

/** Where each port of a run is in the tree of switches. A port may have no known place. */
public final class Topology {
    public static final Topology NONE = new Topology("", 0, 0);

    /**
     * Where a port is plugged in.
     *
     * @param port on the leaf; only a file gives it
     */
    public record Place(Branch leaf, @Nullable Integer port) {}

    /** One direction of a branch's uplinks, for the ports of one rail. */
    public record Uplink(Branch branch, int rail, boolean out) {}

    private final String source;
    private final int rails;
    private final @Nullable Place[] places;
    private final Map<Branch, List<List<Integer>>> nodesBelow = new LinkedHashMap<>();
    private final Map<Integer, Double> portGigabits = new HashMap<>();
    private List<Branch> branches = List.of();
    private List<Flaw> flaws = List.of();

    private Topology(String source, int nodes, int rails) {
        this.source = source;
        this.rails = rails;
        places = new Place[nodes * rails];
    }

    /**
     * From what each node says of itself, which holds for all of its rails.
     *
     * @param switches for each node, from the top down; empty if it knows none
     */
    public static Topology ofNodes(List<List<String>> switches, int rails) {
        var topology = new Topology("the nodes", switches.size(), rails);
        var byPath = new HashMap<List<String>, Branch>();
        // Labels may repeat below different switches, as a first rack does in each block.
        Map<String, Long> uses =
                switches.stream()
                        .flatMap(
                                own ->
                                        IntStream.rangeClosed(1, own.size())
                                                .mapToObj(depth -> own.subList(0, depth)))
                        .distinct()
                        .collect(groupingBy(List::getLast, counting()));
        for (int node = 0; node < switches.size(); node++) {
            Branch above = null;
            for (int depth = 1; depth <= switches.get(node).size(); depth++) {
                List<String> path = switches.get(node).subList(0, depth);
                Branch own =
                        byPath.computeIfAbsent(
                                path,
                                _ ->
                                        new Branch(
                                                List.of(
                                                        uses.getOrDefault(path.getLast(), 0L) > 1
                                                                ? String.join("/", path)
                                                                : path.getLast())));
                if (above != null && own.parent == null) {
                    above.adopt(own);
                }
                above = own;
            }
            for (int rail = 0; above != null && rail < rails; rail++) {
                topology.places[node * rails + rail] = new Place(above, null);
            }
        }
        return byPath.isEmpty() ? NONE : topology.indexed();
    }

    public static Topology ofFile(Cabling cabling, List<HostPort> hosts, int nodes, int rails) {
        var topology = new Topology(cabling.file().toString(), nodes, rails);
        Map<Switch, Branch> branches = CablingTree.of(cabling);
        for (HostPort host : hosts) {
            Adapter own = host.adapter();
            topology.places[host.node() * rails + host.rail()] =
                    new Place(requireNonNull(branches.get(own.leaf())), own.leafPort());
        }
        hosts.stream()
                .collect(groupingBy(HostPort::rail))
                .forEach(
                        (rail, own) ->
                                topology.portGigabits.put(
                                        rail,
                                        CablingChecks.usual(
                                                        own.stream()
                                                                .map(host -> host.adapter().rate()))
                                                .gigabitsPerSecond()));
        topology.flaws = CablingChecks.of(cabling, hosts);
        return topology.indexed();
    }

    private Topology indexed() {
        for (int port = 0; port < places.length; port++) {
            for (Branch at = leaf(port / rails, port % rails); at != null; at = at.parent) {
                nodesBelow
                        .computeIfAbsent(
                                at,
                                _ ->
                                        Stream.<List<Integer>>generate(ArrayList::new)
                                                .limit(rails)
                                                .toList())
                        .get(port % rails)
                        .add(port / rails);
            }
        }
        branches =
                inOrder(nodesBelow.keySet().stream().filter(each -> each.parent == null)).toList();
        return this;
    }

    private Stream<Branch> inOrder(Stream<Branch> siblings) {
        return siblings.filter(nodesBelow::containsKey)
                .sorted(comparing(Branch::name, HostList.IN_NUMERIC_ORDER))
                .flatMap(each -> Stream.concat(Stream.of(each), inOrder(each.children.stream())));
    }

    /** The file's name, or {@code the nodes}. */
    public String source() {
        return source;
    }

    public boolean isKnown() {
        return !branches.isEmpty();
    }

    /** What the file alone shows, in the whole fabric. */
    public List<Flaw> flaws() {
        return flaws;
    }

    /** Those that have a port of the run below them, each before its children. */
    public List<Branch> branches() {
        return branches;
    }

    /** What most ports of the rail trained to; NaN without a file. */
    public double portGigabits(int rail) {
        return portGigabits.getOrDefault(rail, Double.NaN);
    }

    public @Nullable Place place(int node, int rail) {
        return rail < rails ? places[node * rails + rail] : null;
    }

    public @Nullable Branch leaf(int node, int rail) {
        Place place = place(node, rail);
        return place == null ? null : place.leaf();
    }

    /** The nodes whose port on this rail is on or below the branch. */
    public List<Integer> nodes(Branch branch, int rail) {
        return requireNonNull(nodesBelow.get(branch)).get(rail);
    }

    /** The branches that ports of this rail are plugged into, in the tree's order. */
    public List<Branch> leaves(int rail) {
        return branches.stream()
                .filter(
                        each ->
                                nodes(each, rail).stream()
                                        .anyMatch(node -> each.equals(leaf(node, rail))))
                .toList();
    }

    public boolean sameLeaf(int rail, int from, int to) {
        Branch leaf = leaf(from, rail);
        return leaf != null && leaf.equals(leaf(to, rail));
    }

    /** Whether both have a place, on different leaves. */
    public boolean acrossLeaves(int rail, int from, int to) {
        return leaf(from, rail) != null && leaf(to, rail) != null && !sameLeaf(rail, from, to);
    }

    /** The uplinks on the way. A port without a place is taken to be on a leaf of its own. */
    public List<Uplink> route(int rail, int from, int to) {
        Branch near = leaf(from, rail);
        Branch far = leaf(to, rail);
        if (Objects.equals(near, far)) {
            return List.of();
        }
        var route = new ArrayList<Uplink>();
        for (Branch at = near; at != null && !at.holds(far); at = at.parent) {
            route.add(new Uplink(at, rail, true));
        }
        for (Branch at = far; at != null && !at.holds(near); at = at.parent) {
            route.add(new Uplink(at, rail, false));
        }
        return route;
    }

    /** The switches on the way; 0 if either end has no place. */
    public int distance(int rail, int from, int to) {
        return leaf(from, rail) == null || leaf(to, rail) == null
                ? 0
                : route(rail, from, to).size() + 1;
    }
}
