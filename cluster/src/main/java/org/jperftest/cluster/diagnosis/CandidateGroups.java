package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jperftest.cluster.plan.Schedule.Pair;

/** Candidates, joined into groups as they prove to be good with each other. */
final class CandidateGroups {
    /** Each node's group, by its lowest rank. */
    private final Map<Integer, Integer> leaderOf = new TreeMap<>();

    private final Set<Pair> met = new HashSet<>();

    CandidateGroups(List<Integer> nodes) {
        nodes.forEach(node -> leaderOf.put(node, node));
    }

    void join(Pair pair) {
        int one = requireNonNull(leaderOf.get(pair.from()));
        int other = requireNonNull(leaderOf.get(pair.to()));
        if (one != other) {
            leaderOf.replaceAll(
                    (_, leader) -> leader == Math.max(one, other) ? Math.min(one, other) : leader);
        }
    }

    /** Disjoint pairs of groups that have not met yet, the nearest in rank first. */
    List<Pair> nextMeetings(Predicate<Pair> knownBad) {
        List<Integer> leaders = leaderOf.values().stream().distinct().toList();
        var busy = new HashSet<Integer>();
        var meetings = new ArrayList<Pair>();
        for (int gap = 1; gap < leaders.size() && busy.size() + 1 < leaders.size(); gap++) {
            for (int i = 0; i + gap < leaders.size(); i++) {
                var pair = new Pair(leaders.get(i), leaders.get(i + gap));
                if (!busy.contains(pair.from())
                        && !busy.contains(pair.to())
                        && !knownBad.test(pair)
                        && met.add(pair)) {
                    meetings.add(pair);
                    busy.add(pair.from());
                    busy.add(pair.to());
                }
            }
        }
        return meetings;
    }

    List<List<Integer>> all() {
        var groups = new TreeMap<Integer, List<Integer>>();
        leaderOf.forEach(
                (node, leader) -> groups.computeIfAbsent(leader, _ -> new ArrayList<>()).add(node));
        return List.copyOf(groups.values());
    }
}
