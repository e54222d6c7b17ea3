package org.jperftest.benchmarks;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jperftest.api.ConnectedTest;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.api.TestSpec;
import org.jperftest.result.Failure;
import org.jperftest.result.TestResult;
import org.jperftest.spec.Flags;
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
    @Param(Devices.SHARED_MEMORY)
    public String device;

    @Param(LOOPBACK)
    public String host;

    @Param("18515")
    public String port;

    @Param(AUTO)
    public String mtu;

    @Param("auto")
    public String validation;

    private ConnectedTest test;
    private Batch batch;

    /** The tool, with the flags that only this benchmark has parameters for. */
    abstract TestSpec tool();

    @Override
    final void open(BenchmarkParams params) {
        batch = new Batch(params);
        // JMH's warm-up iterations take the place of the tool's own.
        TestSpec spec =
                tool().with(Flags.DEVICE, device)
                        .validation(parse("validation", Flags.VALIDATE, validation))
                        .iterations(Integer.MAX_VALUE)
                        .warmup(Duration.ZERO);
        if (!mtu.equals(AUTO)) {
            spec = spec.with(Flags.MTU, parse("mtu", Flags.MTU, mtu));
        }
        // Forks are independent samples only if the server's JVM is new as well.
        boolean here = host.equals(LOOPBACK);
        spec = here ? spec : spec.freshServer();
        Node node = Node.open(NodeOptions.defaults().requireRdma());
        owned.push(node::close);
        test = owned.push(here ? node.connectLoopback(spec) : node.connect(spec, server()));
        batch.calibrate(test::measure);
    }

    private InetSocketAddress server() {
        return InetSocketAddress.createUnresolved(host, parse("port", Flags.PORT, port));
    }

    @Setup(Level.Iteration)
    public final void sizeBatch(IterationParams iteration) {
        batch.fit(iteration);
    }

    final void runBatch() {
        try {
            var run = test.measure(batch.messages());
            batch.learn(run);
            OwnFigures.add(run);
        } catch (Failure e) {
            throw abandon(e);
        }
    }

    @Override
    final void verify() {
        TestResult result = test.finish().requirePassed().result();
        result.notices().forEach(System.err::println);
        OwnFigures.ranBetween(result);
    }
}
