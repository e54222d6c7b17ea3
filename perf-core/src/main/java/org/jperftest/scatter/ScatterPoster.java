package org.jperftest.scatter;

import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/**
 * Posts lists of any length on one queue pair, within its {@link QueuePairSpec#pieces}. A send
 * stays one message, and its cheapest neighbouring pieces go through a bounce pool. A write or read
 * is split into requests, and may be larger than the queue, the pool and the port's message limit.
 *
 * <p>It must be the only user of the send queue. The caller polls, and calls {@link #completed} for
 * each successful send completion. With registered pieces nothing is allocated.
 */
public final class ScatterPoster implements Resource {
    /**
     * Below this size, copying an unregistered piece is taken to be cheaper than registering it.
     */
    private static final long DEFAULT_REGISTER_FROM = 256 * 1024;

    private static final Set<Access> WRITABLE = Set.of(Access.LOCAL_WRITE);

    private final ScatterList pieces = new ScatterList();
    private final int requestBytes;

    private final SendPlanner planner;
    private final TemporaryRegistrations registrations;
    private final BouncePool bounce;
    private final InFlight inFlight;
    private final RequestWriter writer;

    private int immediate;
    private long remoteAddress;
    private int remoteKey;

    /** With a bounce pool of this size, which may be 0. See {@link Needs}. */
    public ScatterPoster(Device device, QueuePair queuePair, long bounceBytes) {
        this(device, queuePair, bounceBytes, DEFAULT_REGISTER_FROM);
    }

    /** The same, but pieces from {@code registerFrom} bytes up are registered, not bounced. */
    public ScatterPoster(Device device, QueuePair queuePair, long bounceBytes, long registerFrom) {
        QueuePairSpec spec = queuePair.spec();
        PortInfo port = device.port(spec.port());
        requestBytes =
                spec.transport() == Transport.UD
                        ? port.activeMtu()
                        : Math.clamp(port.maxMessageBytes(), 1, Integer.MAX_VALUE);

        planner = new SendPlanner(spec.pieces());
        registrations = new TemporaryRegistrations(device, registerFrom);
        bounce = new BouncePool(device, bounceBytes, WRITABLE);
        inFlight = new InFlight(bounce, spec.sendDepth());
        writer =
                new RequestWriter(
                        device.info(),
                        queuePair,
                        requestBytes,
                        pieces,
                        bounce,
                        inFlight,
                        registrations);
    }

    /** Sets where the following datagrams go. */
    public void destination(Destination destination) {
        writer.destination(destination);
    }

    /** Sets the immediate data of the following messages. A split write carries it last. */
    public void immediate(int value) {
        immediate = value;
    }

    /** Sets where the following writes and reads start. */
    public void remote(long address, int key) {
        remoteAddress = address;
        remoteKey = key;
    }

    /**
     * Takes a message. The list may be refilled at once; the memory that it names, only after this
     * or a later signalled message has completed.
     *
     * @return false, with nothing done, if there is no room until the next completion
     * @throws VerbsException if the message could never be posted
     */
    public boolean post(Opcode opcode, ScatterList list, long id, boolean signalled) {
        boolean send = Needs.isSend(opcode);
        if (writer.isBusy() || !inFlight.hasRoom()) {
            return false;
        }
        registrations.select(list, pieces);
        try {
            if (!send) {
                prepareSplit(opcode);
            } else if (!fitSend()) {
                registrations.abandon();
                return false;
            }
        } catch (RuntimeException e) {
            registrations.abandon();
            throw e;
        }
        writer.start(opcode, id, signalled, immediate, remoteAddress, remoteKey);
        return true;
    }

    /**
     * Takes note of one successful completion of the send queue: delivers bounced reads, releases
     * bounce space and registrations, and posts what was waiting for room.
     *
     * @return true if it ends a signalled message, whose id it carries; false if the poster asked
     *     for it to get its resources back, and the caller should ignore it
     */
    public boolean completed() {
        boolean wanted = inFlight.complete();
        writer.advance();
        return wanted;
    }

    /**
     * Whether {@link #completed} is still due. Until then, bounce space or a region may be held.
     */
    public boolean awaitsCompletion() {
        return inFlight.awaitsCompletion();
    }

    /** The bytes that went through the bounce pool so far. */
    public long bouncedBytes() {
        return writer.bouncedBytes();
    }

    /** The bytes that got a temporary registration so far. */
    public long registeredBytes() {
        return registrations.registeredBytes();
    }

    /** Frees the pool and any temporary registration. Requests that are outstanding may fail. */
    @Override
    public void close() {
        try (var owned = new CloseStack()) {
            owned.push(bounce);
            owned.push(inFlight);
            owned.push(registrations::abandon);
        }
    }

    private boolean fitSend() {
        if (pieces.bytes() > requestBytes) {
            throw new VerbsException(
                    "A send of %d bytes is past this queue pair's limit of %d."
                            .formatted(pieces.bytes(), requestBytes),
                    "send several messages, or use a write, which is split.");
        }
        if (!hasBounceRoom(planner.fit(pieces))) {
            return false;
        }
        // A refused registration leaves more to bounce.
        return registrations.register(pieces, Set.of()) || hasBounceRoom(planner.fit(pieces));
    }

    private boolean hasBounceRoom(long bytes) {
        if (bytes > bounce.capacity()) {
            throw new VerbsException(
                    "The message needs %d bytes of bounce memory, and the pool has %d."
                            .formatted(bytes, bounce.capacity()),
                    "make the bounce pool larger, or use fewer pieces, in registered memory.");
        }
        return bytes == 0 || bounce.hasRoom(bytes);
    }

    private void prepareSplit(Opcode opcode) {
        boolean read = opcode == Opcode.READ;
        for (int i = 0; read && i < pieces.size(); i++) {
            if (pieces.get(i).memory.isReadOnly()) {
                throw new IllegalArgumentException("A read cannot fill read-only memory");
            }
        }
        registrations.register(pieces, read ? WRITABLE : Set.of());
        for (int i = 0; bounce.capacity() == 0 && i < pieces.size(); i++) {
            if (!pieces.get(i).direct) {
                throw new VerbsException(
                        "The message has unregistered memory, and there is no bounce pool.",
                        "give the poster a bounce pool, or register the memory.");
            }
        }
    }
}
