package org.jperftest.cli;

import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.Outcome;
import org.jperftest.api.TestSpec;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParseResult;

/** The command of any of the eight perftest tools. A tool's module only chooses which. */
@Guide(
        examples = {
            "{} --server # on one host",
            "{} -D 10 --json run.json HOST # on the other",
            "{} --loopback # both ends here"
        },
        common = "--server --loopback -d -s -D -n --report_gbits --use_cuda --json",
        toolFlags = true)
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
        spec.usageMessage()
                .description(
                        kind.summary() + ".",
                        "Either end may be stock perftest, given the same flags.")
                .footer(
                        "",
                        "Exit codes: 0 passed, 1 could not run or finish, 2 bad usage, 3 damage or"
                                + " loss on RC, 4 a limit missed.");
        spec.preprocessor(new StockFlags());
        spec.parser().unmatchedArgumentsAllowed(true);
        spec.addPositional(
                PositionalParamSpec.builder()
                        .paramLabel("HOST")
                        .description("The server's name or address. Leave it out to be the server.")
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
        String help = flag.isIdleIn(kind) ? "Has no effect here. " + flag.help() : flag.help();
        return FlagOptions.of(flag, help).hidden(!flag.isIn(kind)).build();
    }

    @Override
    public Integer call() {
        CommandLine commandLine = spec.commandLine();
        ParseResult parsed = commandLine.getParseResult();
        parsed.unmatched().forEach(StockFlags::refuseShort);
        if (!parsed.unmatched().isEmpty()) {
            throw new CommandLine.UnmatchedArgumentException(commandLine, parsed.unmatched());
        }
        Map<String, String> given = FlagOptions.given(parsed);
        StockFlags.mend(kind, given, commandLine.getErr()::println);
        TestSpec test = TestSpec.of(kind, given);
        String host = parsed.matchedPositionalValue(0, "");
        if (host.isEmpty() && parsed.hasMatchedPositional(0)) {
            // An unset variable in a script must not start a server that waits without limit.
            throw Failure.usage("HOST is empty.", "name the server, or leave HOST out to be one.");
        }
        checkRole(test.settings(), host);
        BooleanSupplier interrupted = Interrupt.watch();
        try (var printer =
                new Printer(test.settings(), commandLine.getOut(), commandLine.getErr())) {
            NodeOptions options =
                    NodeOptions.defaults()
                            .stopWhen(() -> interrupted.getAsBoolean() || printer.hasLostStdout());
            // A script that calls ib_write_bw means an adapter, and must not get a figure from
            // shm0.
            try (Node node =
                    Node.open(
                            Boolean.getBoolean("jperftest.dropIn")
                                    ? options.requireRdma()
                                    : options)) {
                return printer.conclude(run(node, test, host, printer));
            }
        }
    }

    /** With an empty {@code host}, this is the server, or both ends. */
    private static Outcome run(Node node, TestSpec test, String host, Printer printer) {
        Settings settings = test.settings();
        int port = settings.get(Flags.PORT);
        if (settings.get(Flags.LOOPBACK)) {
            return node.loopback(test, printer);
        }
        if (!host.isEmpty()) {
            return node.run(test, InetSocketAddress.createUnresolved(host, port), printer);
        }
        return node.accept(
                test,
                settings.has(Flags.BIND)
                        ? InetSocketAddress.createUnresolved(settings.get(Flags.BIND), port)
                        : new InetSocketAddress(port),
                printer);
    }

    private static void checkRole(Settings settings, String host) {
        boolean server = host.isEmpty() && !settings.get(Flags.LOOPBACK);
        if (settings.get(Flags.SERVER)
                ? !server
                : settings.get(Flags.LOOPBACK) && !host.isEmpty()) {
            throw Failure.usage(
                    "Only one of HOST, --server and --loopback can be given.",
                    "leave the others out.");
        }
        for (Flag<?> flag : settings.given()) {
            boolean misplaced =
                    host.isEmpty()
                            ? flag.equals(Flags.FRESH_SERVER) || (server && flag.onServer() != null)
                            : flag.equals(Flags.BIND);
            if (misplaced) {
                throw Failure.usage(
                        flag
                                + " is a flag for "
                                + (host.isEmpty() ? "a client with a HOST." : "a server."),
                        "leave it out.");
            }
        }
    }
}
