package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Suspect.Way;
import org.jspecify.annotations.Nullable;

/** The judged tests by node: one for each directed pair, and a bad one in preference to a good. */
final class PairGraph {
    private final Map<Pair, Judged> tests = new LinkedHashMap<>();
    private final Map<Integer, List<Pair>> pairsOf = new TreeMap<>();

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
        var shares = new TreeMap<Integer, Double>();
        nodes().forEach(node -> rate(node, taken, shares));
        while (!shares.isEmpty()) {
            int worst =
                    Collections.max(shares.descendingMap().entrySet(), Map.Entry.comparingByValue())
                            .getKey();
            taken.add(worst);
            shares.remove(worst);
            for (Judged test : of(worst, Way.BOTH, taken)) {
                rate(test.from() == worst ? test.to() : test.from(), taken, shares);
            }
        }
        return taken;
    }

    /** One bad test could be the fault of either end, so a node needs two. */
    private void rate(int node, Set<Integer> taken, Map<Integer, Double> shares) {
        shares.remove(node);
        for (Way direction : List.of(Way.SENDING, Way.RECEIVING)) {
            List<Judged> own = of(node, direction, taken);
            if (bad(own) >= 2 && mostlyBad(own)) {
                shares.merge(node, (double) bad(own) / own.size(), Math::max);
            }
        }
    }
}
