package org.jperftest.api;

import static org.jperftest.spec.Flags.CPU_LOAD;
import static org.jperftest.spec.Flags.DEVICE;
import static org.jperftest.spec.Flags.DURATION;
import static org.jperftest.spec.Flags.INFINITE;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.LEAST_BANDWIDTH;
import static org.jperftest.spec.Flags.LEAST_MESSAGE_RATE;
import static org.jperftest.spec.Flags.LOOPBACK;
import static org.jperftest.spec.Flags.MARGIN;
import static org.jperftest.spec.Flags.REMOTE_DEVICE;
import static org.jperftest.spec.Flags.REMOTE_DEVICE_PORT;
import static org.jperftest.spec.Flags.REMOTE_GID_INDEX;
import static org.jperftest.spec.Flags.TIMEOUT;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.channel.TcpListener;
import org.jperftest.engine.Clock;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.result.Problem;
import org.jperftest.session.Conclusion;
import org.jperftest.session.Environment;
import org.jperftest.session.FreshServers;
import org.jperftest.session.Loopback;
import org.jperftest.session.NodeResources;
import org.jperftest.session.Observer;
import org.jperftest.session.Session;
import org.jperftest.session.SideChannels;
import org.jperftest.session.Site;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Rules;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * This host's end of any number of tests. They share its opened device, its memory budget, one
 * warm-up for each kind of test, and a fixed number of threads. Any thread may use it.
 *
 * <pre>{@code
 * try (Node node = Node.open()) {
 *     Outcome outcome = node.loopback(TestSpec.writeBandwidth().size(65536).iterations(2000));
 *     double gigabits = outcome.requirePassed().result().results().getFirst().gigabitsPerSecond();
 * }
 * }</pre>
 *
 * <p>A test that fails does not throw: its {@link Outcome} has the problem.
 */
public final class Node implements AutoCloseable {
    private final NodeOptions options;
    private final NodeResources resources;

    /** The servers and connected tests that have to end with this node. */
    private final Set<Resource> dependents = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;

    private Node(NodeOptions options) {
        this.options = options;
        resources = new NodeResources(options.memoryBytes, options.threads);
    }

    /**
     * A node with the {@linkplain NodeOptions#defaults default options}, which chooses a device.
     */
    public static Node open() {
        return open(NodeOptions.defaults());
    }

    /**
     * A node on this device, such as {@code mlx5_0} or {@code shm0}.
     *
     * @throws Failure if it has no usable port
     */
    public static Node open(String device) {
        return open(NodeOptions.defaults().device(device));
    }

    /**
     * A node with these options.
     *
     * @throws Failure if the device, port or GID that they name could serve no peer
     */
    public static Node open(NodeOptions options) {
        Site.check(options.flags, true);
        return new Node(options);
    }

    /**
     * This host and its adapter: the one that was named, or else the first with an active port.
     *
     * @throws Failure if there is none
     */
    public Host host() {
        return host(InetAddress.getLoopbackAddress());
    }

    /**
     * The same for tests whose side channel has this local address, which may choose the adapter.
     */
    public Host host(InetAddress local) {
        try (var borrowed = new CloseStack()) {
            PortChoice choice =
                    PortChoice.choose(
                            Site.wishes(options.flags, options.mayFallBack), local, local);
            return HostSurvey.describe(
                    resources.devices().borrow(choice.device(), borrowed),
                    choice.port(),
                    choice.gid());
        } catch (Failure | VerbsException e) {
            throw Failure.of(e).as(Problem.Kind.NO_DEVICE);
        }
    }

    /** Runs both ends of a test here. */
    public Outcome loopback(TestSpec spec) {
        return loopback(spec, Observer.NONE);
    }

    /** The same, telling {@code observer} of the set-up and of each row as it comes. */
    public Outcome loopback(TestSpec spec, Observer observer) {
        return run(owner -> dial(spec, null, observer, this::isStopping, owner));
    }

    /**
     * Runs a test as the client of a {@link Server}, of {@code jperftest serve}, or of a tool of
     * ours or of stock perftest's.
     */
    public Outcome run(TestSpec spec, InetSocketAddress server) {
        return run(spec, server, Observer.NONE);
    }

    /** The same, telling {@code observer} of the set-up and of each row as it comes. */
    public Outcome run(TestSpec spec, InetSocketAddress server, Observer observer) {
        return run(owner -> dial(spec, server, observer, this::isStopping, owner));
    }

    /**
     * Waits for one client of this test, which may be stock perftest, and serves it. A jperftest
     * client supplies the options that {@code spec} leaves out. Connections that send no greeting,
     * such as port checks, are dropped meanwhile.
     *
     * @param local the address to listen on; port 0 picks a free one, which {@code observer} hears
     *     of
     */
    public Outcome accept(TestSpec spec, InetSocketAddress local, Observer observer) {
        return run(
                owner -> {
                    Settings settings = settings(spec.settings());
                    Rules.checkServer(settings);
                    Environment environment =
                            environment(this::isStopping).loggingTo(observer.recorder());
                    Link link;
                    try (LinkListener listener =
                            SideChannels.listen(
                                    settings, named(local), local.getPort(), environment)) {
                        Site.check(settings, options.mayFallBack);
                        observer.listening(listener.port());
                        link =
                                owner.push(
                                        Service.PERFTEST.acceptOne(
                                                listener,
                                                settings.get(TIMEOUT),
                                                environment.interrupted(),
                                                observer::notice));
                    }
                    return greet(link, false, settings, environment, observer, owner);
                });
    }

    /**
     * Connects a test to a jperftest server and warms it up, so that it can start at once later.
     */
    public ConnectedTest connect(TestSpec spec, InetSocketAddress server) {
        return new ConnectedTest(this, spec, server);
    }

    /** The same with both ends here. */
    public ConnectedTest connectLoopback(TestSpec spec) {
        return new ConnectedTest(this, spec, null);
    }

    /** Pays for the warm-up of this kind of test now, over loopback. */
    public Outcome warmUp(TestSpec spec) {
        Settings brief =
                spec.settings()
                        .without(
                                DURATION,
                                MARGIN,
                                INFINITE,
                                CPU_LOAD,
                                LEAST_BANDWIDTH,
                                LEAST_MESSAGE_RATE,
                                Flags.MIN,
                                Flags.MAX,
                                REMOTE_DEVICE,
                                REMOTE_DEVICE_PORT,
                                REMOTE_GID_INDEX);
        try (ConnectedTest test = connectLoopback(TestSpec.of(brief.with(ITERATIONS, 1024)))) {
            return test.finish();
        }
    }

    /**
     * Serves jperftest clients of any test over TCP until the server is closed. Each of them gets
     * an equal share of the memory budget, and one more than {@code clients} is told that the
     * server is busy.
     *
     * @param local the address to listen on; port 0 picks a free one
     * @param outcomes hears of each connection's end, on that connection's thread
     * @throws Failure if it cannot listen there
     */
    public Server listen(InetSocketAddress local, int clients, Consumer<Outcome> outcomes) {
        return listen(local, clients, outcomes, null);
    }

    /** For {@code jperftest serve}: the same, with a new JVM for each client that asks for one. */
    public Server listen(
            InetSocketAddress local,
            int clients,
            Consumer<Outcome> outcomes,
            @Nullable FreshServers fresh) {
        if (clients < 1 || clients > Server.MOST_CLIENTS) {
            throw Failure.usage(
                    "A server cannot take " + clients + " clients at once.",
                    "ask for 1 to " + Server.MOST_CLIENTS + ".");
        }
        return new Server(
                this,
                new TcpListener(named(local), local.getPort()),
                named(local),
                clients,
                outcomes,
                fresh);
    }

    /** For {@code jperftest serve}: runs the test of a client that has been greeted elsewhere. */
    public Outcome serve(Link link, Greeting client) {
        return serve(link, client, 1, this::isStopping, () -> {}, () -> {});
    }

    /**
     * Serves one of so many clients.
     *
     * @param admission runs once the client has named its test, and refuses it by throwing
     * @param beforeTeardown runs once the verdict is known
     */
    Outcome serve(
            Link link,
            Greeting client,
            int clients,
            BooleanSupplier stop,
            Runnable admission,
            Runnable beforeTeardown) {
        var share =
                new Environment(
                        SideChannels.version(),
                        options.mayFallBack,
                        clients,
                        options.memoryBytes / clients,
                        true,
                        null,
                        stop,
                        Clock.SYSTEM);
        try (var session =
                new Session(link, client, false, timeout(), share, Observer.NONE, resources)) {
            Conclusion conclusion =
                    session.serve(
                            kind -> {
                                admission.run();
                                return settings(new Settings(kind, Map.of()));
                            });
            beforeTeardown.run();
            return new Outcome(conclusion, link.peerAddress());
        }
    }

    /** Stops the node's tests, ends its servers, and closes its device once no test uses it. */
    @Override
    public void close() {
        closed = true;
        try (var all = new CloseStack()) {
            all.push(resources);
            dependents.forEach(all::push);
        }
    }

    /** A session whose peer has answered. */
    record Greeted(Session session, Settings settings, InetAddress peer) {}

    private static Outcome run(Function<CloseStack, Greeted> opening) {
        var owner = new CloseStack();
        return conclude(
                owner,
                () -> {
                    Greeted greeted = opening.apply(owner);
                    return new Outcome(greeted.session().run(greeted.settings()), greeted.peer());
                });
    }

    /** Runs a test to its end and closes what it held. Whatever is thrown becomes the outcome. */
    static Outcome conclude(CloseStack held, Supplier<Outcome> test) {
        Outcome outcome = null;
        try (held) {
            outcome = test.get();
        } catch (RuntimeException e) {
            // A teardown that fails must not hide the test's own problem.
            outcome = outcome != null && !outcome.passed() ? outcome : Outcome.of(e, null);
        }
        return outcome;
    }

    /**
     * Calls a server, or with null one that is started here. All that it opens goes to {@code
     * owner}.
     */
    Greeted dial(
            TestSpec spec,
            @Nullable InetSocketAddress server,
            Observer observer,
            BooleanSupplier stop,
            CloseStack owner) {
        Settings settings =
                settings(server == null ? spec.settings().with(LOOPBACK, true) : spec.settings());
        Rules.check(settings);
        Environment environment = environment(stop);
        InetSocketAddress address;
        if (server == null) {
            address = owner.push(new Loopback(settings, environment, resources)).address();
            environment = environment.shared(true);
        } else {
            address =
                    server.isUnresolved()
                            ? new InetSocketAddress(
                                    Hosts.resolve(
                                            server.getHostString(),
                                            settings.get(Flags.IPV6_ADDRESS)),
                                    server.getPort())
                            : server;
            if (spec.settings().has(DEVICE)) {
                Site.check(settings, options.mayFallBack);
            }
        }
        Link link = owner.push(SideChannels.connect(settings, address, environment));
        return greet(
                link, true, settings, environment.loggingTo(observer.recorder()), observer, owner);
    }

    private Greeted greet(
            Link link,
            boolean client,
            Settings settings,
            Environment environment,
            Observer observer,
            CloseStack owner) {
        Session session =
                owner.push(
                        SideChannels.session(
                                link, client, settings, environment, observer, resources));
        observer.following(session.progress());
        return new Greeted(session, settings, link.peerAddress());
    }

    private Settings settings(Settings ofTest) {
        Map<String, String> merged = options.flags.given(Flag.Scope.values());
        merged.putAll(ofTest.given(Flag.Scope.values()));
        return new Settings(ofTest.kind(), merged);
    }

    private Environment environment(BooleanSupplier stop) {
        return Environment.of(SideChannels.version(), options.mayFallBack, stop);
    }

    /** Null for the wildcard, which listeners take as every address of every family. */
    private static @Nullable InetAddress named(InetSocketAddress local) {
        if (local.isUnresolved()) {
            return Hosts.resolve(local.getHostString());
        }
        return local.getAddress().isAnyLocalAddress() ? null : local.getAddress();
    }

    boolean isStopping() {
        return closed || options.stop.getAsBoolean();
    }

    Duration timeout() {
        return options.flags.get(TIMEOUT);
    }

    Set<Resource> dependents() {
        return dependents;
    }
}
