package org.jperftest.api;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jperftest.channel.Acceptor;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Link;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.Service;
import org.jperftest.channel.SideChannel;
import org.jperftest.result.Failure;
import org.jperftest.session.FreshServers;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** A node that listens, and runs whichever tests its clients ask for. See {@link Node#listen}. */
public final class Server implements Resource {
    /** The most clients that a server can be asked to take at once. */
    public static final int MOST_CLIENTS = 4096;

    /** Within the five seconds that Ctrl-C allows. */
    private static final Duration TO_WIND_DOWN = Duration.ofSeconds(4);

    private final Node node;
    private final InetSocketAddress address;
    private final int clients;
    private final Consumer<Outcome> outcomes;
    private final @Nullable FreshServers fresh;
    private final Admissions admissions;
    private final CompletableFuture<Void> ended;
    private volatile boolean closing;

    Server(
            Node node,
            LinkListener listener,
            @Nullable InetAddress local,
            int clients,
            Consumer<Outcome> outcomes,
            @Nullable FreshServers fresh) {
        this.node = node;
        this.clients = clients;
        this.outcomes = outcomes;
        this.fresh = fresh;
        address = new InetSocketAddress(local, listener.port());
        admissions = new Admissions(clients, node.timeout());
        ended =
                CompletableFuture.runAsync(
                        () -> acceptUntilStopped(listener),
                        body -> Thread.ofPlatform().daemon().name("jperftest-server").start(body));
        node.dependents().add(this);
    }

    /** Where it listens, with the port that it got. */
    public InetSocketAddress address() {
        return address;
    }

    /**
     * Waits until the server has been closed, or its node {@linkplain NodeOptions#stopWhen
     * stopped}.
     */
    public void await() {
        ended.join();
    }

    /** Lets the running tests end with partial results, and drops every other connection. */
    @Override
    public void close() {
        closing = true;
        await();
        node.dependents().remove(this);
    }

    private boolean isStopping() {
        return closing || node.isStopping();
    }

    private void acceptUntilStopped(LinkListener listener) {
        // A lone test polls on its own thread. Virtual threads leave that to the node's.
        Thread.Builder threads = clients == 1 ? Thread.ofPlatform().daemon() : Thread.ofVirtual();
        var acceptor =
                new Acceptor<Link>(
                        listener::accept,
                        clients + listener.mostPending(),
                        threads.name("client"),
                        this::attend);
        try (listener) {
            acceptor.runUntil(this::isStopping, e -> outcomes.accept(Outcome.of(e, null)));
        } finally {
            if (!acceptor.awaitHandlers(TO_WIND_DOWN)) {
                acceptor.dropAll();
                acceptor.awaitHandlers(TO_WIND_DOWN);
            }
        }
    }

    private void attend(Link link, Acceptor.Ticket ticket) {
        Outcome outcome = null;
        try (link) {
            Service.PERFTEST.awaitGreeting(link, ticket, node.timeout());
            Greeting client =
                    Greeting.exchange(link, false, false, node.timeout(), this::isStopping);
            if (fresh != null && client.wantsFreshServer()) {
                relay(fresh, link, ticket, client);
            } else {
                // A client is admitted only once it has said what it wants.
                outcome =
                        node.serve(
                                link,
                                client,
                                clients,
                                this::isStopping,
                                () -> admit(link, ticket, () -> {}),
                                () -> admissions.ending(link));
            }
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            outcome = Outcome.of(e, link.peerAddress());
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

    private void relay(FreshServers servers, Link link, Acceptor.Ticket ticket, Greeting client) {
        try {
            admit(link, ticket, () -> SideChannel.beatOnce(link));
            servers.run(link, client, this::isStopping, () -> admissions.ending(link));
        } catch (Failure e) {
            try (var channel = new SideChannel(link, false, node.timeout(), this::isStopping)) {
                throw channel.abort(e);
            }
        }
    }
}
