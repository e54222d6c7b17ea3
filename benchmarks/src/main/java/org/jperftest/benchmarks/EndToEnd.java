package org.jperftest.benchmarks;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Links;
import org.jperftest.cli.LoopbackServer;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Hosts;
import org.jperftest.connect.Link;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Rules;
import org.jperftest.plan.Settings;
import org.jperftest.session.Conclusion;
import org.jperftest.session.Environment;
import org.jperftest.session.Observer;
import org.jperftest.session.Session;
import org.jperftest.verbs.Devices;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;

/**
 * One of the perftest tools, as a client of a server in this JVM or of {@code jperftest serve}. An
 * invocation is one run of the tool's own loop, and an operation is one of its messages.
 */
@Warmup(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 700, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public abstract class EndToEnd extends Suite {
    private static final Observer NOTICES =
            new Observer() {
                @Override
                public void notice(String text) {
                    System.err.println(text);
                }
            };

    @Param(Devices.SHARED_MEMORY)
    public String device;

    @Param(LOOPBACK)
    public String host;

    @Param("18515")
    public String port;

    @Param(AUTO)
    public String mtu;

    @Param("sequence")
    public String validation;

    private Session session;
    private Batch batch;

    /** The tool, with the flags that only this benchmark has parameters for. */
    abstract Settings tool();

    @Override
    final void open(BenchmarkParams params) {
        batch = new Batch(params);
        // JMH's warm-up iterations take the place of the tool's own.
        Settings settings =
                tool().with(Flags.DEVICE, device)
                        .with(Flags.VALIDATE, parse("validation", Flags.VALIDATE, validation))
                        .with(Flags.ITERATIONS, Integer.MAX_VALUE)
                        .with(Flags.WARMUP, 0);
        if (!mtu.equals(AUTO)) {
            settings = settings.with(Flags.MTU, parse("mtu", Flags.MTU, mtu));
        }
        Rules.check(settings);
        session = owned.push(connect(settings));
        session.open(settings);
        batch.calibrate(session::measure);
    }

    private Session connect(Settings settings) {
        var environment = Environment.of(Cli.version(), false, () -> false);
        boolean here = host.equals(LOOPBACK);
        InetSocketAddress server =
                here
                        ? owned.push(new LoopbackServer(settings, environment)).address()
                        : new InetSocketAddress(
                                Hosts.resolve(host), parse("port", Flags.PORT, port));
        Link link = owned.push(Links.connect(settings, server, environment));
        // Forks are independent samples only if the server's JVM is new as well.
        return Links.greet(
                link,
                true,
                settings.with(Flags.FRESH_SERVER, !here),
                here ? environment.shared(true) : environment,
                NOTICES);
    }

    @Setup(Level.Iteration)
    public final void sizeBatch(IterationParams iteration) {
        batch.fit(iteration);
    }

    final void runBatch() {
        try {
            var run = session.measure(batch.messages());
            batch.learn(run);
            OwnFigures.add(run);
        } catch (Failure e) {
            throw abandon(e);
        }
    }

    @Override
    final void verify() {
        Conclusion conclusion = session.finish();
        if (conclusion.failure() != null) {
            throw conclusion.failure();
        }
        OwnFigures.ranBetween(requireNonNull(conclusion.result()));
    }
}
