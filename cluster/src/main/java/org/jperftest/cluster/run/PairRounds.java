package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.Problem;

/** The rounds of the pairs pattern, on rails that are tested at once. */
final class PairRounds {
    /**
     * A node whose every test has failed, with this many partners, would only cost more timeouts.
     */
    private static final int PARTNERS_BEFORE_SKIPPING = 3;

    private final TestLog log;
    private final ClusterOptions options;
    private final Map<Integer, Rail> rails = new LinkedHashMap<>();

    /** The nodes on a rail, and how they have fared. */
    private static final class Rail {
        final List<Integer> nodes;
        final BitSet scheduled = new BitSet();
        final BitSet connected = new BitSet();
        final Map<Integer, Set<Integer>> failedWith = new HashMap<>();

        Rail(List<Integer> nodes) {
            this.nodes = nodes;
        }

        void note(int node, int partner, PairResult figures) {
            if (figures.ended(Problem.Kind.OTHER)) {
                failedWith.computeIfAbsent(node, _ -> new HashSet<>()).add(partner);
            } else if (!figures.ended(Problem.Kind.INTERRUPTED)) {
                connected.set(node);
            }
            if (!figures.ended(Problem.Kind.INTERRUPTED)) {
                scheduled.set(node);
            }
        }

        boolean worthTrying(int node) {
            return connected.get(node)
                    || failedWith.getOrDefault(node, Set.of()).size() < PARTNERS_BEFORE_SKIPPING;
        }
    }

    PairRounds(TestLog log, ClusterOptions options, List<Integer> pass) {
        this.log = log;
        this.options = options;
        pass.forEach(rail -> rails.put(rail, new Rail(log.usableNodes(rail))));
    }

    int count() {
        return rails.values().stream()
                .mapToInt(
                        rail ->
                                Math.min(
                                        options.rounds(), Schedule.roundsForAll(rail.nodes.size())))
                .max()
                .orElse(0);
    }

    List<Pair> pairs(int rail, int round) {
        Rail state = requireNonNull(rails.get(rail));
        return Schedule.round(state.nodes, round, options.rounds()).stream()
                .filter(pair -> state.worthTrying(pair.from()) && state.worthTrying(pair.to()))
                .toList();
    }

    void run(int round) {
        run(rail -> pairs(rail, round));
    }

    /** Gives a partner to the nodes that had none: an odd one out, or one whose partners died. */
    void catchUp() {
        run(
                rail -> {
                    Rail state = requireNonNull(rails.get(rail));
                    List<Integer> usable = log.usableNodes(rail);
                    var partners =
                            new ArrayDeque<>(usable.stream().filter(state.connected::get).toList());
                    var pairs = new ArrayList<Pair>();
                    for (int node : usable) {
                        if (!state.scheduled.get(node) && !partners.isEmpty()) {
                            pairs.add(new Pair(node, partners.pop()));
                        }
                    }
                    return pairs;
                });
    }

    private void run(IntFunction<List<Pair>> pairsOnRail) {
        var pairs = new LinkedHashMap<Integer, List<Pair>>();
        rails.keySet().forEach(rail -> pairs.put(rail, pairsOnRail.apply(rail)));
        for (TestSpec test : options.tests()) {
            for (UnaryOperator<Pair> way :
                    List.<UnaryOperator<Pair>>of(pair -> pair, Pair::reversed)) {
                var flows = new ArrayList<Flow>();
                pairs.forEach(
                        (rail, own) ->
                                own.forEach(pair -> flows.add(way.apply(pair).flow(test, rail))));
                for (PairTest sample : log.run(flows)) {
                    log.pairs.add(sample);
                    Flow flow = sample.flow();
                    Rail state = requireNonNull(rails.get(flow.rail()));
                    state.note(flow.from(), flow.to(), sample.result());
                    state.note(flow.to(), flow.from(), sample.result());
                }
            }
        }
    }
}
