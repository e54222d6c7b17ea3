package org.jperftest.cli;

import static org.jperftest.plan.Flags.BIND;
import static org.jperftest.plan.Flags.DEVICE;
import static org.jperftest.plan.Flags.LOOPBACK;
import static org.jperftest.plan.Flags.ONE_NUMBER;
import static org.jperftest.plan.Flags.PORT;

import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.BooleanSupplier;
import org.jperftest.connect.Hosts;
import org.jperftest.connect.Link;
import org.jperftest.connect.LinkListener;
import org.jperftest.connect.PortChoice;
import org.jperftest.plan.Settings;
import org.jperftest.report.Banner;
import org.jperftest.session.Environment;
import org.jperftest.session.Session;
import org.jperftest.session.Site;

/** Runs a perftest tool as a client, a server or both, and prints what comes of it. */
final class PerftestRun {
    private final Settings settings;
    private final String host;
    private final PrintWriter out;
    private final PrintWriter err;
    private final BooleanSupplier interrupted = Interrupt.watch();
    private final Environment environment =
            Environment.of(Cli.version(), !Boolean.getBoolean("jperftest.dropIn"), interrupted);

    /** With an empty {@code host}, this is the server, or both ends. */
    PerftestRun(Settings settings, String host, PrintWriter out, PrintWriter err) {
        this.settings = settings;
        this.host = host;
        this.out = out;
        this.err = err;
    }

    int run() {
        try (var printer = new Printer(settings, out, err)) {
            Environment logging = environment.loggingTo(printer.recorder());
            if (settings.get(LOOPBACK)) {
                try (var server = new LoopbackServer(settings, environment)) {
                    return runEnd(
                            Links.connect(settings, server.address(), environment),
                            true,
                            logging.shared(true),
                            printer);
                }
            }
            if (host.isEmpty()) {
                return runEnd(awaitClient(), false, logging, printer);
            }
            var server = new InetSocketAddress(Hosts.resolve(host), settings.get(PORT));
            if (settings.has(DEVICE)) {
                PortChoice.check(Site.wishes(settings, environment.mayFallBack()));
            }
            return runEnd(Links.connect(settings, server, environment), true, logging, printer);
        }
    }

    private Link awaitClient() {
        InetAddress address = settings.has(BIND) ? Hosts.resolve(settings.get(BIND)) : null;
        try (LinkListener listener =
                Links.listen(settings, address, settings.get(PORT), environment)) {
            PortChoice.check(Site.wishes(settings, environment.mayFallBack()));
            if (!settings.has(ONE_NUMBER)) {
                out.print(Banner.WAITING);
                out.flush();
            }
            return listener.accept(interrupted);
        }
    }

    private int runEnd(Link link, boolean client, Environment environment, Printer printer) {
        try (link;
                Session session = Links.greet(link, client, settings, environment, printer)) {
            printer.follow(session.progress());
            return printer.conclude(session.run(settings));
        }
    }
}
