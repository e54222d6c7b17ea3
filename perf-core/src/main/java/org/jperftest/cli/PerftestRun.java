package org.jperftest.cli;

import static org.jperftest.spec.Flags.BIND;
import static org.jperftest.spec.Flags.LOOPBACK;
import static org.jperftest.spec.Flags.PORT;

import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.Outcome;
import org.jperftest.api.TestSpec;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Settings;

/** Runs a perftest tool as a client, a server or both, and prints what comes of it. */
final class PerftestRun {
    private PerftestRun() {}

    /** With an empty {@code host}, this is the server, or both ends. Returns the exit code. */
    static int run(Settings settings, String host, PrintWriter out, PrintWriter err) {
        BooleanSupplier interrupted = Interrupt.watch();
        TestSpec spec = TestSpec.of(settings.kind(), settings.given(Flag.Scope.values()));
        try (var printer = new Printer(settings, out, err)) {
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
                return printer.conclude(run(node, spec, settings, host, printer));
            }
        }
    }

    private static Outcome run(
            Node node, TestSpec spec, Settings settings, String host, Printer printer) {
        int port = settings.get(PORT);
        if (settings.get(LOOPBACK)) {
            return node.loopback(spec, printer);
        }
        if (!host.isEmpty()) {
            return node.run(spec, InetSocketAddress.createUnresolved(host, port), printer);
        }
        return node.accept(
                spec,
                settings.has(BIND)
                        ? InetSocketAddress.createUnresolved(settings.get(BIND), port)
                        : new InetSocketAddress(port),
                printer);
    }
}
