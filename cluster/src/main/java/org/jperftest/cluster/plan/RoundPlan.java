package org.jperftest.cluster.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.topology.Branch;
import org.jperftest.cluster.topology.Topology;

/**
 * Who meets whom in each round. Where the rounds are too few for all pairs, some stay within the
 * leaves: those show a port without any uplink's share in its figure.
 */
public final class RoundPlan {
    /** What rank 0 keeps and writes has to end somewhere. This many make a file of under 1 GiB. */
    private static final long MOST_TESTS = 2_000_000;

    private static final int ROUNDS_FOR_ONE_IN_LEAVES = 8;

    /** Three partners tell a bad port from a bad pair. */
    private static final int LEAST_IN_LEAVES = 3;

    private final List<Integer> circle;
    private final Collection<List<Integer>> leaves;
    private final int inLeaves;
    private final int count;

    public RoundPlan(ClusterOptions options, Topology topology, List<Integer> nodes, int rails) {
        long testsInRound =
                (long) nodes.size() * rails * (options.tests().size() + options.paths() - 1);
        int all = Schedule.roundsForAll(nodes.size());
        int rounds =
                Math.min(
                        Math.clamp(MOST_TESTS / Math.max(1, testsInRound), 1, options.rounds()),
                        all);
        var byLeaf = new LinkedHashMap<Branch, List<Integer>>();
        for (int node : nodes) {
            IntStream.range(0, rails)
                    .mapToObj(rail -> topology.leaf(node, rail))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .ifPresent(
                            leaf -> byLeaf.computeIfAbsent(leaf, _ -> new ArrayList<>()).add(node));
        }
        leaves = byLeaf.values();
        int possible =
                leaves.stream().mapToInt(own -> Schedule.roundsForAll(own.size())).max().orElse(0);
        circle = new ArrayList<>(nodes);
        if (options.pattern() == TrafficPattern.BISECTION) {
            inLeaves = Math.min(LEAST_IN_LEAVES, possible);
            count = inLeaves;
            return;
        }
        count = rounds;
        int wanted =
                Math.min(rounds / 2, Math.max(LEAST_IN_LEAVES, rounds / ROUNDS_FOR_ONE_IN_LEAVES));
        inLeaves = rounds < all && leaves.size() > 1 ? Math.min(wanted, possible) : 0;
        if (rounds < all && leaves.size() > 1) {
            // In the ranks' order a whole leaf would meet just one other leaf in each round.
            Collections.shuffle(circle, new Random(1));
        }
    }

    /** The rounds of one pass. */
    public int count() {
        return count;
    }

    public int inLeaves() {
        return inLeaves;
    }

    /**
     * The pairs of one round.
     *
     * @param pass of a burn-in, each of which has other partners
     */
    public List<Pair> pairs(int pass, int round) {
        int across = count - inLeaves;
        if (round < across) {
            return Schedule.round(circle, pass * across + round, across);
        }
        return leaves.stream()
                .filter(own -> round - across < Schedule.roundsForAll(own.size()))
                .flatMap(
                        own ->
                                Schedule.round(own, pass * inLeaves + round - across, inLeaves)
                                        .stream())
                .toList();
    }
}
