package org.jperftest.session;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.CmListener;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.channel.TcpLink;
import org.jperftest.channel.TcpListener;
import org.jperftest.cuda.GpuAllocator;
import org.jperftest.engine.Clock;
import org.jperftest.engine.PollingThreads;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Memory;
import org.jperftest.result.Problem;
import org.jperftest.spec.Flags;
import org.jperftest.spec.GpuOptions;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * What the tests of one node share, and the three ways in which one starts: by calling a server, by
 * waiting for one client, or as one of a standing server's clients.
 *
 * @param flags those that every test has, and that a test's own override
 * @param mayFallBack whether shm0 will do on a host with no RDMA device
 * @param stop whether a user has asked for all tests to end early
 */
public record LocalNode(
        Settings flags,
        boolean mayFallBack,
        BooleanSupplier stop,
        LongSupplier clock,
        OpenDevices devices,
        MemoryBudget memory,
        Warmups warmups,
        PollingThreads threads)
        implements Resource {
    /** How many threads poll for concurrent bandwidth tests, and as many again for latency. */
    public static final int DEFAULT_THREADS =
            Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 4);

    /** Throws if the device, port, GID or GPU that the flags name could serve no peer. */
    public static LocalNode open(
            Settings flags,
            boolean mayFallBack,
            long memoryBytes,
            int threads,
            BooleanSupplier stop) {
        LocalPath.check(flags, true);
        Optional.ofNullable(GpuOptions.of(flags)).ifPresent(GpuAllocator::check);
        return new LocalNode(
                flags,
                mayFallBack,
                stop,
                Clock.SYSTEM,
                new OpenDevices(),
                new MemoryBudget(memoryBytes),
                new Warmups(),
                new PollingThreads(threads));
    }

    /**
     * This host, its GPU if the flags name one, and the adapter that a side channel with this local
     * address would choose.
     */
    public Host host(InetAddress local) {
        try (var borrowed = new CloseStack()) {
            PortChoice choice =
                    PortChoice.choose(LocalPath.wishes(flags, mayFallBack), local, local);
            Device device = devices.borrow(choice.device(), borrowed);
            GpuOptions gpu = GpuOptions.of(flags);
            return HostSurvey.describe(device, choice.port(), choice.gid())
                    .with(
                            gpu == null
                                    ? Memory.HOST
                                    : new GpuAllocator(gpu, device, borrowed).memory());
        } catch (Failure | VerbsException e) {
            throw Failure.of(e).as(Problem.Kind.NO_DEVICE);
        }
    }

    /**
     * Runs a test as the client of a server, or with null of one that is started here.
     *
     * @param sharesThreads whether the node's threads poll, so that the caller can be virtual
     * @param script what to do once the ends are connected, such as {@link Runs#runAll}
     */
    public Verdict dial(
            Settings given,
            @Nullable InetSocketAddress server,
            Observer observer,
            boolean sharesThreads,
            BooleanSupplier ownStop,
            Consumer<Runs> script) {
        var held = new CloseStack();
        return Verdict.closing(
                held,
                () -> {
                    Settings test =
                            checked(server == null ? given.with(Flags.LOOPBACK, true) : given);
                    BooleanSupplier stopping = () -> ownStop.getAsBoolean() || stop.getAsBoolean();
                    var terms =
                            new Session.Terms(
                                    true,
                                    false,
                                    server == null ? 2 : 1,
                                    sharesThreads,
                                    test.get(Flags.TIMEOUT),
                                    stopping);
                    InetSocketAddress address;
                    if (server == null) {
                        address = held.push(new Loopback(this, test, stopping)).address();
                    } else {
                        address =
                                server.isUnresolved()
                                        ? new InetSocketAddress(
                                                Hosts.resolve(
                                                        server.getHostString(),
                                                        test.get(Flags.IPV6_ADDRESS)),
                                                server.getPort())
                                        : server;
                        if (given.has(Flags.DEVICE)) {
                            LocalPath.check(test, mayFallBack);
                        }
                    }
                    return greetAndRun(
                            held.push(connect(test, address, stopping)),
                            test,
                            terms,
                            observer,
                            script);
                });
    }

    /** Waits for one client, which may be stock perftest, and serves it. */
    public Verdict accept(Settings given, InetSocketAddress local, Observer observer) {
        var held = new CloseStack();
        return Verdict.closing(
                held,
                () -> {
                    // Checked as a client's, so that it never waits for one that has refused the
                    // same.
                    Settings test = checked(given);
                    var terms =
                            new Session.Terms(
                                    false, false, 1, false, test.get(Flags.TIMEOUT), stop);
                    Link link;
                    try (LinkListener listener =
                            listen(test, Hosts.named(local), local.getPort())) {
                        LocalPath.check(test, mayFallBack);
                        observer.listening(listener.port());
                        link =
                                held.push(
                                        Service.PERFTEST.acceptOne(
                                                listener, terms.timeout(), stop, observer::notice));
                    }
                    return greetAndRun(link, test, terms, observer, Runs::runAll);
                });
    }

    /**
     * Runs whichever test a greeted jperftest client asks for, as one of so many at a time.
     *
     * @param admission runs once the client has named its test, and refuses it by throwing
     */
    public Verdict serve(
            Link link,
            Greeting client,
            int clients,
            BooleanSupplier stopping,
            Runnable admission,
            Observer observer) {
        var terms =
                new Session.Terms(
                        false, true, clients, clients > 1, flags.get(Flags.TIMEOUT), stopping);
        return new Session(this, link, client, terms, observer)
                .run(
                        kind -> {
                            if (kind == null) {
                                throw Runs.needsJperftest();
                            }
                            admission.run();
                            return flags.overriddenBy(Settings.of(kind));
                        },
                        Runs::runAll);
    }

    private Settings checked(Settings given) {
        Settings test = flags.overriddenBy(given);
        Rules.check(test);
        return test;
    }

    Verdict greetAndRun(
            Link link,
            Settings test,
            Session.Terms terms,
            Observer observer,
            Consumer<Runs> script) {
        Greeting peer;
        try {
            peer =
                    Greeting.exchange(
                            link,
                            terms.client(),
                            test.get(Flags.FRESH_SERVER),
                            terms.timeout(),
                            terms.stop());
        } catch (Failure e) {
            throw e.during(Problem.Phase.GREETING, terms.client());
        }
        return new Session(this, link, peer, terms, observer).run(_ -> test, script);
    }

    private Link connect(Settings test, InetSocketAddress server, BooleanSupplier stopping) {
        Duration timeout = test.get(Flags.TIMEOUT);
        ConnectionManager manager = test.hasSideChannelOverCm() ? manager(test) : null;
        String from = test.find(Flags.SOURCE_ADDRESS);
        InetAddress source =
                from == null
                        ? null
                        : Hosts.resolve(from, server.getAddress() instanceof Inet6Address);
        try {
            return manager != null
                    ? CmLink.connect(manager, source, server, timeout, stopping)
                    : TcpLink.connect(source, server, timeout, stopping);
        } catch (Failure | VerbsException e) {
            throw Failure.of(e)
                    .as(
                            stopping.getAsBoolean()
                                    ? Problem.Kind.INTERRUPTED
                                    : Problem.Kind.UNREACHABLE);
        }
    }

    /** Listens on one address, or with null on that of --bind_source_ip, or else on all. */
    LinkListener listen(Settings test, @Nullable InetAddress named, int port) {
        String from = test.find(Flags.SOURCE_ADDRESS);
        InetAddress address =
                named == null && from != null
                        ? Hosts.resolve(from, test.get(Flags.IPV6_ADDRESS))
                        : named;
        return test.hasSideChannelOverCm()
                ? new CmListener(manager(test), address, port, test.get(Flags.TIMEOUT))
                : new TcpListener(address, port);
    }

    private ConnectionManager manager(Settings test) {
        LocalPath.check(test, mayFallBack);
        boolean sharedMemory =
                test.has(Flags.DEVICE)
                        ? test.get(Flags.DEVICE).equals(Devices.SHARED_MEMORY)
                        : Devices.rdmaDevices().isEmpty();
        return sharedMemory ? Devices.sharedMemoryCm() : Devices.rdmaCm();
    }

    /** Each device closes once no test uses it. */
    @Override
    public void close() {
        threads.close();
        devices.close();
    }
}
