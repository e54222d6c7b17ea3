package org.jperftest.cluster.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.topology.Siblings;

/** Steps in which every node sends to a node of another branch, and receives from one. */
public final class Bisection {
    /** A branch meets several others, so that a slow one does not decide its figure. */
    public static final int STEPS = 3;

    private Bisection() {}

    /**
     * The nodes stand in the tree's order, and each sends to the one that is a fixed number further
     * on. That is also the pattern for which a fat tree's routes are laid out.
     */
    public static List<Pair> step(Siblings siblings, int step) {
        Collection<List<Integer>> branches = siblings.nodes().values();
        int all = branches.stream().mapToInt(List::size).sum();
        int largest = branches.stream().mapToInt(List::size).max().orElseThrow();
        // A branch with most of the nodes has partners for only some of them.
        int most = Math.min(largest, all - largest);
        var order = new ArrayList<Integer>();
        for (List<Integer> branch : branches) {
            var own = new ArrayList<>(branch);
            Collections.rotate(own, own.size() > most ? step * most : 0);
            order.addAll(own.subList(0, Math.min(most, own.size())));
        }
        int shifts = order.size() / most - 1;
        int shift =
                most * (1 + (shifts < STEPS ? step % shifts : step * (shifts - 1) / (STEPS - 1)));
        return IntStream.range(0, order.size())
                .mapToObj(at -> new Pair(order.get(at), order.get((at + shift) % order.size())))
                .toList();
    }

    /** With three branches a third step would repeat one partner, and weigh it double. */
    public static int steps(Siblings siblings) {
        return siblings.nodes().size() > STEPS ? STEPS : 2;
    }
}
