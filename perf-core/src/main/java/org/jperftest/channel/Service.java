package org.jperftest.channel;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;

/**
 * What a port serves. A client's first 16 bytes, its greeting, say which service it wants. Any
 * other connection, such as a port check, is a stranger: it is dropped, and the server waits on.
 */
public enum Service {
    /** The greeting is perftest's version. {@link Greeting} judges the release. */
    PERFTEST("a perftest tool or `jperftest serve`", ""),
    COPY("`jperftest copy`", "JPTCOPY3"),
    FIRST_RUN("`jperftest first-run`", "JPTFRST3"),
    CLUSTER("`jperftest cluster`", "JPTCLUS3");

    private static final int GREETING_BYTES = 16;
    private static final Duration TO_READ_A_REFUSAL = Duration.ofSeconds(1);

    private final String program;

    /** The greeting is a side channel's frame with this name, which ends in the revision. */
    private final String name;

    Service(String program, String name) {
        this.program = program;
        this.name = name;
    }

    /** As a client of any service but {@link #PERFTEST}. A refusal shows on the side channel. */
    public Link greet(Link link) {
        link.write(greeting());
        return link;
    }

    private byte[] greeting() {
        return SideChannel.frame(0, name.getBytes(ISO_8859_1));
    }

    private boolean isGreetedBy(byte[] first) {
        return this == PERFTEST
                ? new String(first, ISO_8859_1).matches("(?s)\\d+\\.\\d+\0.*")
                : Arrays.equals(first, greeting());
    }

    /**
     * As a server, waits for a connection's greeting. perftest's stays unread, for {@link
     * Greeting#exchange}.
     *
     * @throws Failure if this is a stranger. One that has spoken is told why it is refused
     */
    public void awaitGreeting(Link link, Acceptor.Ticket ticket, Duration timeout) {
        ticket.onDrop(link::sever);
        byte[] first;
        try {
            first =
                    new StockChannel(link, false, timeout, () -> false)
                            .read(GREETING_BYTES, GREETING_BYTES);
        } catch (Failure e) {
            throw ticket.isDropped()
                    ? Failure.of(
                            Problem.Kind.PEER_LOST,
                            "The peer was dropped before it had sent a greeting.",
                            "look at what else connects to this port.")
                    : e;
        }
        if (!isGreetedBy(first)) {
            throw refuse(link, first);
        }
        if (this == PERFTEST) {
            link.unread(first);
        }
        ticket.markGreeted();
    }

    private Failure refuse(Link link, byte[] first) {
        String caller =
                Arrays.stream(values())
                        .filter(other -> other.isGreetedBy(first))
                        .map(other -> other == PERFTEST ? "a perftest tool" : other.program)
                        .findAny()
                        .orElse("another program or release");
        Failure refusal =
                Failure.of(
                        Problem.Kind.PROTOCOL,
                        "The port belongs to %s, and the client is %s.".formatted(program, caller),
                        "run the same command, of the same release, on both ends, or choose another"
                                + " port.");
        link.write(SideChannel.abortFrame(refusal));
        // Closing a socket with unread bytes resets it, which can discard the refusal.
        long start = System.nanoTime();
        byte[] ignored = new byte[512];
        while (System.nanoTime() - start < TO_READ_A_REFUSAL.toNanos()) {
            if (link.read(ignored, 0, ignored.length, 100) == Link.CLOSED) {
                break;
            }
        }
        return refusal;
    }

    /** As perftest's client: throws the server's words, if it answered the version with those. */
    static void throwIfRefusal(byte[] answer, Link link, Duration timeout) {
        if (SideChannel.isAbortFrame(answer)) {
            link.unread(answer);
            try (var channel = new SideChannel(link, true, timeout, () -> false)) {
                channel.receive(0, timeout);
            }
        }
    }

    /**
     * For a server of one client: waits without limit for the first connection that greets.
     *
     * @param timeout how long each connection has for its greeting
     * @param notices hears of strangers, on any thread
     */
    public Link acceptOne(
            LinkListener listener,
            Duration timeout,
            BooleanSupplier interrupted,
            Consumer<String> notices) {
        var client = new CompletableFuture<Link>();
        BiConsumer<InetAddress, Failure> strangers = reportingEachCauseOnce(notices);
        var acceptor =
                new Acceptor<Link>(
                        listener::accept,
                        listener.mostPending(),
                        Thread.ofPlatform().daemon().name("greeting"),
                        (link, ticket) -> {
                            try {
                                awaitGreeting(link, ticket, timeout);
                                if (ticket.admit() && client.complete(link)) {
                                    return;
                                }
                            } catch (RuntimeException e) {
                                if (!client.isDone()) {
                                    strangers.accept(link.peerAddress(), Failure.of(e));
                                }
                            }
                            link.close();
                        });
        acceptor.runUntil(
                () -> client.isDone() || interrupted.getAsBoolean(),
                trouble -> {
                    if (trouble.problem().kind() == Problem.Kind.PEER_LOST) {
                        notices.accept("Ignored a request. " + trouble.text());
                    } else if (client.cancel(false)) {
                        throw trouble;
                    }
                });
        if (client.cancel(false)) {
            throw Failure.of(
                    Problem.Kind.INTERRUPTED,
                    "Interrupted before a client came.",
                    "start a client while the server waits.");
        }
        return client.join();
    }

    /**
     * Reports strangers as notices, once for each cause. A line for each could fill a pipe that
     * nobody reads yet.
     */
    public static BiConsumer<InetAddress, Failure> reportingEachCauseOnce(
            Consumer<String> notices) {
        Set<String> reported = ConcurrentHashMap.newKeySet();
        return (peer, failure) -> {
            String cause = failure.problem().cause();
            if (reported.add(cause)) {
                notices.accept("Ignored a connection from " + peer.getHostAddress() + ": " + cause);
            }
        };
    }
}
