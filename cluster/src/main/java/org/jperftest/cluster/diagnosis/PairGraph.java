package org.jperftest.cluster.diagnosis;

import static java.util.Comparator.naturalOrder;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Suspect.Way;
import org.jspecify.annotations.Nullable;

/** The judged tests by node, with one for each directed pair. */
final class PairGraph {
    private final Map<Pair, Judged> tests = new LinkedHashMap<>();
    private final Map<Integer, List<Pair>> pairsOf = new TreeMap<>();

    /**
     * @param typical whether a pair that ran several times gets its median test, and not its worst
     */
    PairGraph(List<Judged> all, boolean typical) {
        if (!typical) {
            all.forEach(this::add);
            return;
        }
        for (List<Judged> own :
                all.stream()
                        .collect(groupingBy(Judged::pair, LinkedHashMap::new, Collectors.toList()))
                        .values()) {
            own.sort(Criterion.WORST_FIRST);
            add(own.get((own.size() - 1) / 2));
        }
    }

    /** A bad test that the pair has already stays. */
    void add(Judged test) {
        Judged earlier = tests.get(test.pair());
        if (earlier == null) {
            pairsOf.computeIfAbsent(test.from(), _ -> new ArrayList<>()).add(test.pair());
            pairsOf.computeIfAbsent(test.to(), _ -> new ArrayList<>()).add(test.pair());
        }
        if (earlier == null || !earlier.bad()) {
            tests.put(test.pair(), test);
        }
    }

    Set<Integer> nodes() {
        return pairsOf.keySet();
    }

    @Nullable Judged get(Pair pair) {
        return tests.get(pair);
    }

    /** The tests between nodes that are not excluded. */
    Stream<Judged> without(Set<Integer> excluded) {
        return tests.values().stream()
                .filter(test -> !excluded.contains(test.from()) && !excluded.contains(test.to()));
    }

    /** A node's tests with partners that are not excluded. */
    List<Judged> of(int node, Way direction, Set<Integer> excluded) {
        var found = new ArrayList<Judged>();
        for (Pair pair : pairsOf.getOrDefault(node, List.of())) {
            boolean sends = pair.from() == node;
            if ((direction == Way.BOTH || sends == (direction == Way.SENDING))
                    && !excluded.contains(sends ? pair.to() : pair.from())) {
                found.add(requireNonNull(tests.get(pair)));
            }
        }
        return found;
    }

    static int bad(List<Judged> tests) {
        return (int) tests.stream().filter(Judged::bad).count();
    }

    static boolean mostlyBad(List<Judged> tests) {
        return 2 * bad(tests) > tests.size();
    }

    /**
     * The nodes that explain the bad tests. It takes the node with the greatest share of bad tests
     * in one direction, sets that node's tests aside, and repeats while any share is above a half.
     * So the partners of a bad node are never blamed for it. Of two equal halves it takes the one
     * with the higher ranks.
     */
    Set<Integer> worstNodes() {
        var taken = new TreeSet<Integer>();
        var shares = new HashMap<Integer, Double>();
        var waiting =
                new TreeSet<>(
                        Comparator.<Integer>comparingDouble(node -> shares.getOrDefault(node, 0.0))
                                .thenComparing(naturalOrder()));
        IntConsumer rate =
                node -> {
                    waiting.remove(node);
                    shares.put(node, badShare(node, taken));
                    if (shares.getOrDefault(node, 0.0) > 0) {
                        waiting.add(node);
                    }
                };
        nodes().forEach(rate::accept);
        while (!waiting.isEmpty()) {
            int worst = waiting.removeLast();
            taken.add(worst);
            of(worst, Way.BOTH, taken)
                    .forEach(test -> rate.accept(test.from() == worst ? test.to() : test.from()));
        }
        return taken;
    }

    /** One bad test could be the fault of either end, so a node needs two. */
    private double badShare(int node, Set<Integer> taken) {
        double share = 0;
        for (Way direction : Investigation.EACH_WAY) {
            List<Judged> own = of(node, direction, taken);
            if (bad(own) >= 2 && mostlyBad(own)) {
                share = Math.max(share, (double) bad(own) / own.size());
            }
        }
        return share;
    }
}
