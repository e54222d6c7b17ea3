package org.jperftest.cluster.plan;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jperftest.api.TestSpec;
import org.jspecify.annotations.Nullable;

/**
 * What rank 0 is to run.
 *
 * @param target an incast's receiver, by name or rank
 * @param byteCheck a test with every byte checked, if the others check only a counter
 * @param tolerance how far below the median a bandwidth may lie, as a fraction
 * @param settings the flags that were given, for the result file
 */
public record ClusterOptions(
        List<TestSpec> tests,
        TrafficPattern pattern,
        String target,
        int rounds,
        @Nullable TestSpec probe,
        @Nullable TestSpec byteCheck,
        int rails,
        boolean together,
        double tolerance,
        Map<String, String> settings) {
    public static final int DEFAULT_ROUNDS = 32;
    public static final int MAX_RAILS = 16;

    /** The rails that are tested at once, for each pass through the rounds. */
    public List<List<Integer>> passes() {
        List<Integer> all = IntStream.range(0, rails).boxed().toList();
        return together ? List.of(all) : all.stream().map(List::of).toList();
    }
}
