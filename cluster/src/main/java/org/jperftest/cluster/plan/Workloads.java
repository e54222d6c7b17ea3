package org.jperftest.cluster.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Limit;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;

/** Deals the tools' flags out to the tests that take them, and adds cluster's own defaults. */
public final class Workloads {
    private static final String DEFAULT_SECONDS = "1";

    /** Enough for a 99.9th percentile from one probe in one second. */
    private static final String PROBES_PER_SECOND = "2000";

    private final Map<String, String> given;
    private final Set<String> unused;

    public Workloads(Map<String, String> flags) {
        given = new HashMap<>(flags);
        given.keySet().removeIf(TestFlags::isPerNode);
        unused = new TreeSet<>(given.keySet());
        if (!given.containsKey(Flags.ITERATIONS.name())) {
            given.putIfAbsent(Flags.DURATION.name(), DEFAULT_SECONDS);
        }
    }

    /** A tool's name as a user wrote it. */
    public static TestKind kind(String flag, String tool) {
        return Stream.of(TestKind.values())
                .filter(kind -> kind.tool().equals(tool))
                .findFirst()
                .orElseThrow(
                        () ->
                                Failure.usage(
                                        flag + " cannot be '" + Text.plain(tool) + "'.",
                                        "choose from "
                                                + Stream.of(TestKind.values())
                                                        .map(TestKind::tool)
                                                        .collect(joining(", "))
                                                + "."));
    }

    /**
     * One of the pattern's tests.
     *
     * @param all the kinds of every test and probe of the run
     */
    public Workload test(TestKind kind, List<TestKind> all) {
        return checked(withLimits(take(kind, flag -> flag.isIn(kind)), all));
    }

    public Workload probe(TestKind kind, List<TestKind> all) {
        if (!Flags.RATE.isIn(kind)) {
            throw Failure.usage(
                    kind.tool() + " cannot run at a fixed rate, as a probe must.",
                    "use --probe read-lat or atomic-lat.");
        }
        if (given.containsKey(Flags.ITERATIONS.name())) {
            throw Failure.usage(
                    "A probe must last as long as the load, which -n leaves open.",
                    "use -D in place of -n.");
        }
        Workload probe = withLimits(take(kind, flag -> flag.is(Trait.IN_PROBE)), all);
        return checked(probe.has(Flags.RATE) ? probe : probe.with(Flags.RATE, PROBES_PER_SECOND));
    }

    /**
     * The first bandwidth test again with every byte checked, unless the user chose the level. The
     * measured tests check only a counter, since reading every byte would slow a fast link. Its
     * speed is not judged, so it needs no warm-up.
     */
    public @Nullable Workload byteCheck(List<Workload> tests) {
        return tests.stream()
                .filter(test -> !test.kind().isLatency() && test.kind() != TestKind.ATOMIC_BW)
                .filter(test -> !test.has(Flags.VALIDATE))
                .findFirst()
                .map(
                        test ->
                                test.without(TestFlags.LIMITS)
                                        .with(Flags.VALIDATE, "full")
                                        .with(Flags.WARMUP, 0))
                .orElse(null);
    }

    /** Throws if a flag has gone to none of the tests. */
    public void requireAllUsed() {
        if (!unused.isEmpty()) {
            throw Failure.usage(
                    "None of the chosen tests has --" + unused.iterator().next() + ".",
                    "leave it out, or add a test that has it to --test.");
        }
    }

    private Workload take(TestKind kind, Predicate<Flag<?>> takes) {
        var flags = new HashMap<>(given);
        flags.keySet().removeIf(name -> !takes.test(requireNonNull(Flags.named(name))));
        unused.removeAll(flags.keySet());
        return new Workload(kind, flags);
    }

    /**
     * A limit on bandwidth goes to the bandwidth tests, and one on latency to the latency tests.
     */
    private Workload withLimits(Workload test, List<TestKind> all) {
        Workload limited = test.without(TestFlags.LIMITS);
        for (Flag<List<Limit>> flag : List.of(Flags.MIN, Flags.MAX)) {
            String text = given.get(flag.name());
            if (text != null) {
                String own =
                        Settings.parse(test.kind(), Map.of(flag.name(), text)).get(flag).stream()
                                .filter(
                                        limit ->
                                                bears(limit, test.kind())
                                                        || all.stream()
                                                                .noneMatch(
                                                                        kind -> bears(limit, kind)))
                                .map(Limit::text)
                                .collect(joining(","));
                limited = own.isEmpty() ? limited : limited.with(flag, own);
            }
        }
        return limited;
    }

    private static boolean bears(Limit limit, TestKind kind) {
        return kind.isLatency() ? !limit.figure().isLeast() : limit.figure().fewestSamples() == 0;
    }

    private static Workload checked(Workload test) {
        Rules.check(Settings.parse(test.kind(), test.flags()));
        return test;
    }
}
