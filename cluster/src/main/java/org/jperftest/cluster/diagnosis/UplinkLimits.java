package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.cluster.topology.Topology.Uplink;
import org.jperftest.spec.Flags;

/**
 * What the uplinks that a bisection filled leave for each test. A test that shares one cannot reach
 * its ports' rate, and that is no fault of its nodes.
 */
final class UplinkLimits {
    /**
     * In Gb/s.
     *
     * @param alone what one test gets through it
     * @param due what it would carry if it were sound
     */
    record Limit(double total, double alone, double due) {
        static Limit sound(double total) {
            return new Limit(total, total, total);
        }
    }

    final Map<Uplink, Limit> limits = new HashMap<>();

    /** Whether any carries less than one port. */
    boolean anyBelowOnePort;

    private final Topology topology;

    /** For each test, how many crossed each uplink in its step. Equal flows run in many steps. */
    private final IdentityHashMap<Flow, Map<Uplink, Integer>> crowds = new IdentityHashMap<>();

    UplinkLimits(Topology topology) {
        this.topology = topology;
    }

    List<Uplink> route(Flow flow) {
        return topology.route(flow.rail(), flow.from(), flow.to());
    }

    /** Remembers that these tests ran together. */
    void note(List<PairTest> step) {
        if (limits.isEmpty()) {
            return;
        }
        var crowd = new HashMap<Uplink, Integer>();
        for (PairTest sample : step) {
            Flow flow = sample.flow();
            if (!flow.test().kind().isLatency()) {
                crowds.put(flow, crowd);
                route(flow).forEach(uplink -> crowd.merge(uplink, 1, Integer::sum));
                if (flow.test().settings().get(Flags.BIDIRECTIONAL)) {
                    topology.route(flow.rail(), flow.to(), flow.from())
                            .forEach(uplink -> crowd.merge(uplink, 1, Integer::sum));
                }
            }
        }
    }

    /** A test's fair share of the uplinks as they are; infinite if none limits it. */
    double share(Flow flow) {
        return least(flow, (limit, tests) -> Math.min(limit.alone(), limit.total() / tests));
    }

    /** The same if they were sound. */
    double dueShare(Flow flow) {
        return least(flow, (limit, tests) -> limit.due() / tests);
    }

    /**
     * Whether other tests of its step crossed such an uplink too, and may have collided with it.
     */
    boolean isShared(Flow flow) {
        Map<Uplink, Integer> crowd = crowds.get(flow);
        return crowd != null
                && route(flow).stream()
                        .anyMatch(
                                uplink ->
                                        limits.containsKey(uplink)
                                                && crowd.getOrDefault(uplink, 1) > 1);
    }

    private double least(Flow flow, ToDoubleBiFunction<Limit, Integer> share) {
        Map<Uplink, Integer> crowd = crowds.get(flow);
        double least = Double.POSITIVE_INFINITY;
        for (Uplink uplink : crowd == null ? List.<Uplink>of() : route(flow)) {
            Limit limit = limits.get(uplink);
            if (limit != null) {
                least =
                        Math.min(
                                least,
                                share.applyAsDouble(
                                        limit, requireNonNull(crowd).getOrDefault(uplink, 1)));
            }
        }
        return least;
    }
}
