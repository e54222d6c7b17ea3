package org.jperftest.cluster.plan;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jperftest.api.TestSpec;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jspecify.annotations.Nullable;

/**
 * What rank 0 is to run.
 *
 * @param target an incast's receiver, by name or rank
 * @param paths how many paths are tested for each pair
 * @param burnIn for how long the rounds are repeated; zero to run them once
 * @param together whether all ports run side by side, whatever that does to their figures
 * @param tolerance how far below its like a bandwidth may lie, as a fraction
 * @param settings the flags that were given, for the result file
 */
public record ClusterOptions(
        List<TestSpec> tests,
        TrafficPattern pattern,
        String target,
        int rounds,
        int paths,
        Duration burnIn,
        @Nullable TestSpec probe,
        boolean together,
        double tolerance,
        Map<String, String> settings) {

    public static final int DEFAULT_ROUNDS = 32;

    /** The tests, and the probe if there is one. */
    public List<TestSpec> allTests() {
        return Stream.concat(tests.stream(), Stream.ofNullable(probe)).toList();
    }

    /** The test that loads the fabric for probes, and each node with all of its ports. */
    public Optional<TestSpec> bandwidthTest() {
        return tests.stream().filter(test -> !test.kind().isLatency()).findFirst();
    }

    /** That test without -b, since each node of a bisection sends and receives already. */
    public Optional<TestSpec> bisectionTest() {
        return bandwidthTest()
                .map(test -> TestSpec.of(test.settings().without(Flags.BIDIRECTIONAL)));
    }

    /** Whether the tests share their nodes with each other. */
    public boolean loaded() {
        return pattern == TrafficPattern.INCAST || pattern == TrafficPattern.ALL_TO_ALL;
    }

    public boolean usesCm() {
        return tests.getFirst().settings().hasSideChannelOverCm();
    }

    public ClusterOptions withoutCm() {
        UnaryOperator<TestSpec> overTcp =
                test -> TestSpec.of(test.settings().only(flag -> !flag.is(Flag.Trait.USES_CM)));
        return new ClusterOptions(
                tests.stream().map(overTcp).toList(),
                pattern,
                target,
                rounds,
                paths,
                burnIn,
                probe == null ? null : overTcp.apply(probe),
                together,
                tolerance,
                settings);
    }
}
