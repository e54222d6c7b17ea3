package org.jperftest.toolkit.serve;

import java.io.PrintWriter;
import java.net.InetAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.jperftest.cli.Interrupt;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Hosts;
import org.jperftest.connect.PeerTrouble;
import org.jperftest.connect.TcpListener;
import org.jperftest.plan.Flags;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jperftest serve}. */
@Command(
        name = "serve",
        mixinStandardHelpOptions = true,
        description =
                "Serve jperftest clients of any of the eight tests, one at a time, until Ctrl-C.")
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
    private int port = Flags.PORT.fallback();

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Listen only on this address (default: all).")
    private @Nullable String bind;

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
        terms.check();
        InetAddress address = bind == null ? null : Hosts.resolve(bind);
        PrintWriter err = spec.commandLine().getErr();
        var reception = new Reception(terms, stopping, this::log, err);
        try (var listener = new TcpListener(address, port)) {
            err.printf(
                    "Serving on port %d of %s. Ctrl-C ends it.%n",
                    listener.port(), address == null ? "every address" : address.getHostAddress());
            err.flush();
            reception.admit(listener);
        } finally {
            reception.windDown();
        }
        return ExitStatus.PASSED.code();
    }

    /** One line, whatever a client has put into the text. */
    private void log(InetAddress client, String text) {
        PrintWriter out = spec.commandLine().getOut();
        out.println(
                Instant.now().truncatedTo(ChronoUnit.SECONDS)
                        + " "
                        + client.getHostAddress()
                        + " "
                        + PeerTrouble.printable(text.replaceAll("\\R", " ")));
        out.flush();
    }
}
