package org.jperftest.cluster.plan;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Syntax;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The flags of the eight tools, as {@code cluster} takes them. */
public final class TestFlags {
    /** Each rank follows its own value of these, so they may differ between nodes. */
    private static final List<Flag<?>> PER_NODE =
            List.of(
                    Flags.DEVICE,
                    Flags.DEVICE_PORT,
                    Flags.GID_INDEX,
                    Flags.BIND,
                    Flags.PORT,
                    Flags.CPUS);

    static final List<Flag<?>> LIMITS = List.of(Flags.MIN, Flags.MAX);

    private static final List<Flag<?>> CHOOSE_ENDS =
            List.of(
                    Flags.SERVER,
                    Flags.LOOPBACK,
                    Flags.FRESH_SERVER,
                    Flags.REMOTE_DEVICE,
                    Flags.REMOTE_DEVICE_PORT,
                    Flags.REMOTE_GID_INDEX,
                    Flags.BIDIRECTIONAL,
                    Flags.REVERSED);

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
                var option =
                        OptionSpec.builder(flag.names().toArray(String[]::new))
                                .description(
                                        OWN_HELP.getOrDefault(flag, flag.help()).replace("%", "%%"))
                                .hidden(refusal(flag) != null);
                command.addOption(
                        (flag.label().isEmpty()
                                        ? option.type(boolean.class).arity("0")
                                        : option.type(
                                                        LIMITS.contains(flag)
                                                                ? String[].class
                                                                : String.class)
                                                .arity("1")
                                                .paramLabel(flag.label()))
                                .build());
            }
        }
    }

    /** The tools' flags that were given, by long name. */
    public static Map<String, String> given(ParseResult parsed) {
        var given = new TreeMap<String, String>();
        for (OptionSpec option : parsed.matchedOptions()) {
            Flag<?> flag = Flags.named(option.names()[0].substring(2));
            if (flag != null) {
                requireAllowed(flag);
                Object value = option.getValue();
                given.put(
                        flag.name(),
                        value instanceof String[] repeated
                                ? String.join(",", repeated)
                                : String.valueOf(value));
            }
        }
        if (given.getOrDefault(Flags.SIZE.name(), "").contains(",")) {
            throw Failure.usage("cluster tests one size at a time.", "run it once for each.");
        }
        return given;
    }

    public static boolean isPerNode(String name) {
        return PER_NODE.stream().anyMatch(flag -> flag.name().equals(name));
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
        if (CHOOSE_ENDS.contains(flag)) {
            return "it chooses the two ends of each test, and measures each direction by itself";
        }
        if (flag.equals(Flags.ALL_SIZES) || flag.equals(Flags.INFINITE)) {
            return "each of its tests has one size and an end";
        }
        if (List.of(Flags.RDMA_CM, Flags.CM_SIDE_CHANNEL, Flags.TYPE_OF_SERVICE).contains(flag)) {
            return "its nodes connect over TCP, without rdma_cm";
        }
        if (flag.scope() == Flag.Scope.OUTPUT && !LIMITS.contains(flag)) {
            return "its output is the verdict and the files of --out, and its limits are --min and"
                    + " --max";
        }
        if (flag.syntax() instanceof Syntax.Text && !isPerNode(flag.name())) {
            return "a node takes no path or address from another";
        }
        return null;
    }
}
