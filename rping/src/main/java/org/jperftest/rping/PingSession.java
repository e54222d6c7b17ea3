package org.jperftest.rping;

import java.net.InetSocketAddress;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** The server's end of one connection. */
final class PingSession {
    private final PingLink link;
    private final PingSettings settings;
    private final Terminal terminal;
    private final PingCounts counts;
    private final BooleanSupplier admission;
    private @Nullable Buffers buffers;
    private PingPhase phase = PingPhase.AWAIT_SOURCE;
    private boolean clientIsOurs;

    private PingSession(
            PingLink link,
            PingSettings settings,
            Terminal terminal,
            PingCounts counts,
            BooleanSupplier admission) {
        this.admission = admission;
        this.link = link;
        this.settings = settings;
        this.terminal = terminal;
        this.counts = counts;
    }

    /**
     * Accepts the request, answers its pings, and frees all that it held. Never throws.
     *
     * @param admission asked at the peer's first message, if that is one of rping's
     */
    static PingCounts serve(
            Connection request,
            PingSettings settings,
            Terminal terminal,
            boolean survey,
            BooleanSupplier admission) {
        InetSocketAddress client = request.remoteAddress();
        var counts = new PingCounts(client, settings);
        try (var link = new PingLink(request, settings, terminal)) {
            counts.attach(link, survey);
            link.accept();
            new PingSession(link, settings, terminal, counts, admission).run();
        } catch (RuntimeException e) {
            counts.fail(Failure.of(e).during("accepting the client"));
        }
        return counts.finish();
    }

    private void run() {
        counts.startClock();
        try {
            while (!terminal.stopped() && awaitSource()) {
                answer(counts.pings());
            }
            counts.interrupted = phase != PingPhase.LEAVE;
            if (!counts.interrupted) {
                link.receive(); // The client disconnects once it knows that its goodbye arrived.
            }
        } catch (Failure | VerbsException e) {
            ended(Failure.of(e));
        }
        if (link.completions.peerLeft() && counts.admitted) {
            terminal.err.println("server DISCONNECT EVENT...");
        }
    }

    private void ended(Failure failure) {
        // A stock client has no goodbye: it just disconnects between two pings.
        boolean stockIsDone =
                link.completions.peerLeft()
                        && phase == PingPhase.AWAIT_SOURCE
                        && !clientIsOurs
                        && counts.pings() > 0;
        if (link.completions.abandoned()) {
            counts.interrupted = true;
        } else if (phase != PingPhase.LEAVE && !stockIsDone) {
            counts.fail(failure.during(phase.describe(counts.pings())));
        }
    }

    /** Returns false if the client said goodbye instead. */
    private boolean awaitSource() {
        phase = PingPhase.AWAIT_SOURCE;
        link.receive();
        if (!counts.admitted && (link.isNote() || PingSettings.isSize(link.advertisedLength()))) {
            if (!admission.getAsBoolean()) {
                throw Failure.of(
                        Kind.BUSY, "The server is busy.", "try again when a client has left.");
            }
            counts.admitted = true;
        }
        if (link.isNote() && !link.noteSays(Notes.GOODBYE) && !clientIsOurs) {
            clientIsOurs = true;
            counts.software |= link.noteSays(Notes.SOFTWARE);
            link.receive();
        }
        if (!link.noteSays(Notes.GOODBYE)) {
            return true;
        }
        counts.software |= link.noteSays(Notes.SOFTWARE);
        if (link.noteSays(Notes.DAMAGED) && !counts.isDamaged() && counts.pings() > 0) {
            counts.damage(
                    "the echo of ping " + (counts.pings() - 1) + " reached the client damaged");
        }
        if (counts.pings() == 0) {
            throw Failure.of(
                    Kind.PEER_LOST, "The client left without a ping.", "look at its output.");
        }
        phase = PingPhase.LEAVE;
        return false;
    }

    private void answer(long ping) {
        Buffers pool = poolFor(link.advertisedLength());
        phase = PingPhase.READ;
        link.transfer(Opcode.READ, pool, ping);
        boolean sound = check(pool, ping, settings.validation() == Level.FULL);
        if (terminal.verbose) {
            terminal.print("server ping data: " + pool.text(ping));
        }
        try {
            echo(pool, ping);
        } finally {
            // The client has stopped its clock, and is busy with its own check.
            if (sound && settings.validation() == Level.AUTO) {
                check(pool, ping, true);
            }
        }
    }

    private void echo(Buffers pool, long ping) {
        goAhead();
        phase = PingPhase.AWAIT_SINK;
        link.receive();
        if (link.advertisedLength() < pool.size || link.isNote()) {
            throw Failure.of(
                    Kind.PROTOCOL,
                    "The client offers %d bytes for an echo of %d."
                            .formatted(link.advertisedLength(), pool.size),
                    "run rping on both ends of this port.");
        }
        phase = PingPhase.WRITE;
        link.transfer(Opcode.WRITE, pool, ping);
        counts.countPing();
        goAhead();
    }

    /** Made at the first ping, so that the server pins no more than its client needs. */
    private Buffers poolFor(long length) {
        if (buffers != null && buffers.size == length) {
            return buffers;
        }
        if (length > settings.size()) {
            throw refuse(length);
        }
        if (buffers != null || length < PingSettings.MIN_SIZE) {
            throw Failure.of(
                    Kind.PROTOCOL,
                    "The client offers a ping of " + length + " bytes, as no rping would.",
                    "run rping on both ends of this port.");
        }
        counts.size = (int) length;
        buffers = new Buffers(link.device, (int) length, Set.of(Access.LOCAL_WRITE));
        return buffers;
    }

    private Failure refuse(long length) {
        try {
            link.sendNote(Notes.REFUSED, settings.size());
            link.awaitSent();
        } catch (Failure | VerbsException _) {
            // The refusal stands whether or not the client hears it.
        }
        return Failure.of(
                Kind.UNSUPPORTED,
                "Refused a ping of %d bytes: this server takes at most %d."
                        .formatted(length, settings.size()),
                "lower the client's -S, or raise it here.");
    }

    private boolean check(Buffers pool, long ping, boolean everyByte) {
        boolean sound = pool.holds(ping, everyByte);
        if (!sound) {
            counts.damage(pool.describeDamage(ping));
        }
        return sound;
    }

    private void goAhead() {
        link.sendNote(counts.isDamaged() ? Notes.DAMAGED : 0, 0);
        terminal.debug("server posted go ahead");
    }
}
