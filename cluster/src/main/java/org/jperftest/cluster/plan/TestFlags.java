package org.jperftest.cluster.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.cli.FlagOptions;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Syntax;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** The flags of the eight tools, as {@code cluster} takes them. */
public final class TestFlags {

    static final List<Flag<?>> LIMITS = List.of(Flags.MIN, Flags.MAX);

    private static final Map<Flag<?>, String> OWN_HELP =
            Map.of(
                    Flags.DEVICE,
                    "The adapter, or several as rails, such as mlx5_0,mlx5_1.",
                    Flags.PORT,
                    "Rank 0's port (default " + Launch.DEFAULT_PORT + ").",
                    Flags.BIND,
                    "This node listens only on this address, and others use it.",
                    Flags.SIZE,
                    "The message size (default 64K for bandwidth, 2 for latency, 8 for atomics).",
                    Flags.MIN,
                    "Exit 4 if any pair is below this: bandwidth or interval-bandwidth, in Gb/s or"
                            + " percent of the port's rate, or rate. Can be repeated.",
                    Flags.DURATION,
                    "The length of each test (default 1).",
                    Flags.ITERATIONS,
                    "Messages per queue pair, in place of -D.",
                    Flags.TIMEOUT,
                    "The silence after which a node is missing (default 10).",
                    Flags.RATE,
                    "Requests a second in read-lat and atomic-lat (a probe's default:" + " 2000).");

    private TestFlags() {}

    /** A flag that cannot be used is hidden but known, so that it is refused with its reason. */
    public static void addTo(CommandSpec command) {
        for (Flag<?> flag : Flags.all()) {
            if (command.findOption(flag.name()) == null) {
                command.addOption(
                        FlagOptions.of(flag, OWN_HELP.getOrDefault(flag, flag.help()))
                                .hidden(refusal(flag) != null)
                                .build());
            }
        }
    }

    /** The tools' flags that were given, by long name. */
    public static Map<String, String> given(ParseResult parsed) {
        var given = new TreeMap<>(FlagOptions.given(parsed));
        given.keySet().forEach(name -> requireAllowed(requireNonNull(Flags.named(name))));
        if (given.getOrDefault(Flags.SIZE.name(), "").contains(",")) {
            throw Failure.usage("cluster tests one size at a time.", "run it once for each.");
        }
        return given;
    }

    public static boolean isPerNode(String name) {
        Flag<?> flag = Flags.named(name);
        return flag != null && flag.is(Trait.PER_NODE);
    }

    /** Whether rank 0 may put it in a test for another node. No such flag names a file. */
    public static boolean mayTravel(String name) {
        Flag<?> flag = Flags.named(name);
        return flag != null && refusal(flag) == null && !isPerNode(name);
    }

    /** The words that give a flag this value on a command line. */
    public static List<String> arguments(Flag<?> flag, String value) {
        String name =
                flag.names().getLast().length() == 2 ? flag.names().getLast() : flag.toString();
        return flag.label().isEmpty() ? List.of(name) : List.of(name, value);
    }

    private static void requireAllowed(Flag<?> flag) {
        String reason = refusal(flag);
        if (reason != null) {
            throw Failure.usage("cluster has no " + flag + ": " + reason + ".", "leave it out.");
        }
    }

    private static @Nullable String refusal(Flag<?> flag) {
        if (flag.is(Trait.CHOOSES_ENDS)) {
            return "it chooses the two ends of each test, and measures each direction by itself";
        }
        if (flag.equals(Flags.ALL_SIZES) || flag.equals(Flags.INFINITE)) {
            return "each of its tests has one size and an end";
        }
        if (flag.is(Trait.USES_CM)) {
            return "its nodes connect over TCP, without rdma_cm";
        }
        if (flag.scope() == Flag.Scope.OUTPUT && !LIMITS.contains(flag)) {
            return "its output is the verdict and the files of --out, and its limits are --min and"
                    + " --max";
        }
        if (flag.syntax().equals(Syntax.TEXT) && !isPerNode(flag.name())) {
            return "a node takes no path or address from another";
        }
        return null;
    }
}
