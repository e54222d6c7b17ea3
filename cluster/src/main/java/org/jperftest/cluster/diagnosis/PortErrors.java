package org.jperftest.cluster.diagnosis;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.cluster.plan.Flow;
import org.jperftest.cluster.plan.Schedule.Pair;
import org.jperftest.host.PortCounters;
import org.jperftest.result.ExitStatus;

/**
 * Judges the error counters that rose on one rail. RC sends a damaged packet again, so a marginal
 * cable shows only here.
 */
final class PortErrors {
    /** Retransmissions are a port's own if it has this many times those of the usual port. */
    private static final int STANDS_OUT = 2;

    private final KnownFaults findings;
    private final int rail;
    private final List<Map<String, Long>> moved;

    /**
     * @param moved for each node, the counters of its port on this rail
     */
    PortErrors(KnownFaults findings, int rail, List<Map<String, Long>> moved) {
        this.findings = findings;
        this.rail = rail;
        this.moved = moved;
    }

    /**
     * Any error of its own cable makes a port a suspect. Other errors also rise at the sound
     * partners of a bad port, so they must stand out, and no partner may account for them.
     *
     * @param tests those to take the partners from; none where congestion explains retransmissions
     */
    void judge(Stream<Flow> tests) {
        for (int node = 0; node < moved.size(); node++) {
            if (sum(node, PortCounters::countsLinkErrors) > 0) {
                add(node);
            }
        }
        long[] errors =
                IntStream.range(0, moved.size())
                        .mapToLong(node -> sum(node, PortCounters::countsErrors))
                        .toArray();
        var tested = new BitSet();
        var explained = new BitSet();
        Predicate<Finding> breaksTests =
                found ->
                        found.fault().symptom.status() != ExitStatus.LIMIT_MISSED
                                || found.fault() == Fault.ERRORS;
        for (Flow flow : tests.filter(each -> each.rail() == rail).toList()) {
            boolean known = findings.explain(flow, breaksTests);
            for (Pair way : List.of(flow.pair(), flow.pair().reversed())) {
                tested.set(way.from());
                if (known || errors[way.to()] >= STANDS_OUT * errors[way.from()]) {
                    explained.set(way.from());
                }
            }
        }
        // The lower median, so that of two ports the other one is the usual.
        long usual =
                tested.stream()
                        .mapToLong(node -> errors[node])
                        .sorted()
                        .skip(Math.max(0, tested.cardinality() - 1) / 2)
                        .findFirst()
                        .orElse(0);
        tested.stream()
                .filter(
                        node ->
                                !explained.get(node)
                                        && errors[node] >= Math.max(1, STANDS_OUT * usual))
                .forEach(this::add);
    }

    private long sum(int node, Predicate<String> kind) {
        return moved.get(node).entrySet().stream()
                .filter(counter -> counter.getValue() > 0 && kind.test(counter.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    private void add(int node) {
        String evidence =
                moved.get(node).entrySet().stream()
                        .filter(
                                counter ->
                                        counter.getValue() > 0
                                                && PortCounters.countsErrors(counter.getKey()))
                        .map(counter -> describe(node, counter.getKey(), counter.getValue()))
                        .collect(joining(" "));
        findings.add(
                Finding.ofNode(
                        node,
                        List.of(rail),
                        Fault.ERRORS,
                        evidence,
                        (double) sum(node, PortCounters::countsErrors)));
    }

    private String describe(int node, String counter, long rise) {
        long others =
                IntStream.range(0, moved.size())
                        .filter(other -> other != node)
                        .mapToLong(other -> moved.get(other).getOrDefault(counter, 0L))
                        .max()
                        .orElse(0);
        return "%s rose by %,d on this port, and by %s%,d on the others."
                .formatted(
                        counter.substring(counter.indexOf('/') + 1),
                        rise,
                        others > 0 ? "at most " : "",
                        others);
    }
}
