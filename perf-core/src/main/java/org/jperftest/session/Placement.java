package org.jperftest.session;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jperftest.engine.Affinity;
import org.jperftest.host.NumaNodes;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Syntax;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the processors that a test keeps to. Its pools follow, since a thread there touches them
 * first.
 */
final class Placement {
    /** Enough for 400 Gb/s where each compares 10 GB/s. */
    private static final int MOST_COMPARE_THREADS = 6;

    private Placement() {}

    /**
     * The test with as many threads for bodies as its processors can spare, unless it names a
     * count. Every second processor is taken for another's hardware thread, and the JVM keeps one.
     *
     * @param processors how many the test may use
     * @param ends how many ends share them
     */
    static Settings withSpareCores(Settings test, int processors, int ends) {
        if (test.has(Flags.COMPARE_THREADS) || !Flags.COMPARE_THREADS.isIn(test.kind())) {
            return test;
        }
        int polling = ends * test.get(Flags.THREADS);
        return test.with(
                Flags.COMPARE_THREADS,
                Math.clamp((processors / 2 - 1) / polling - 1, 0, MOST_COMPARE_THREADS));
    }

    /**
     * The same as below for this host. Throws if the flags name a processor that cannot be used.
     */
    static List<Integer> choose(
            Settings settings, @Nullable Integer adapterNode, Consumer<String> notices) {
        for (int cpu : settings.get(settings.has(Flags.CPUS) ? Flags.CPUS : Flags.CORES)) {
            Affinity.pin(cpu).close();
        }
        return choose(settings, adapterNode, NumaNodes.cpuLists(), Affinity::allowed, notices);
    }

    /**
     * Returns the processors, or none if any will do.
     *
     * @param nodes each NUMA node's list of processors
     * @param outside those that taskset, a cpuset or a scheduler has left to this process
     */
    static List<Integer> choose(
            Settings settings,
            @Nullable Integer adapterNode,
            Map<Integer, String> nodes,
            Supplier<List<Integer>> outside,
            Consumer<String> notices) {
        if (settings.has(Flags.CORES)) {
            return settings.get(Flags.CORES);
        }
        if (settings.get(Flags.NO_NUMA) || (nodes.size() < 2 && !settings.has(Flags.NUMA_NODE))) {
            return List.of();
        }
        List<Integer> allowed = outside.get();
        if (settings.has(Flags.NUMA_NODE)) {
            int node = settings.get(Flags.NUMA_NODE);
            List<Integer> cpus =
                    nodes.isEmpty() && node == 0 ? allowed : within(nodes.get(node), allowed);
            if (cpus.isEmpty()) {
                throw Failure.unsupported(
                        "This process may use no processor of NUMA node " + node + ".",
                        "choose another --numa_node (see `lscpu`), or widen its cpuset.");
            }
            return cpus;
        }

        if (settings.has(Flags.CPUS)) {
            // The pools belong where the pinned threads are, wherever the adapter is.
            return nodes.values().stream()
                    .map(list -> within(list, allowed))
                    .filter(cpus -> cpus.contains(settings.get(Flags.CPUS).getFirst()))
                    .findAny()
                    .orElse(List.of());
        }
        if (adapterNode == null) {
            return List.of();
        }
        List<Integer> near = within(nodes.get(adapterNode), allowed);
        // Spinning threads that share a processor would cost more than the far node does.
        if (near.size()
                < Math.min(
                        allowed.size(),
                        settings.get(Flags.THREADS) * (settings.get(Flags.LOOPBACK) ? 2 : 1))) {
            notices.accept(
                    "The adapter's NUMA node "
                            + adapterNode
                            + " has "
                            + near.size()
                            + " of the processors that this process may use, so the test is not"
                            + " kept to it.");
            return List.of();
        }
        return near.equals(allowed) ? List.of() : near;
    }

    private static List<Integer> within(@Nullable String list, List<Integer> allowed) {
        return list == null || list.isEmpty()
                ? List.of()
                : Syntax.CPUS.parse(list).stream().filter(allowed::contains).toList();
    }
}
