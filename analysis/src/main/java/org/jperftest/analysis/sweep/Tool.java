package org.jperftest.analysis.sweep;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Spelling;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Flags;
import org.jperftest.spec.TestKind;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/**
 * The tool under sweep. Its own parser says what its options are, so they are listed only there.
 */
final class Tool {
    /**
     * A command line, taken apart.
     *
     * @param options by long name; a switch has the value {@code true}
     */
    record Parsed(SortedMap<String, String> options, List<String> hosts) {}

    final TestKind kind;
    private final String name;
    private final CommandLine parser;

    Tool(String name, Function<String, Object> commands) {
        kind = TestKind.named(name).orElseThrow(() -> unknown(name));
        this.name = name;
        parser =
                new CommandLine(commands.apply(name))
                        .setAbbreviatedOptionsAllowed(true)
                        .setOverwrittenOptionsAllowed(true)
                        .setCaseInsensitiveEnumValuesAllowed(true)
                        .setUnmatchedArgumentsAllowed(false)
                        .setExpandAtFiles(false);
    }

    private static Failure unknown(String name) {
        return Failure.usage(
                "Cannot sweep '" + name + "'.",
                "name send-bw, write-bw, read-bw, atomic-bw, send-lat, write-lat, read-lat or"
                        + " atomic-lat, before any of its options.");
    }

    String name() {
        return name;
    }

    Parsed parse(List<String> args) {
        ParseResult parsed;
        try {
            parsed = parser.parseArgs(args.toArray(String[]::new));
        } catch (ParameterException e) {
            throw Failure.usage(String.valueOf(e.getMessage()), Cli.suggestion(e) + seeHelp());
        }
        var options = new TreeMap<String, String>();
        for (OptionSpec option : parsed.matchedOptions()) {
            options.put(
                    longName(option),
                    isSwitch(option)
                            ? Objects.toString(option.getValue())
                            : option.originalStringValues().getLast());
        }
        return new Parsed(
                options,
                parsed.matchedPositionals().stream()
                        .flatMap(host -> host.originalStringValues().stream())
                        .toList());
    }

    /** The long name of an option, given by any of its names, with or without dashes. */
    String longName(String given) {
        return longName(find(given));
    }

    boolean isSwitch(String option) {
        return isSwitch(find(option));
    }

    /**
     * The tool's name and these options, each as one word so that no value can become an option.
     */
    List<String> arguments(Map<String, String> options) {
        var words = new ArrayList<>(List.of(name));
        options.forEach(
                (option, value) -> {
                    if (!isSwitch(option)) {
                        words.add("--" + option + "=" + value);
                    } else if (Boolean.parseBoolean(value)) {
                        words.add("--" + option);
                    }
                });
        return words;
    }

    private OptionSpec find(String given) {
        for (OptionSpec option : parser.getCommandSpec().options()) {
            for (String known : option.names()) {
                // perftest mixes tx-depth with inline_size, and nobody remembers which is which.
                if (bare(known).replace('_', '-').equals(bare(given).replace('_', '-'))) {
                    return option;
                }
            }
        }
        List<String> taken =
                parser.getCommandSpec().options().stream()
                        .filter(option -> !option.hidden())
                        .map(option -> bare(option.longestName()))
                        .toList();
        throw Failure.usage(
                name + " has no option '" + given + "'.",
                Spelling.nearest(given, taken).map(near -> "try " + near + ", or ").orElse("")
                        + seeHelp());
    }

    private String seeHelp() {
        return "see `jperftest " + name + " --help` and `jperftest sweep --help`.";
    }

    private static String longName(OptionSpec option) {
        // The first long name is the one that result files use.
        String name =
                bare(
                        Stream.of(option.names())
                                .filter(known -> known.startsWith("--"))
                                .findFirst()
                                .orElseThrow());
        Flag<?> flag = Flags.named(name);
        if (option.usageHelp()
                || option.versionHelp()
                || (flag != null && flag.is(Trait.NOT_IN_SWEEP))) {
            throw Failure.usage(
                    "A sweep cannot pass on --" + name + ".",
                    "leave it out: the sweep starts each run, waits for its end and saves it.");
        }
        return name;
    }

    private static boolean isSwitch(OptionSpec option) {
        return option.arity().max() == 0;
    }

    private static String bare(String name) {
        return name.replaceFirst("^--?", "");
    }
}
