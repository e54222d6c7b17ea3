package org.jperftest.cluster.diagnosis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jperftest.cluster.diagnosis.Criterion.Judged;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.result.Suspect.Way;

/**
 * How far a slow switch's tests lie from the expected figure. Its nodes are held to that, which
 * shows one that is slower still.
 */
final class SwitchLevel {
    private final Predicate<Flow> affects;
    private final int rail;
    private final Set<Integer> nodes;
    private final Map<Way, Double> ratios = new EnumMap<>(Way.class);

    SwitchLevel(Finding shared, List<Judged> tests) {
        affects = requireNonNull(shared.blame()).affects();
        rail = shared.rails().getFirst();
        nodes = Set.copyOf(shared.nodes());
        Map<Way, List<Judged>> byWay =
                tests.stream()
                        .filter(test -> affects.test(test.sample().flow()))
                        .collect(groupingBy(test -> way(test.sample().flow())));
        byWay.forEach(
                (way, own) ->
                        ratios.put(
                                way,
                                middle(
                                                own.stream()
                                                        .collect(
                                                                groupingBy(
                                                                        test ->
                                                                                way == Way.RECEIVING
                                                                                        ? test.to()
                                                                                        : test
                                                                                                .from()))
                                                        .values()
                                                        .stream()
                                                        .map(ofNode -> middle(ofNode.stream())))
                                        .ratio()));
    }

    /** Of two, the better. */
    private static Judged middle(Stream<Judged> tests) {
        List<Judged> sorted = tests.sorted(Criterion.WORST_FIRST).toList();
        return sorted.get(sorted.size() / 2);
    }

    /** Both ways for a test within the switch. */
    private Way way(Flow flow) {
        return !nodes.contains(flow.to())
                ? Way.SENDING
                : !nodes.contains(flow.from()) ? Way.RECEIVING : Way.BOTH;
    }

    /** 1 for a test that it has no part in. */
    double ratio(Flow flow) {
        return flow.rail() == rail && affects.test(flow) ? ratios.getOrDefault(way(flow), 1.0) : 1;
    }
}
