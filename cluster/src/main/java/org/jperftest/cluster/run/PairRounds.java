package org.jperftest.cluster.run;

import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.api.TestSpec;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.plan.Schedule;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;

/** The rounds of the pairs pattern. In a step, all ports of a node face the same partner. */
final class PairRounds {
    /** What rank 0 keeps and writes has to end somewhere. This many make a file of under 1 GiB. */
    static final long MOST_TESTS = 2_000_000;

    /**
     * A port whose every test has failed, with this many partners, would only cost more timeouts.
     */
    private static final int PARTNERS_BEFORE_SKIPPING = 3;

    /** The rounds with all ports busy, where the ordinary ones are not. */
    private static final int BUSY_ROUNDS = 3;

    private final TestLog log;
    private final ClusterOptions options;
    private final List<List<Integer>> passes;
    private final List<Integer> nodes;
    private final List<RailState> rails;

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

    PairRounds(TestLog log, ClusterOptions options, List<List<Integer>> passes) {
        this.log = log;
        this.options = options;
        this.passes = passes;
        nodes = log.usableNodes(log.allRails());
        rails = log.allRails().stream().map(_ -> new RailState()).toList();
    }

    /** The rounds that stay within {@link #MOST_TESTS}. */
    int most() {
        return (int)
                Math.max(
                        1,
                        MOST_TESTS
                                / Math.max(
                                        1L,
                                        (long) nodes.size()
                                                * rails.size()
                                                * options.tests().size()));
    }

    /** The rounds without a burn-in. */
    int count() {
        return Math.min(Math.min(options.rounds(), most()), Schedule.roundsForAll(nodes.size()));
    }

    /** The least time that a round takes; zero with -n. */
    Duration leastTime() {
        return options.tests().stream()
                .map(test -> test.settings().get(Flags.DURATION))
                .reduce(Duration.ZERO, Duration::plus)
                .multipliedBy(2L * passes.size());
    }

    List<Pair> pairs(int round) {
        return Schedule.round(nodes, round, count());
    }

    void run(int round) {
        passes.forEach(pass -> run(pass, pairs(round)));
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
        int count = passes.size() == 1 ? 0 : Math.min(BUSY_ROUNDS, count());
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

    private void run(List<Integer> pass, List<Pair> pairs) {
        for (TestSpec test : options.tests()) {
            for (List<Pair> way : List.of(pairs, pairs.stream().map(Pair::reversed).toList())) {
                List<PairTest> step = log.run(worthTrying(TestLog.flows(test, pass, way)));
                log.steps.add(step);
                for (PairTest sample : step) {
                    Flow flow = sample.flow();
                    rails.get(flow.rail()).note(flow.from(), flow.to(), sample.result());
                    rails.get(flow.rail()).note(flow.to(), flow.from(), sample.result());
                }
            }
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
