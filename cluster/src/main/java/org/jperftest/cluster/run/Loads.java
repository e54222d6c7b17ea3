package org.jperftest.cluster.run;

import static java.util.Objects.requireNonNullElse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.plan.PairTest;
import org.jperftest.cluster.result.Load;
import org.jspecify.annotations.Nullable;

/** The figures of an incast or an all-to-all. */
final class Loads {
    private Loads() {}

    /** From the tests of one step on one rail. Empty if none completed. */
    static Optional<Load> of(
            List<PairTest> step,
            @Nullable String target,
            List<NodeState> nodes,
            Map<Integer, List<Map<String, Long>>> counters) {
        List<PairTest> completed = step.stream().filter(sample -> sample.value() > 0).toList();
        if (completed.isEmpty() || completed.getFirst().flow().test().kind().isLatency()) {
            return Optional.empty();
        }
        var rates = new TreeMap<Integer, Double>();
        double gigabits = 0;
        for (PairTest sample : completed) {
            rates.merge(sample.flow().from(), sample.value(), Double::sum);
            gigabits += sample.value() * requireNonNullElse(sample.result().seconds(), 0.0);
        }
        double sum = rates.values().stream().mapToDouble(rate -> rate).sum();
        double squares = rates.values().stream().mapToDouble(rate -> rate * rate).sum();
        Flow any = completed.getFirst().flow();
        var moved = new LinkedHashMap<String, Map<String, Long>>();
        counters.forEach(
                (rank, rails) -> {
                    if (!rails.get(any.rail()).isEmpty()) {
                        moved.put(nodes.get(rank).name(), rails.get(any.rail()));
                    }
                });
        return Optional.of(
                new Load(
                        any.test().kind().tool(),
                        any.rail(),
                        target,
                        // A test that outlasts the others has the link to itself at its end, so the
                        // sum of the rates can exceed what the link carries.
                        gigabits / TestLog.longest(completed),
                        sum * sum / (rates.size() * squares),
                        rates.entrySet().stream()
                                .map(
                                        rate ->
                                                new Load.Share(
                                                        nodes.get(rate.getKey()).name(),
                                                        rate.getValue(),
                                                        rate.getValue() / sum))
                                .toList(),
                        moved));
    }
}
