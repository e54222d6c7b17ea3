package org.jperftest.rping;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jperftest.channel.Redial;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.ConnectionRejectedException;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * A connection to an rping server, ours or stock, for one thread. A server gives up on a client
 * that pauses for longer than its timeout.
 *
 * {@snippet :
 * var fabric = Fabric.of("shm0");
 * var settings = PingSettings.of(64, Level.AUTO);
 * try (var server = PingServer.onThisHost(fabric, settings);
 *         var client = PingClient.connect(fabric, server.address(), settings)) {
 *     long nanos = client.ping();
 * }
 * }
 */
public final class PingClient implements Resource {
    final PingLink link;

    private final PingSettings settings;
    private final Terminal terminal;
    private final Buffers sources;
    private final Buffers sinks;
    private long pings;
    private PingPhase phase = PingPhase.AWAIT_READ;
    private boolean serverIsOurs;
    private boolean serverIsSoftware;
    private @Nullable String damage;
    private boolean serverSawDamage;
    private boolean ended;

    private PingClient(PingLink link, PingSettings settings, Terminal terminal) {
        this.link = link;
        this.settings = settings;
        this.terminal = terminal;
        sources = new Buffers(link.device, settings.size(), Set.of(Access.REMOTE_READ));
        sinks =
                new Buffers(
                        link.device,
                        settings.size(),
                        Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE));
    }

    /** Connects, and tries again for the length of the timeout while nobody listens. */
    public static PingClient connect(
            Fabric fabric, InetSocketAddress server, PingSettings settings) {
        return connect(fabric, null, server, settings, Terminal.silent());
    }

    static PingClient connect(
            Fabric fabric,
            @Nullable InetAddress source,
            InetSocketAddress server,
            PingSettings settings,
            Terminal terminal) {
        var redial = new Redial(settings.timeout(), terminal::stopped);
        while (true) {
            try (var undo = new CloseStack()) {
                var connection =
                        fabric.manager.resolve(
                                source, server, Transport.RC, null, settings.timeout());
                var link = undo.push(new PingLink(connection, settings, terminal));
                var client = new PingClient(link, settings, terminal);
                link.connect();
                undo.transfer();
                return client;
            } catch (ConnectionRejectedException e) {
                if (!redial.again()) {
                    throw e;
                }
            }
        }
    }

    /** The local device. */
    public DeviceInfo device() {
        return link.device.info();
    }

    /**
     * Whether either end runs on a software device. Only our own server says, at the first ping.
     */
    public boolean isSoftware() {
        return device().software() || serverIsSoftware;
    }

    /**
     * Makes one round trip and checks the echo, without allocating.
     *
     * @return nanoseconds from offering the ping to learning that its echo has landed; filling and
     *     checking the buffers lie outside
     * @throws Failure if the ping was damaged, or the server left or fell silent. That ends the
     *     connection
     */
    public long ping() {
        if (ended) {
            throw new IllegalStateException("The connection has ended.");
        }
        long nanos;
        try {
            nanos = roundTrip();
        } catch (Failure | VerbsException e) {
            ended = true;
            if (serverSawDamage) {
                throw damagedAtServer(pings);
            }
            throw Failure.of(e).during(phase.describe(pings));
        }
        check(pings++);
        return nanos;
    }

    private long roundTrip() {
        sources.fill(pings);
        long start = System.nanoTime();
        offer(sources, PingPhase.AWAIT_READ);
        offer(sinks, PingPhase.AWAIT_WRITE);
        long nanos = System.nanoTime() - start;
        if (pings == 0 && link.isNote()) {
            serverIsOurs = true;
            serverIsSoftware = link.noteSays(Notes.SOFTWARE);
            link.sendNote(0, 0);
        }
        return nanos;
    }

    private void offer(Buffers buffers, PingPhase next) {
        phase = next;
        link.advertise(buffers, pings);
        link.receive();
        serverSawDamage |= link.noteSays(Notes.DAMAGED);
        if (link.noteSays(Notes.REFUSED)) {
            throw Failure.of(
                    Kind.UNSUPPORTED,
                    "The server takes pings of at most %d bytes, not %d."
                            .formatted(link.noteValue(), settings.size()),
                    "lower -S here, or raise it on the server.");
        }
    }

    private void check(long ping) {
        if (!sinks.holds(ping, settings.everyByte())) {
            throw damaged("the echo of " + sinks.describeDamage(ping));
        }
        if (serverSawDamage) {
            throw damagedAtServer(ping);
        }
        if (terminal.verbose) {
            terminal.print("ping data: " + sinks.text(ping));
        }
    }

    private Failure damagedAtServer(long ping) {
        return damaged("ping " + ping + " reached the server with wrong bytes");
    }

    private Failure damaged(String what) {
        damage = what;
        terminal.err.println("data mismatch!");
        return damageFailure(what);
    }

    static Failure damageFailure(String what) {
        return new Failure(
                ExitStatus.DAMAGED,
                "Data was damaged: " + what + ".",
                "suspect the adapters, their firmware or the hosts' memory, since the link has its"
                        + " own checksum.");
    }

    /** The first damaged ping, in words. */
    @Nullable String damage() {
        return damage;
    }

    @Override
    public void close() {
        try (link) {
            if (serverIsOurs && !ended) {
                link.sendNote(damage == null ? Notes.GOODBYE : Notes.GOODBYE | Notes.DAMAGED, 0);
                link.awaitSent();
            }
        } catch (Failure | VerbsException _) {
            // Every ping has its answer, so a server that is gone by now changes no verdict.
        } finally {
            ended = true;
        }
    }
}
