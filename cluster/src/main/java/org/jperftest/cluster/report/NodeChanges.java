package org.jperftest.cluster.report;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Quantiles;
import org.jperftest.cluster.result.Suspect;
import org.jperftest.cluster.result.Suspect.Way;
import org.jperftest.cluster.result.TestSummary;

/**
 * How each node's median changed between two results, in each test and direction. The median, so
 * that one bad node does not make all its partners look worse.
 */
final class NodeChanges {
    /** The chance of any false alarm in a whole comparison, if pairs scatter normally. */
    private static final double FALSE_ALARM = 0.01;

    /** A normal distribution's deviation over its median absolute deviation. */
    private static final double SIGMA_PER_MAD = 1.4826;

    /** The standard error of a median over that of a mean. */
    private static final double MEDIAN_ERROR = 1.2533;

    /** What a change amounts to. */
    enum Judgement {
        WORSE,
        BETTER,
        /** Beyond the threshold, but within what the scatter of the pairs allows. */
        NOISE,
        SAME
    }

    /** One node's figure on both sides. */
    record Change(
            TestSummary test,
            String node,
            Way direction,
            double before,
            double after,
            Judgement verdict) {
        double fraction() {
            return after / before - 1;
        }
    }

    private record End(String node, Way direction) {}

    private NodeChanges() {}

    static List<Change> between(ClusterResult baseline, ClusterResult candidate, double threshold) {
        var changes = new ArrayList<Change>();
        double comparisons = 2.0 * candidate.nodes().size() * candidate.tests().size();
        double sigmas =
                new NormalDistribution(null, 0, 1)
                        .inverseCumulativeProbability(
                                1 - FALSE_ALARM / 2 / Math.max(1, comparisons));
        for (TestSummary test : candidate.tests()) {
            Map<End, List<Double>> before = byEnd(test, baseline);
            Map<End, List<Double>> after = byEnd(test, candidate);
            double scatterBefore = scatter(before);
            double scatterAfter = scatter(after);
            after.forEach(
                    (end, now) -> {
                        List<Double> then = before.get(end);
                        if (then != null) {
                            double error =
                                    MEDIAN_ERROR
                                            * Math.hypot(
                                                    scatterBefore / Math.sqrt(then.size()),
                                                    scatterAfter / Math.sqrt(now.size()));
                            double ratio = median(now) / median(then);
                            changes.add(
                                    new Change(
                                            test,
                                            end.node(),
                                            end.direction(),
                                            median(then),
                                            median(now),
                                            verdict(test, ratio, threshold, sigmas * error)));
                        }
                    });
        }
        return changes;
    }

    private static Judgement verdict(
            TestSummary test, double ratio, double threshold, double noise) {
        if (Math.abs(ratio - 1) <= threshold) {
            return Judgement.SAME;
        }
        if (Math.abs(Math.log(ratio)) <= noise) {
            return Judgement.NOISE;
        }
        return (ratio > 1) == test.measuresLatency() ? Judgement.WORSE : Judgement.BETTER;
    }

    /** A suspect's pairs count for the suspect, and not against a partner that is none. */
    private static Map<End, List<Double>> byEnd(TestSummary test, ClusterResult result) {
        Set<String> suspects =
                result.suspects().stream()
                        .filter(
                                suspect ->
                                        suspect.kind() != Suspect.Kind.LINK
                                                && suspect.kind() != Suspect.Kind.PATH)
                        .flatMap(suspect -> suspect.nodes().stream())
                        .collect(toSet());
        var values = new LinkedHashMap<End, List<Double>>();
        for (PairResult pair : result.pairs()) {
            if (test.covers(pair) && test.valueOf(pair) > 0) {
                boolean sender = suspects.contains(pair.from());
                boolean receiver = suspects.contains(pair.to());
                if (sender || !receiver) {
                    values.computeIfAbsent(
                                    new End(pair.from(), Way.SENDING), _ -> new ArrayList<>())
                            .add(test.valueOf(pair));
                }
                if (receiver || !sender) {
                    values.computeIfAbsent(
                                    new End(pair.to(), Way.RECEIVING), _ -> new ArrayList<>())
                            .add(test.valueOf(pair));
                }
            }
        }
        return values;
    }

    /**
     * The relative deviation of a node's pairs, from the differences between successive ones.
     * Unlike distances from the node's own median, those are not too small when it has few pairs.
     */
    private static double scatter(Map<End, List<Double>> values) {
        double typical =
                Quantiles.median(
                        values.values().stream()
                                .flatMapToDouble(
                                        own ->
                                                IntStream.range(1, own.size())
                                                        .mapToDouble(
                                                                i ->
                                                                        Math.abs(
                                                                                Math.log(
                                                                                        own.get(i)
                                                                                                / own
                                                                                                        .get(
                                                                                                                i
                                                                                                                        - 1))))));
        return Double.isNaN(typical) ? 0 : SIGMA_PER_MAD * typical / Math.sqrt(2);
    }

    private static double median(List<Double> values) {
        return Quantiles.median(values.stream().mapToDouble(value -> value));
    }
}
