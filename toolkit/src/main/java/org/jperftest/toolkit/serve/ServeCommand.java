package org.jperftest.toolkit.serve;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.session.LocalNode;
import org.jperftest.session.StandingServer;
import org.jperftest.session.Verdict;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jperftest serve}. */
@Command(
        name = "serve",
        mixinStandardHelpOptions = true,
        description = "Serve jperftest clients of any of the eight tests until Ctrl-C.")
@Guide(
        examples = {
            "{} # one client at a time",
            "{} --clients 8 --max-memory 8G # several at once"
        },
        common = "--port --clients -d --use_cuda",
        groups = {"Limits: --bind --max-memory --timeout", "The adapter: -i -x"})
public final class ServeCommand implements Callable<Integer> {
    private static final int LAST_PORT = 65535;

    private final BooleanSupplier stopping;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "The TCP port (default 18515; 0 for a free one).")
    private int port = Settings.of(TestKind.SEND_BW).get(Flags.PORT);

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Listen only on this address (default: all).")
    private @Nullable String bind;

    @Option(
            names = "--clients",
            paramLabel = "COUNT",
            description =
                    "How many clients may run their tests at once (default 1, so that none disturbs"
                            + " another's measurement).")
    private int clients = 1;

    @Mixin private Terms terms = new Terms();

    public ServeCommand() {
        this(Interrupt.watch());
    }

    /** A server that ends when {@code stopping} says so, in place of a signal. */
    public ServeCommand(BooleanSupplier stopping) {
        this.stopping = stopping;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (port < 0 || port > LAST_PORT) {
            throw Failure.usage("There is no port " + port + ".", "give -p 0 to 65535.");
        }
        var local =
                bind == null
                        ? new InetSocketAddress(port)
                        : InetSocketAddress.createUnresolved(bind, port);
        CommandLine command = spec.commandLine();
        var nowhere = new PrintWriter(Writer.nullWriter());
        try (var out = new QueuedLines(command.getOut(), () -> command.setOut(nowhere));
                var err = new QueuedLines(command.getErr(), () -> command.setErr(nowhere));
                LocalNode node = terms.openNode(stopping);
                var server =
                        new StandingServer(
                                node,
                                local,
                                clients,
                                outcome -> log(outcome, out, err),
                                (link, ending, beforeTeardown) -> {
                                    String line;
                                    try (var jvm = new FreshJvm(terms, clients, link, err::add)) {
                                        line = jvm.relay(ending, beforeTeardown);
                                    }
                                    out.add(line(link.peerAddress(), line));
                                })) {
            err.add(
                    "Serving on port %d of %s. Ctrl-C ends it."
                            .formatted(
                                    server.address().getPort(),
                                    bind == null
                                            ? "every address"
                                            : server.address().getAddress().getHostAddress()));
            server.await();
        }
        return ExitStatus.PASSED.code();
    }

    private static void log(Verdict outcome, QueuedLines out, QueuedLines err) {
        if (outcome.peer() != null) {
            out.add(line(outcome.peer(), LogLine.of(outcome)));
        } else {
            err.add("Error: " + requireNonNull(outcome.failure()).text());
        }
    }

    /** One line, whatever a client has put into the text. */
    private static String line(InetAddress client, String text) {
        return Instant.now().truncatedTo(ChronoUnit.SECONDS)
                + " "
                + client.getHostAddress()
                + " "
                + Failure.printable(text.replaceAll("\\R", " "));
    }
}
