package org.jperftest.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.channel.Acceptor;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.channel.SideChannel;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Observer;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * Listens on TCP, or with -z over rdma_cm, and runs whichever tests its jperftest clients ask for.
 */
public final class StandingServer implements Resource {
    /** The most clients that a server can be asked to take at once. */
    public static final int MOST_CLIENTS = 4096;

    /** Within the five seconds that Ctrl-C allows. */
    private static final Duration TO_WIND_DOWN = Duration.ofSeconds(4);

    private final LocalNode node;
    private final Duration timeout;
    private final InetSocketAddress address;
    private final int clients;
    private final Consumer<Verdict> outcomes;
    private final @Nullable FreshServers fresh;
    private final Admissions admissions;
    private final CompletableFuture<Void> ended;
    private volatile boolean closing;

    /** Runs the test of a client that asks for a new JVM, which {@code jperftest serve} offers. */
    public interface FreshServers {
        /**
         * Returns once the test has ended. It throws only before it has relayed anything, so that
         * the client can still be told why.
         *
         * @param beforeTeardown to be run once the verdict is known
         */
        void run(Link link, BooleanSupplier stopping, Runnable beforeTeardown);
    }

    /** Starts listening, or throws. {@code outcomes} hears of each connection's end. */
    public StandingServer(
            LocalNode node,
            InetSocketAddress local,
            int clients,
            Consumer<Verdict> outcomes,
            @Nullable FreshServers fresh) {
        if (clients < 1 || clients > MOST_CLIENTS) {
            throw Failure.usage(
                    "A server cannot take " + clients + " clients at once.",
                    "ask for 1 to " + MOST_CLIENTS + ".");
        }
        this.node = node;
        this.clients = clients;
        this.outcomes = outcomes;
        this.fresh = fresh;
        timeout = node.flags().get(Flags.TIMEOUT);
        LinkListener listener = node.listen(node.flags(), Hosts.named(local), local.getPort());
        address = new InetSocketAddress(Hosts.named(local), listener.port());
        admissions = new Admissions(clients, timeout);
        ended =
                CompletableFuture.runAsync(
                        () -> acceptUntilStopped(listener),
                        body -> Thread.ofPlatform().daemon().name("jperftest-server").start(body));
    }

    /** Where it listens, with the port that it got. */
    public InetSocketAddress address() {
        return address;
    }

    /** Waits until the server has been closed, or its node stopped. */
    public void await() {
        ended.join();
    }

    /** Lets the running tests end with partial results, and drops every other connection. */
    @Override
    public void close() {
        closing = true;
        await();
    }

    private boolean isStopping() {
        return closing || node.stop().getAsBoolean();
    }

    private void acceptUntilStopped(LinkListener listener) {
        // A lone test polls on its own thread. Virtual threads leave that to the node's.
        // rdma_cm's side channel blocks in native calls, which would hold a virtual thread's
        // carrier.
        Thread.Builder threads =
                clients == 1 || node.flags().hasSideChannelOverCm()
                        ? Thread.ofPlatform().daemon()
                        : Thread.ofVirtual();
        var acceptor =
                new Acceptor<Link>(
                        listener::accept,
                        clients + listener.mostPending(),
                        threads.name("client"),
                        this::attend);
        try (listener) {
            acceptor.runUntil(this::isStopping, e -> outcomes.accept(Verdict.of(e, null)));
        } finally {
            if (!acceptor.awaitHandlers(TO_WIND_DOWN)) {
                acceptor.dropAll();
                acceptor.awaitHandlers(TO_WIND_DOWN);
            }
        }
    }

    private void attend(Link link, Acceptor.Ticket ticket) {
        Verdict outcome = null;
        try (link) {
            Service.PERFTEST.awaitGreeting(link, ticket, timeout);
            Greeting client = Greeting.exchange(link, false, false, timeout, this::isStopping);
            if (fresh != null && client.wantsFreshServer()) {
                relay(fresh, link, ticket);
            } else {
                // A client is admitted only once it has said what it wants.
                outcome =
                        node.serve(
                                link,
                                client,
                                clients,
                                this::isStopping,
                                () -> admit(link, ticket, () -> {}),
                                new Observer() {
                                    @Override
                                    public void ended() {
                                        admissions.ending(link);
                                    }
                                });
            }
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            outcome = Verdict.of(e, link.peerAddress());
        }
        try {
            if (outcome != null) {
                outcomes.accept(outcome);
            }
        } finally {
            admissions.release(link);
        }
    }

    private void admit(Link link, Acceptor.Ticket ticket, Runnable meanwhile) {
        admissions.admit(link, meanwhile);
        ticket.admit(); // If it was dropped first, its test ends at the severed link.
    }

    private void relay(FreshServers servers, Link link, Acceptor.Ticket ticket) {
        try {
            admit(link, ticket, () -> SideChannel.beatOnce(link));
            servers.run(link, this::isStopping, () -> admissions.ending(link));
        } catch (Failure e) {
            try (var channel = new SideChannel(link, false, timeout, this::isStopping)) {
                throw channel.abort(e);
            }
        }
    }
}
