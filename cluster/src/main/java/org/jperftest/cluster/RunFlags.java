package org.jperftest.cluster;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.cli.FlagOptions;
import org.jperftest.cli.Seconds;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.TestSpecs;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.topology.Cabling;
import org.jperftest.cluster.topology.Ibnetdiscover;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Syntax;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;

/** The flags that say what is tested, which all ranks must agree on. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RunFlags {
    private static final int MOST_PATHS = 256;

    private static final List<String> NAMES =
            List.of(
                    "test",
                    "pattern",
                    "target",
                    "rounds",
                    "paths",
                    "topology",
                    "burn-in",
                    "probe",
                    "together",
                    "tolerance");

    private static final Map<Flag<?>, String> OWN_HELP =
            Map.ofEntries(
                    entry(
                            Flags.DEVICE,
                            "The adapters: names such as mlx5_0,mlx5_1, a pattern such as 'mlx5_*',"
                                    + " or all (default: every InfiniBand port, or else the fastest"
                                    + " Ethernet ports)."),
                    entry(Flags.DEVICE_PORT, "Only this port of each adapter."),
                    entry(
                            Flags.BIDIRECTIONAL,
                            "Both ends post. Each direction is still judged by itself."),
                    entry(Flags.PORT, "Rank 0's port (default " + Launch.DEFAULT_PORT + ")."),
                    entry(Flags.BIND, "This node listens only on this address, and others use it."),
                    entry(
                            Flags.SIZE,
                            "The message size (default 64K for bandwidth, 2 for latency, 8 for"
                                    + " atomics)."),
                    entry(
                            Flags.MIN,
                            "Exit 4 if any pair is below this: bandwidth or interval-bandwidth, in"
                                + " Gb/s or percent of the port's rate, or rate. Can be repeated."),
                    entry(Flags.DURATION, "The length of each test (default 1)."),
                    entry(Flags.ITERATIONS, "Messages per queue pair, in place of -D."),
                    entry(Flags.TIMEOUT, "The silence after which a node is missing (default 10)."),
                    entry(
                            Flags.RATE,
                            "Requests a second in read-lat and atomic-lat (a probe's default:"
                                    + " 2000)."));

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
                    "pairs (default): rounds of disjoint pairs. bisection: all send across the top"
                        + " of the tree at once. incast: all send to one. all-to-all: all send to"
                        + " all.")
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
            names = "--paths",
            paramLabel = "COUNT",
            description =
                    "Test each pair with so many fixed flow labels, and judge each by itself.")
    private @Nullable Integer paths;

    @Option(
            names = "--topology",
            paramLabel = "FILE",
            description =
                    "The output of ibnetdiscover, which rank 0 reads (default: the switches that"
                            + " Slurm or --switch name).")
    private @Nullable Path topology;

    @Option(
            names = "--burn-in",
            paramLabel = "TIME",
            converter = Seconds.class,
            description =
                    "Repeat the rounds with other partners for this long, such as 30m or 12h.")
    private Duration burnIn = Duration.ZERO;

    @Option(
            names = "--probe",
            paramLabel = "TEST",
            description =
                    "read-lat or atomic-lat at a fixed rate, idle and then under the pattern's"
                            + " load.")
    private @Nullable String probe;

    @Option(
            names = "--together",
            description = "Test all ports of a node at once, even if that lowers their figures.")
    private boolean together;

    @Option(
            names = "--tolerance",
            paramLabel = "PERCENT",
            defaultValue = "7",
            description =
                    "How far below its like a bandwidth may lie (default 7). A median latency may"
                            + " be twice that of its like.")
    private String tolerance;

    /** Adds the tools' flags. One that cannot be used is hidden, and refused with its reason. */
    static void addTo(CommandSpec command) {
        for (Flag<?> flag : Flags.all()) {
            if (command.findOption(flag.name()) == null) {
                command.addOption(
                        FlagOptions.of(flag, OWN_HELP.getOrDefault(flag, flag.help()))
                                .hidden(TestSpecs.refusal(flag) != null)
                                .build());
            }
        }
    }

    /** The tools' flags that were given, by long name. */
    static Map<String, String> given(ParseResult parsed) {
        var given = new TreeMap<>(FlagOptions.given(parsed));
        given.remove(Flags.JUNIT.name()); // cluster has one of its own.
        for (String name : given.keySet()) {
            String reason = TestSpecs.refusal(requireNonNull(Flags.named(name)));
            refuseIf(
                    reason != null,
                    "cluster has no --" + name + ": " + reason + ".",
                    "leave it out.");
        }
        refuseIf(
                given.getOrDefault(Flags.SIZE.name(), "").contains(","),
                "cluster tests one size at a time.",
                "run it once for each.");
        return given;
    }

    /**
     * @param flags those of the eight tools
     * @param leads whether this is rank 0. Another rank may have been given only some of its flags
     */
    ClusterOptions options(
            ParseResult parsed, Map<String, String> flags, int ranks, boolean leads) {
        if (leads) {
            check(ranks);
        }
        var specs = new TestSpecs(flags);
        String names =
                requireNonNullElse(
                        tests, pattern == TrafficPattern.PAIRS ? "write-bw,read-lat" : "write-bw");
        List<TestKind> kinds =
                Stream.of(names.split(",", -1))
                        .distinct()
                        .map(tool -> TestSpecs.kind("--test", tool))
                        .toList();
        TestKind probeKind = probe == null ? null : TestSpecs.kind("--probe", probe);
        List<TestKind> all = Stream.concat(kinds.stream(), Stream.ofNullable(probeKind)).toList();
        List<TestSpec> chosen = kinds.stream().map(kind -> specs.test(kind, all)).toList();
        TestSpec probing = probeKind == null ? null : specs.probe(probeKind, all);
        refuseIf(
                probing != null && chosen.stream().allMatch(test -> test.kind().isLatency()),
                "--probe needs a load, and --test has no bandwidth test.",
                "add one, such as write-bw.");
        if (leads) {
            specs.requireAllUsed();
            checkSwitchTests(flags, chosen);
        }
        var settings = new TreeMap<>(flags);
        settings.keySet().removeIf(TestSpecs::isPerNode);
        for (String name : NAMES) {
            if (parsed.hasMatchedOption(name)) {
                Object value = parsed.matchedOption(name).getValue();
                settings.put(
                        name, value instanceof Duration ? Syntax.text(value) : value.toString());
            }
        }
        return new ClusterOptions(
                chosen,
                pattern,
                requireNonNullElse(target, "0"),
                requireNonNullElse(rounds, ClusterOptions.DEFAULT_ROUNDS),
                requireNonNullElse(paths, 1),
                burnIn,
                probing,
                together,
                toleranceFraction(),
                settings);
    }

    /** What the file of --topology holds; null without one. */
    @Nullable Cabling readCabling() {
        return topology == null ? null : Ibnetdiscover.read(topology);
    }

    private void checkSwitchTests(Map<String, String> flags, List<TestSpec> chosen) {
        boolean bisection = pattern == TrafficPattern.BISECTION;
        refuseIf(
                (bisection || paths != null)
                        && chosen.stream().allMatch(test -> test.kind().isLatency()),
                (bisection ? "--pattern bisection" : "--paths")
                        + " needs a bandwidth test, and --test has none.",
                "add one, such as write-bw.");
        refuseIf(
                bisection && flags.containsKey(Flags.BIDIRECTIONAL.name()),
                "In --pattern bisection every node sends and receives at once already.",
                "leave -b out.");
        refuseIf(
                paths != null && pattern != TrafficPattern.PAIRS,
                "--paths needs --pattern pairs.",
                "leave one of them out.");
        refuseIf(
                paths != null && (paths < 2 || paths > MOST_PATHS),
                "--paths must be from 2 to " + MOST_PATHS + ".",
                "give about as many as there are paths between two leaves.");
        refuseIf(
                paths != null && flags.containsKey(Flags.FLOW_LABELS.name()),
                "--paths chooses the flow labels itself.",
                "leave --flow_label out.");
    }

    private void check(int ranks) {
        refuseIf(
                ranks > pattern.maxNodes(),
                "--pattern " + pattern + " takes at most " + pattern.maxNodes() + " nodes.",
                "run it on a part of the cluster.");
        refuseIf(
                target != null && pattern != TrafficPattern.INCAST,
                "--target needs --pattern incast.",
                "add that, or leave --target out.");
        refuseIf(
                (rounds != null || (!burnIn.isZero() && pattern != TrafficPattern.BISECTION))
                        && pattern != TrafficPattern.PAIRS,
                "--pattern " + pattern + " has no rounds.",
                (rounds != null ? "leave --rounds" : "leave --burn-in")
                        + " out, and set its length with -D.");
        refuseIf(
                rounds != null && rounds < 1,
                "--rounds must be at least 1.",
                "raise it, or leave it out.");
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
