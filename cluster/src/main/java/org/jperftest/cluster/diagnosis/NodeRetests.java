package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.Suspect.Kind;
import org.jperftest.cluster.result.Suspect.Way;

/** Retests the candidates, and finds each to be a bad node, part of a group, or sound. */
final class NodeRetests {
    private static final int MAX_GROUPING_ROUNDS = 12;

    /** So many tests in one direction that are all bad are no chance. */
    private static final int BEYOND_DOUBT = 5;

    private final Investigation state;

    NodeRetests(Investigation state) {
        this.state = state;
    }

    void confirm() {
        var byDirection = new EnumMap<Way, List<Integer>>(Way.class);
        for (int node : state.candidates) {
            byDirection.computeIfAbsent(direction(node), _ -> new ArrayList<>()).add(node);
        }
        var single = new LinkedHashMap<Integer, Way>();
        byDirection.forEach(
                (direction, nodes) -> {
                    for (List<Integer> group : groups(nodes)) {
                        if (group.size() == 1) {
                            single.put(group.getFirst(), direction);
                        } else {
                            confirmGroup(group, direction);
                        }
                    }
                });
        confirmNodes(single);
    }

    /** The direction to retest. One with too few tests to tell is retested too. */
    private Way direction(int node) {
        return Investigation.EACH_WAY.stream()
                .filter(
                        way ->
                                PairGraph.mostlyBad(state.tests(node, way))
                                        || state.tests(node, way).size() < 2)
                .reduce(Way::and)
                .orElse(Way.BOTH);
    }

    /**
     * Candidates that are bad with the rest and good with each other share a cause outside
     * themselves. On a large cluster they have seldom met, so they meet now, neighbours first.
     */
    private List<List<Integer>> groups(List<Integer> nodes) {
        var groups = new CandidateGroups(nodes);
        Set<Integer> outsiders = new HashSet<>(state.graph.nodes());
        nodes.forEach(outsiders::remove);
        state.graph
                .without(outsiders)
                .map(Judged::pair)
                .toList()
                .forEach(pair -> joinIfGood(pair, groups));
        for (int round = 0; round < MAX_GROUPING_ROUNDS; round++) {
            List<Pair> strangers =
                    groups.nextMeetings(pair -> isKnownBad(pair) || isKnownBad(pair.reversed()));
            if (strangers.isEmpty()) {
                break;
            }
            List<Judged> there = state.retester.together(strangers, state.retestCriterion());
            there.forEach(state.graph::add);
            List<Pair> back =
                    there.stream()
                            .filter(result -> !result.bad())
                            .map(result -> result.pair().reversed())
                            .toList();
            state.retester.together(back, state.retestCriterion()).forEach(state.graph::add);
            strangers.forEach(pair -> joinIfGood(pair, groups));
        }
        return groups.all();
    }

    private boolean isKnownBad(Pair pair) {
        Judged known = state.graph.get(pair);
        return known != null && known.bad();
    }

    private void joinIfGood(Pair pair, CandidateGroups groups) {
        if (Stream.of(pair, pair.reversed())
                .allMatch(way -> state.graph.get(way) != null && !isKnownBad(way))) {
            groups.join(pair);
        }
    }

    /**
     * The members run at once, because an uplink with less capacity may do for one of them. Where a
     * bisection has judged the uplinks, that would only add collisions.
     */
    private void confirmGroup(List<Integer> group, Way suspected) {
        var retests = new EnumMap<Way, List<Judged>>(Way.class);
        for (Way way : ways(suspected)) {
            var results = new ArrayList<Judged>();
            for (int attempt = 0; attempt < Investigation.ATTEMPTS - 1; attempt++) {
                var pairs = new ArrayList<Pair>();
                for (int i = 0; i < Math.min(group.size(), state.goodNodes.size()); i++) {
                    pairs.add(
                            Investigation.pair(
                                    group.get(i),
                                    way,
                                    state.goodNodes.get((i + attempt) % state.goodNodes.size())));
                }
                results.addAll(
                        state.context.hasBisection()
                                ? state.retest(pairs).values()
                                : state.retester.together(pairs, state.retestCriterion()));
            }
            retests.put(way, results);
        }
        conclude(Kind.GROUP, group, retests, "");
    }

    /** Each direction of each node gets up to three partners, and two decide it. */
    private void confirmNodes(Map<Integer, Way> nodes) {
        var retests = new LinkedHashMap<Integer, Map<Way, List<Judged>>>();
        nodes.keySet().forEach(node -> retests.put(node, new EnumMap<>(Way.class)));
        for (int attempt = 0;
                attempt < Investigation.ATTEMPTS && !state.goodNodes.isEmpty();
                attempt++) {
            var planned = new LinkedHashMap<Pair, List<Judged>>();
            for (var entry : nodes.entrySet()) {
                int node = entry.getKey();
                List<Integer> near = state.goodNeighbours(node);
                List<Integer> partners = near.isEmpty() ? state.goodNodes : near;
                int partner = partners.get((node + attempt) % partners.size());
                for (Way way : ways(entry.getValue())) {
                    List<Judged> soFar =
                            requireNonNull(retests.get(node))
                                    .computeIfAbsent(way, _ -> new ArrayList<>());
                    int bad = PairGraph.bad(soFar);
                    boolean decided =
                            soFar.size() - bad >= 2
                                    || bad
                                            >= (bad == soFar.size()
                                                    ? retestsToConvict(node, way)
                                                    : 2);
                    if (!decided) {
                        planned.put(Investigation.pair(node, way, partner), soFar);
                    }
                }
            }
            state.retest(planned.keySet())
                    .forEach((pair, result) -> requireNonNull(planned.get(pair)).add(result));
        }
        nodes.forEach(
                (node, suspected) -> {
                    Map<Way, List<Judged>> own = requireNonNull(retests.get(node));
                    ways(suspected).forEach(way -> own.putIfAbsent(way, List.of()));
                    conclude(Kind.NODE, List.of(node), own, state.alone());
                });
    }

    /**
     * One is enough if the rounds leave no doubt. It shows that the fault is there without them.
     */
    private int retestsToConvict(int node, Way way) {
        List<Judged> before = state.tests(node, way);
        return !state.context.loaded()
                        && before.size() >= BEYOND_DOUBT
                        && PairGraph.bad(before) == before.size()
                ? 1
                : 2;
    }

    /** Keeps the directions that the retests bear out, or that the rounds leave no doubt of. */
    private void conclude(
            Kind kind, List<Integer> nodes, Map<Way, List<Judged>> retests, String manner) {
        Way direction = null;
        var shown = new ArrayList<Judged>();
        var again = new ArrayList<Judged>();
        for (Way way : Investigation.EACH_WAY) {
            List<Judged> before =
                    nodes.stream().flatMap(node -> state.tests(node, way).stream()).toList();
            List<Judged> after = retests.getOrDefault(way, List.of());
            boolean holds =
                    state.needsNoRetest()
                            ? PairGraph.bad(before) + PairGraph.bad(after) > 0
                            : after.isEmpty()
                                    ? PairGraph.mostlyBad(before) && PairGraph.bad(before) >= 2
                                    : PairGraph.mostlyBad(after);
            if (holds) {
                direction = direction == null ? way : Way.BOTH;
                shown.addAll(PairGraph.bad(before) > 0 ? before : after);
                again.addAll(after);
            }
        }
        if (direction != null) {
            List<Judged> all = Stream.concat(shown.stream(), again.stream()).toList();
            state.add(
                    state.faultOf(all),
                    kind,
                    nodes,
                    direction,
                    shown,
                    Evidence.retests(again, manner));
        }
    }

    private static List<Way> ways(Way direction) {
        return direction == Way.BOTH ? Investigation.EACH_WAY : List.of(direction);
    }
}
