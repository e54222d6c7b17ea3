package org.jperftest.cluster.run;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.PathChoice;
import org.jperftest.cluster.plan.RoundPlan;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.result.Problem;

/** The rounds of the pairs pattern. In a step, all ports of a node face the same partner. */
final class PairRounds {
    /**
     * A port whose every test has failed, with this many partners, would only cost more timeouts.
     */
    private static final int PARTNERS_BEFORE_SKIPPING = 3;

    /** The rounds with all ports busy, where the ordinary ones are not. */
    private static final int BUSY_ROUNDS = 3;

    private final TestLog log;
    private final ClusterOptions options;
    private final List<List<Integer>> railGroups;
    private final List<Integer> nodes;
    private final List<RailState> rails;
    private final Topology topology;
    private final RoundPlan plan;
    private final List<PathChoice> pathChoices;
    private final int pass;

    /** How the ports on a rail have fared. */
    private static final class RailState {
        final BitSet scheduled = new BitSet();
        final BitSet connected = new BitSet();
        final Map<Integer, Set<Integer>> failedWith = new HashMap<>();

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

    /**
     * @param pass of a burn-in, from 0
     */
    PairRounds(
            TestLog log,
            ClusterOptions options,
            Topology topology,
            List<NodeState> states,
            List<List<Integer>> railGroups,
            int pass) {
        this.topology = topology;
        this.pass = pass;
        this.log = log;
        this.options = options;
        this.railGroups = railGroups;
        nodes = log.usableNodes(log.allRails());
        rails = log.allRails().stream().map(_ -> new RailState()).toList();
        plan = new RoundPlan(options, topology, nodes, rails.size());
        pathChoices =
                log.allRails().stream().map(rail -> PathChoice.of(options, states, rail)).toList();
        if (options.paths() > 1) {
            pathChoices.forEach(
                    choice -> choice.notice(options.paths()).ifPresent(log.notices::add));
        }
    }

    int count() {
        return plan.count();
    }

    List<Pair> pairs(int round) {
        return plan.pairs(pass, round);
    }

    void run(int round) {
        railGroups.forEach(railGroup -> run(railGroup, pairs(round)));
    }

    /**
     * Gives a partner to the ports that had none: an odd one out, one whose partners died, or one
     * on a rail that few nodes have.
     */
    void catchUp() {
        for (int rail : log.allRails()) {
            RailState state = rails.get(rail);
            List<Integer> usable = log.usableNodes(List.of(rail));
            var waiting =
                    new ArrayList<>(
                            usable.stream().filter(node -> !state.scheduled.get(node)).toList());
            if (waiting.size() % 2 == 1) {
                usable.stream().filter(state.connected::get).findFirst().ifPresent(waiting::add);
            }
            run(List.of(rail), Schedule.neighbours(waiting));
        }
    }

    /**
     * A few rounds of the first bandwidth test with all ports busy, unless the rounds were such.
     */
    List<List<PairTest>> runBusy() {
        var steps = new ArrayList<List<PairTest>>();
        int count = railGroups.size() == 1 ? 0 : Math.min(BUSY_ROUNDS, count());
        for (int round = 0; round < count; round++) {
            List<Pair> pairs = Schedule.round(nodes, round, count);
            for (List<Pair> way : List.of(pairs, pairs.stream().map(Pair::reversed).toList())) {
                steps.add(
                        log.runOther(
                                worthTrying(
                                        TestLog.flows(
                                                options.bandwidthTest().orElseThrow(),
                                                log.allRails(),
                                                way))));
            }
        }
        return steps;
    }

    private void run(List<Integer> railGroup, List<Pair> pairs) {
        for (TestSpec test : options.tests()) {
            for (List<Pair> way : List.of(pairs, pairs.stream().map(Pair::reversed).toList())) {
                List<Flow> flows = TestLog.flows(test, railGroup, way);
                if (options.paths() > 1 && options.bandwidthTest().orElseThrow().equals(test)) {
                    IntStream.rangeClosed(1, options.paths())
                            .forEach(path -> runStep(onPath(flows, path)));
                } else {
                    runStep(flows);
                }
            }
        }
    }

    /** Paths take turns, so that each has the whole port. Within a leaf there is only one. */
    private List<Flow> onPath(List<Flow> flows, int path) {
        var own = new ArrayList<Flow>();
        for (Flow flow : flows) {
            if (!topology.sameLeaf(flow.rail(), flow.from(), flow.to())) {
                own.add(flow.withLabel(pathChoices.get(flow.rail()).label(path)));
            } else if (path == 1) {
                own.add(flow);
            }
        }
        return own;
    }

    private void runStep(List<Flow> flows) {
        List<PairTest> step = log.run(worthTrying(flows));
        log.steps.add(step);
        for (PairTest sample : step) {
            Flow flow = sample.flow();
            rails.get(flow.rail()).note(flow.from(), flow.to(), sample.result());
            rails.get(flow.rail()).note(flow.to(), flow.from(), sample.result());
        }
    }

    private List<Flow> worthTrying(List<Flow> flows) {
        return flows.stream()
                .filter(
                        flow ->
                                rails.get(flow.rail()).worthTrying(flow.from())
                                        && rails.get(flow.rail()).worthTrying(flow.to()))
                .toList();
    }
}
