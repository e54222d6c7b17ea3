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
import org.jperftest.api.TestSpec;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Limit;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Syntax;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;

/** Deals the tools' flags out to the tests that take them, and adds cluster's own defaults. */
public final class TestSpecs {
    private static final List<Flag<List<Limit>>> LIMITS = List.of(Flags.MIN, Flags.MAX);
    private static final String DEFAULT_SECONDS = "1";

    /** Enough for a 99.9th percentile from one probe in one second. */
    private static final double PROBES_PER_SECOND = 2000;

    private final Map<String, String> given;
    private final Set<String> unused;

    public TestSpecs(Map<String, String> flags) {
        given = new HashMap<>(flags);
        given.keySet().removeIf(TestSpecs::isPerNode);
        unused = new TreeSet<>(given.keySet());
        if (!given.containsKey(Flags.ITERATIONS.name())) {
            given.putIfAbsent(Flags.DURATION.name(), DEFAULT_SECONDS);
        }
    }

    /** A tool's name as a user wrote it. */
    public static TestKind kind(String flag, String tool) {
        return TestKind.named(tool)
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
    public TestSpec test(TestKind kind, List<TestKind> all) {
        return checked(take(kind, flag -> flag.isIn(kind), all));
    }

    public TestSpec probe(TestKind kind, List<TestKind> all) {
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
        Settings probe = take(kind, flag -> flag.is(Trait.IN_PROBE), all);
        return checked(probe.has(Flags.RATE) ? probe : probe.with(Flags.RATE, PROBES_PER_SECOND));
    }

    /** Throws if a flag has gone to none of the tests. */
    public void requireAllUsed() {
        if (!unused.isEmpty()) {
            throw Failure.usage(
                    "None of the chosen tests has --" + unused.iterator().next() + ".",
                    "leave it out, or add a test that has it to --test.");
        }
    }

    /**
     * A limit on bandwidth goes to the bandwidth tests, and one on latency to the latency tests.
     */
    private Settings take(TestKind kind, Predicate<Flag<?>> takes, List<TestKind> all) {
        var flags = new HashMap<>(given);
        flags.keySet()
                .removeIf(
                        name ->
                                !takes.or(LIMITS::contains)
                                        .test(requireNonNull(Flags.named(name))));
        unused.removeAll(flags.keySet());
        Settings test = Settings.parse(kind, flags);
        for (Flag<List<Limit>> flag : LIMITS) {
            List<Limit> own =
                    test.get(flag).stream()
                            .filter(
                                    limit ->
                                            bears(limit, kind)
                                                    || all.stream()
                                                            .noneMatch(
                                                                    other -> bears(limit, other)))
                            .toList();
            test = own.isEmpty() ? test.without(flag) : test.with(flag, own);
        }
        return test;
    }

    private static boolean bears(Limit limit, TestKind kind) {
        return kind.isLatency() ? !limit.figure().isLeast() : limit.figure().fewestSamples() == 0;
    }

    private static TestSpec checked(Settings test) {
        Rules.check(test);
        return TestSpec.of(test);
    }

    public static boolean isPerNode(String name) {
        Flag<?> flag = Flags.named(name);
        return flag != null && flag.is(Trait.PER_NODE);
    }

    /** Whether rank 0 may put it in a test for another node. No such flag names a file. */
    public static boolean mayTravel(Flag<?> flag) {
        return refusal(flag) == null && !flag.is(Trait.PER_NODE);
    }

    /** Why cluster does not take a flag of the tools; null if it does. */
    public static @Nullable String refusal(Flag<?> flag) {
        if (flag.is(Trait.CHOOSES_ENDS)) {
            return "it chooses the two ends of each test, and measures each direction by itself";
        }
        if (flag.equals(Flags.ALL_SIZES) || flag.equals(Flags.INFINITE)) {
            return "each of its tests has one size and an end";
        }

        if (flag.scope() == Flag.Scope.OUTPUT && !LIMITS.contains(flag)) {
            return "its output is the verdict and the files of --out, and its limits are --min and"
                    + " --max";
        }
        if (flag.syntax().equals(Syntax.TEXT) && !flag.is(Trait.PER_NODE)) {
            return "a node takes no path or address from another";
        }
        return null;
    }
}
