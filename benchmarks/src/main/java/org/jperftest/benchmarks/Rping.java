package org.jperftest.benchmarks;

import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jperftest.channel.Hosts;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.rping.Fabric;
import org.jperftest.rping.PingClient;
import org.jperftest.rping.PingServer;
import org.jperftest.rping.PingSettings;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Devices;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** One whole ping of {@code rping}, to a server in this JVM or to {@code rping -s -P}. */
@Warmup(iterations = 4, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 700, timeUnit = TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class Rping extends Suite {
    @Param(Devices.SHARED_MEMORY)
    public String device;

    @Param(LOOPBACK)
    public String host;

    @Param("7174")
    public String rpingPort;

    @Param("64")
    public String size;

    @Param("auto")
    public String validation;

    private PingClient client;

    static PingSettings settings(String size, String validation) {
        Level level = parse("validation", Flags.VALIDATE, validation);
        requireChecking(level == Level.OFF);
        return PingSettings.of(bytes(size), level);
    }

    @Override
    void open(BenchmarkParams params) {
        var fabric = Fabric.of(device);
        PingSettings settings = settings(size, validation);
        InetSocketAddress server =
                host.equals(LOOPBACK)
                        ? owned.push(PingServer.onThisHost(fabric, settings)).address()
                        : new InetSocketAddress(
                                Hosts.resolve(host), parse("rpingPort", Flags.PORT, rpingPort));
        client = owned.push(PingClient.connect(fabric, server, settings));
        String used = client.device().name();
        if (!used.equals(device)) {
            throw Failure.usage(
                    "The server's address leads through " + used + ", not " + device + ".",
                    "give -p device=" + used + ", or an address that the other device reaches.");
        }
    }

    @Benchmark
    public long roundTrip() {
        try {
            return client.ping();
        } catch (Failure e) {
            throw abandon(e);
        }
    }

    /** Each ping has been checked already. */
    @Override
    void verify() {
        OwnFigures.ranOnSoftware(client.isSoftware());
    }
}
