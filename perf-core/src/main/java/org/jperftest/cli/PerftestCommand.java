package org.jperftest.cli;

import static org.jperftest.spec.Flags.BIND;
import static org.jperftest.spec.Flags.FRESH_SERVER;
import static org.jperftest.spec.Flags.LOOPBACK;
import static org.jperftest.spec.Flags.REMOTE_DEVICE;
import static org.jperftest.spec.Flags.REMOTE_DEVICE_PORT;
import static org.jperftest.spec.Flags.REMOTE_GID_INDEX;
import static org.jperftest.spec.Flags.SERVER;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Syntax;
import org.jperftest.spec.TestKind;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** The command of any of the eight perftest tools. A tool's module only chooses which. */
public final class PerftestCommand implements Callable<Integer> {
    private final TestKind kind;
    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);

    private PerftestCommand(TestKind kind) {
        this.kind = kind;
    }

    /** A command for {@link Cli}. */
    public static CommandSpec of(TestKind kind) {
        var command = new PerftestCommand(kind);
        CommandSpec spec = command.spec.name(kind.tool());
        PerftestHelp.describe(spec.usageMessage(), kind.summary());
        spec.preprocessor(new LongFlags());
        spec.parser().unmatchedArgumentsAllowed(true);
        spec.addPositional(
                PositionalParamSpec.builder()
                        .paramLabel("HOST")
                        .index("0")
                        .arity("0..1")
                        .required(false)
                        .type(String.class)
                        .build());
        for (Flag<?> flag : Flags.all()) {
            spec.addOption(command.option(flag));
        }
        spec.addOption(
                OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build());
        spec.addOption(
                OptionSpec.builder("-V", "--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build());
        return spec;
    }

    /** A flag of another tool is hidden but known, so that it is refused by its name. */
    private OptionSpec option(Flag<?> flag) {
        boolean valued = !flag.label().isEmpty();
        String help =
                flag.idleIn().contains(kind) ? "Has no effect here. " + flag.help() : flag.help();
        var option =
                OptionSpec.builder(flag.names().toArray(String[]::new))
                        .description(help)
                        .hidden(!flag.tests().contains(kind));
        if (flag.syntax() instanceof Syntax.Limits) {
            return option.type(String[].class).arity("1").paramLabel(flag.label()).build();
        }
        return (valued
                        ? option.type(String.class).paramLabel(flag.label())
                        : option.type(boolean.class).arity("0"))
                .build();
    }

    @Override
    public Integer call() {
        CommandLine commandLine = spec.commandLine();
        ParseResult parsed = commandLine.getParseResult();
        parsed.unmatched().forEach(RefusedFlags::refuseShort);
        if (!parsed.unmatched().isEmpty()) {
            throw new CommandLine.UnmatchedArgumentException(commandLine, parsed.unmatched());
        }
        var given = new LinkedHashMap<String, String>();
        for (OptionSpec option : parsed.matchedOptions()) {
            Object value = option.getValue();
            given.put(
                    option.names()[0].substring(2),
                    value instanceof String[] repeated
                            ? String.join(",", repeated)
                            : String.valueOf(value));
        }
        RefusedFlags.refuseTransport(given.getOrDefault(Flags.CONNECTION.name(), ""));
        StockSpellings.mend(kind, given, commandLine.getErr()::println);
        var settings = new Settings(kind, given);
        String host = parsed.matchedPositionalValue(0, "");
        if (host.isEmpty() && parsed.hasMatchedPositional(0)) {
            // An unset variable in a script must not start a server that waits without limit.
            throw Failure.usage("HOST is empty.", "name the server, or leave HOST out to be one.");
        }
        checkRole(settings, host);
        return PerftestRun.run(settings, host, commandLine.getOut(), commandLine.getErr());
    }

    private static void checkRole(Settings settings, String host) {
        boolean server = host.isEmpty() && !settings.get(LOOPBACK);
        if (settings.get(SERVER) ? !server : settings.get(LOOPBACK) && !host.isEmpty()) {
            throw Failure.usage(
                    "Only one of HOST, --server and --loopback can be given.",
                    "leave the others out.");
        }
        List<Flag<?>> misplaced =
                server
                        ? List.of(REMOTE_DEVICE, REMOTE_DEVICE_PORT, REMOTE_GID_INDEX, FRESH_SERVER)
                        : host.isEmpty() ? List.of(FRESH_SERVER) : List.of(BIND);
        for (Flag<?> flag : misplaced) {
            if (settings.has(flag)) {
                throw Failure.usage(
                        flag
                                + " is a flag for "
                                + (host.isEmpty() ? "a client with a HOST." : "a server."),
                        "leave it out.");
            }
        }
        Rules.check(settings);
    }
}
