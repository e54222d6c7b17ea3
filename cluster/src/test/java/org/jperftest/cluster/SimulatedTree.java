package org.jperftest.cluster;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import org.jperftest.cluster.plan.Flow;

/**
 * A fat tree for a {@link SimulatedFabric}. Uplinks are counted in ports' rates, and each rail has
 * its own.
 */
public final class SimulatedTree {
    private final int perLeaf;
    private final int leavesPerPod;
    private final Map<String, Double> uplinks = new HashMap<>();
    private double usualUplinks;
    private double usualPodUplinks;
    private IntPredicate known = _ -> true;
    private Map<String, String> names = Map.of();
    private Random hash;

    private record Link(String above, int rail, boolean out, int path) {}

    /** Two levels, not oversubscribed. */
    public SimulatedTree(int perLeaf) {
        this(perLeaf, 0);
    }

    public SimulatedTree(int perLeaf, int leavesPerPod) {
        this.perLeaf = perLeaf;
        this.leavesPerPod = leavesPerPod;
        usualUplinks = perLeaf;
        usualPodUplinks = (double) perLeaf * leavesPerPod;
    }

    public SimulatedTree uplinks(double ofEachLeaf) {
        usualUplinks = ofEachLeaf;
        return this;
    }

    public SimulatedTree podUplinks(double ofEachPod) {
        usualPodUplinks = ofEachPod;
        return this;
    }

    public SimulatedTree uplinks(String name, double portRates) {
        uplinks.put(name, portRates);
        return this;
    }

    /** Each test takes one of a leaf's uplinks by chance, and does not spread over all. */
    public SimulatedTree hashed(long seed) {
        hash = new Random(seed);
        return this;
    }

    /** Only these nodes know their switches. */
    public SimulatedTree knownTo(IntPredicate which) {
        known = which;
        return this;
    }

    public SimulatedTree renamed(Map<String, String> newNames) {
        names = newNames;
        return this;
    }

    List<String> named(int node) {
        return known.test(node)
                ? switches(node).stream().map(name -> names.getOrDefault(name, name)).toList()
                : List.of();
    }

    private List<String> switches(int node) {
        String leaf = "leaf" + node / perLeaf;
        return leavesPerPod == 0
                ? List.of("spine", leaf)
                : List.of("core", "pod" + node / perLeaf / leavesPerPod, leaf);
    }

    /** For each test, the share of a port's rate that the uplinks leave it. */
    double[] shares(List<Flow> flows) {
        List<List<Link>> routes = flows.stream().map(this::route).toList();
        var crowds = new HashMap<Link, Integer>();
        routes.forEach(route -> route.forEach(link -> crowds.merge(link, 1, Integer::sum)));
        return routes.stream()
                .mapToDouble(
                        route ->
                                route.stream()
                                        .mapToDouble(
                                                link ->
                                                        (hash == null ? rate(link.above()) : 1)
                                                                / crowds.get(link))
                                        .min()
                                        .orElse(1))
                .toArray();
    }

    private double rate(String name) {
        return uplinks.getOrDefault(name, name.startsWith("leaf") ? usualUplinks : usualPodUplinks);
    }

    private List<Link> route(Flow flow) {
        List<String> from = switches(flow.from());
        List<String> to = switches(flow.to());
        var route = new ArrayList<Link>();
        for (int level = 1; level < from.size() && !flow.test().kind().isLatency(); level++) {
            if (!from.get(level).equals(to.get(level))) {
                route.add(link(from.get(level), flow, true));
                route.add(link(to.get(level), flow, false));
            }
        }
        return route;
    }

    private Link link(String name, Flow flow, boolean out) {
        return new Link(name, flow.rail(), out, hash == null ? 0 : hash.nextInt((int) rate(name)));
    }
}
