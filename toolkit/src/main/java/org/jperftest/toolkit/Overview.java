package org.jperftest.toolkit;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Spelling;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import picocli.CommandLine.Unmatched;

/** What {@code jperftest} does when its first argument is not a command. */
@Command(
        name = "jperftest",
        customSynopsis = "jperftest COMMAND [OPTION...]",
        description = {
            "Measures RDMA bandwidth and latency, and checks every message.",
            "",
            "Examples:",
            "  jperftest devices                # what this host has",
            "  jperftest write-bw --loopback    # a first test",
            "  srun -N 64 jperftest cluster     # every port of a fabric",
            ""
        },
        footerHeading = "%nCommands:%n")
@SuppressWarnings("NullAway.Init") // picocli injects the spec.
final class Overview implements Callable<Integer> {
    private static final int SHORTEST_PREFIX = 3;

    private CommandSpec spec;
    @Unmatched private List<String> arguments = new ArrayList<>();

    // Not picocli's help option, which would make `jperftest typo --help` succeed.
    @Option(
            names = {"-h", "--help"},
            description = "List the commands.")
    private boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Print the version.")
    boolean version;

    @Spec
    void listCommandsIn(CommandSpec spec) {
        this.spec = spec;
        spec.usageMessage()
                .footer(
                        Jperftest.COMMANDS.stream()
                                .map(entry -> "  %-12s%s".formatted(entry.name(), entry.summary()))
                                .toArray(String[]::new));
    }

    @Override
    public Integer call() {
        var commandLine = spec.commandLine();
        if (!arguments.isEmpty()) {
            String name = arguments.getFirst();
            if (help && Jperftest.find(name).isPresent()) {
                return Cli.run(new Help(), commandLine.getOut(), commandLine.getErr(), name);
            }
            throw unknownCommand(name);
        }
        commandLine.usage(help ? commandLine.getOut() : commandLine.getErr());
        return (help ? ExitStatus.PASSED : ExitStatus.BAD_USAGE).code();
    }

    static Failure unknownCommand(String name) {
        String list = "see `jperftest --help` for the commands.";
        if (name.startsWith("-")) {
            return Failure.usage(
                    "The option '" + name + "' stands where a command belongs.",
                    "name the command first; " + list);
        }
        String similar = similarTo(name);
        return Failure.usage(
                "Unknown command '" + name + "'.",
                similar.isEmpty() ? list : "try " + similar + ", or " + list);
    }

    /** The commands that begin so, or else the nearest. perftest's spelling counts as ours. */
    private static String similarTo(String name) {
        String ours = name.toLowerCase(Locale.ROOT).replace('_', '-').replaceFirst("^ib-", "");
        List<String> known = Jperftest.COMMANDS.stream().map(Jperftest.Entry::name).toList();
        String begun =
                known.stream()
                        .filter(each -> ours.length() >= SHORTEST_PREFIX && each.startsWith(ours))
                        .collect(joining(" or "));
        return begun.isEmpty() ? Spelling.nearest(ours, known).orElse("") : begun;
    }
}
