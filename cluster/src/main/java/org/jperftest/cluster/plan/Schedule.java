package org.jperftest.cluster.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jperftest.api.TestSpec;

/** Which nodes meet. A step is a list of pairs that run at the same time. */
public final class Schedule {
    /** Two nodes, in the direction of the data. */
    public record Pair(int from, int to) {
        public Pair reversed() {
            return new Pair(to, from);
        }

        public Flow flow(TestSpec test, int rail) {
            return new Flow(test, rail, from, to);
        }
    }

    private Schedule() {}

    /** The rounds in which every two of so many nodes meet once. */
    public static int roundsForAll(int nodes) {
        return nodes < 2 ? 0 : nodes - 1 + nodes % 2;
    }

    /**
     * Disjoint pairs, of which no two rounds share one. The nodes stand on a circle of odd length,
     * and two meet when their positions add up to the round's number. That leaves one over, which
     * meets the last node of an even count. Fewer rounds than all are spaced evenly, so that each
     * node's partners are spread over the whole cluster and not over its own switch. Past {@code
     * rounds} they begin again, one position on, and so with other partners.
     */
    public static List<Pair> round(List<Integer> nodes, int round, int rounds) {
        int circle = roundsForAll(nodes.size());
        int count = Math.min(rounds, circle);
        var pairs = new ArrayList<Pair>();
        if (count == 0) {
            return pairs;
        }
        int sum =
                (int) ((long) (round % count) * circle / count)
                        + (count < circle ? round / count : 0);
        for (int position = 0; position < circle; position++) {
            int other = Math.floorMod(sum - position, circle);
            if (position < other) {
                pairs.add(new Pair(nodes.get(position), nodes.get(other)));
            } else if (position == other && circle < nodes.size()) {
                pairs.add(new Pair(nodes.get(position), nodes.getLast()));
            }
        }
        return pairs;
    }

    /** The first node with the second, the third with the fourth, and so on. */
    public static List<Pair> neighbours(List<Integer> nodes) {
        return IntStream.range(0, nodes.size() / 2)
                .mapToObj(i -> new Pair(nodes.get(2 * i), nodes.get(2 * i + 1)))
                .toList();
    }

    /** Each node sends to the next. */
    public static List<Pair> ring(List<Integer> nodes) {
        return IntStream.range(0, nodes.size() < 2 ? 0 : nodes.size())
                .mapToObj(i -> new Pair(nodes.get(i), nodes.get((i + 1) % nodes.size())))
                .toList();
    }

    public static List<Pair> incast(List<Integer> nodes, int target) {
        return nodes.stream()
                .filter(node -> node != target)
                .map(node -> new Pair(node, target))
                .toList();
    }

    public static List<Pair> allToAll(List<Integer> nodes) {
        return nodes.stream().flatMap(target -> incast(nodes, target).stream()).toList();
    }
}
