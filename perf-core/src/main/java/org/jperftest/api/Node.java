package org.jperftest.api;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jperftest.host.PlatformThread;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.session.LocalNode;
import org.jperftest.session.Runs;
import org.jperftest.session.StandingServer;
import org.jperftest.spec.Flag.Scope;
import org.jperftest.spec.Flag.Trait;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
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
    private final LocalNode local;

    /** The servers and connected tests that have to end with this node. */
    private final Set<Resource> dependents = ConcurrentHashMap.newKeySet();

    private volatile boolean closed;

    private Node(NodeOptions options) {
        local =
                LocalNode.open(
                        options.flags,
                        options.mayFallBack,
                        options.memoryBytes,
                        options.threads,
                        () -> closed || options.stop.getAsBoolean());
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
    public Host host(InetAddress address) {
        return local.host(address);
    }

    /** Runs both ends of a test here. */
    public Outcome loopback(TestSpec spec) {
        return loopback(spec, Observer.NONE);
    }

    /** The same, telling {@code observer} of the set-up and of each row as it comes. */
    public Outcome loopback(TestSpec spec, Observer observer) {
        return dial(spec, null, observer);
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
        return dial(spec, server, observer);
    }

    /** The caller's thread polls, or one that stands in for it if it is virtual. */
    private Outcome dial(TestSpec spec, @Nullable InetSocketAddress server, Observer observer) {
        return new Outcome(
                PlatformThread.call(
                        "jperftest-test",
                        () ->
                                local.dial(
                                        spec.settings(),
                                        server,
                                        observer,
                                        false,
                                        () -> false,
                                        Runs::runAll)));
    }

    /**
     * Waits for one client of this test, which may be stock perftest, and serves it. A jperftest
     * client supplies the options that {@code spec} leaves out. Connections that send no greeting,
     * such as port checks, are dropped meanwhile.
     *
     * @param address the one to listen on; port 0 picks a free one, which {@code observer} hears of
     */
    public Outcome accept(TestSpec spec, InetSocketAddress address, Observer observer) {
        return new Outcome(
                PlatformThread.call(
                        "jperftest-test", () -> local.accept(spec.settings(), address, observer)));
    }

    /**
     * Connects a test to a jperftest server and warms it up, so that it can start at once later.
     */
    public ConnectedTest connect(TestSpec spec, InetSocketAddress server) {
        return new ConnectedTest(local, spec, server, dependents);
    }

    /** The same with both ends here. */
    public ConnectedTest connectLoopback(TestSpec spec) {
        return new ConnectedTest(local, spec, null, dependents);
    }

    /** Pays for the warm-up of this kind of test now, over loopback. */
    public Outcome warmUp(TestSpec spec) {
        Settings brief =
                spec.settings()
                        .only(
                                flag ->
                                        !flag.is(Trait.LENGTH)
                                                && flag.scope() != Scope.OUTPUT
                                                && flag.onServer() == null);
        try (ConnectedTest test = connectLoopback(TestSpec.of(brief).iterations(1024))) {
            return test.finish();
        }
    }

    /**
     * Serves jperftest clients of any test over TCP until the server is closed. Each of them gets
     * an equal share of the memory budget, and one more than {@code clients} is told that the
     * server is busy.
     *
     * @param address the one to listen on; port 0 picks a free one
     * @param outcomes hears of each connection's end, on that connection's thread
     * @throws Failure if it cannot listen there
     */
    public Server listen(InetSocketAddress address, int clients, Consumer<Outcome> outcomes) {
        return new Server(
                new StandingServer(
                        local,
                        address,
                        clients,
                        verdict -> outcomes.accept(new Outcome(verdict)),
                        null),
                dependents);
    }

    /** Stops the node's tests, ends its servers, and closes its device once no test uses it. */
    @Override
    public void close() {
        closed = true;
        try (var all = new CloseStack()) {
            all.push(local);
            dependents.forEach(all::push);
        }
    }
}
