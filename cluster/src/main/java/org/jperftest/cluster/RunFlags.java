package org.jperftest.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cluster.plan.Options;
import org.jperftest.cluster.plan.TestFlags;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.plan.Workload;
import org.jperftest.cluster.plan.Workloads;
import org.jperftest.result.Failure;
import org.jperftest.spec.Syntax;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The flags that say what is tested, which all ranks must agree on. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunFlags {
    private static final List<String> NAMES =
            List.of("test", "pattern", "target", "rounds", "probe", "together", "tolerance");

    @Option(
            names = "--test",
            paramLabel = "LIST",
            description =
                    "Any of the eight tools (default write-bw,read-lat; in the other patterns"
                            + " write-bw).")
    private @Nullable String tests;

    @Option(
            names = "--pattern",
            paramLabel = "NAME",
            defaultValue = "pairs",
            description =
                    "pairs (default): rounds of disjoint pairs. incast: all send to one."
                            + " all-to-all: all send to all.")
    private TrafficPattern pattern;

    @Option(
            names = "--target",
            paramLabel = "NAME",
            description = "An incast's receiver, by name or rank (default: rank 0).")
    private @Nullable String target;

    @Option(
            names = "--rounds",
            paramLabel = "COUNT",
            description = "The most rounds of pairs (default 32).")
    private @Nullable Integer rounds;

    @Option(
            names = "--probe",
            paramLabel = "TEST",
            description =
                    "read-lat or atomic-lat at a fixed rate, idle and then under the pattern's"
                            + " load.")
    private @Nullable String probe;

    @Option(names = "--together", description = "Test the adapters of -d at once, not one by one.")
    private boolean together;

    @Option(
            names = "--tolerance",
            paramLabel = "PERCENT",
            defaultValue = "7",
            description =
                    "How far below the median a bandwidth may lie (default 7). A median latency may"
                            + " be twice the cluster's.")
    private String tolerance;

    /**
     * @param flags those of the eight tools
     * @param leads whether this is rank 0. Another rank may have been given only some of its flags
     */
    Options options(
            ParseResult parsed, Map<String, String> flags, int ranks, int rails, boolean leads) {
        if (leads) {
            check(ranks, rails);
        }
        var workloads = new Workloads(flags);
        String names =
                requireNonNullElse(
                        tests, pattern == TrafficPattern.PAIRS ? "write-bw,read-lat" : "write-bw");
        List<TestKind> kinds =
                Stream.of(names.split(",", -1))
                        .distinct()
                        .map(tool -> Workloads.kind("--test", tool))
                        .toList();
        TestKind probeKind = probe == null ? null : Workloads.kind("--probe", probe);
        List<TestKind> all = Stream.concat(kinds.stream(), Stream.ofNullable(probeKind)).toList();
        List<Workload> chosen = kinds.stream().map(kind -> workloads.test(kind, all)).toList();
        Workload probing = probeKind == null ? null : workloads.probe(probeKind, all);
        refuseIf(
                probing != null && chosen.stream().allMatch(test -> test.kind().isLatency()),
                "--probe needs a load, and --test has no bandwidth test.",
                "add one, such as write-bw.");
        if (leads) {
            workloads.requireAllUsed();
        }
        var settings = new TreeMap<>(flags);
        settings.keySet().removeIf(TestFlags::isPerNode);
        for (String name : NAMES) {
            if (parsed.hasMatchedOption(name)) {
                Object value = parsed.matchedOption(name).getValue();
                settings.put(name, value.toString());
            }
        }
        return new Options(
                chosen,
                pattern,
                requireNonNullElse(target, "0"),
                requireNonNullElse(rounds, Options.DEFAULT_ROUNDS),
                probing,
                workloads.byteCheck(chosen),
                rails,
                together,
                toleranceFraction(),
                settings);
    }

    private void check(int ranks, int rails) {
        refuseIf(
                ranks > pattern.maxNodes(),
                "--pattern " + pattern + " takes at most " + pattern.maxNodes() + " nodes.",
                "run it on a part of the cluster.");
        refuseIf(
                target != null && pattern != TrafficPattern.INCAST,
                "--target needs --pattern incast.",
                "add that, or leave --target out.");
        refuseIf(
                rounds != null && pattern != TrafficPattern.PAIRS,
                "--pattern " + pattern + " has no rounds.",
                "leave --rounds out, and set its length with -D.");
        refuseIf(
                rounds != null && rounds < 1,
                "--rounds must be at least 1.",
                "raise it, or leave it out.");
        refuseIf(
                together && rails < 2,
                "--together needs several adapters.",
                "name them, as in -d mlx5_0,mlx5_1.");
    }

    private double toleranceFraction() {
        try {
            return Syntax.decimal(0.1, 99).parse(tolerance.replaceFirst("%$", "")) / 100;
        } catch (IllegalArgumentException e) {
            throw Failure.usage(
                    "--tolerance cannot be '"
                            + Text.plain(tolerance)
                            + "': "
                            + e.getMessage()
                            + ".",
                    "give a percentage such as 7.");
        }
    }

    private static void refuseIf(boolean wrong, String cause, String remedy) {
        if (wrong) {
            throw Failure.usage(cause, remedy);
        }
    }
}
