package org.jperftest.engine;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.ThreadLocalRandom;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.PoolMemory;
import org.jperftest.spec.QueueOptions;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairAddress;
import org.jperftest.verbs.SendRequests;
import org.jspecify.annotations.Nullable;

/** One queue pair with its pools, and the counters that last from one message size to the next. */
public final class QueuePairContext {

    private static final int INDEX_BITS =
            Integer.numberOfTrailingZeros(2 * QueueOptions.MOST_QUEUE_PAIRS);

    /** Its place among all queue pairs of this end. */
    final int number;

    /** Its place in its worker. */
    final int index;

    final QueuePair queuePair;
    final Area local;
    final Area exposed;
    final SendRequests requests;

    /** Only where flow control cannot use RNR retries or immediate data. */
    final @Nullable CreditMemory creditMemory;

    /** An unsignalled send, for {@link AnnouncingPoster}. */
    final SendRequests announcement;

    private final boolean offersCounter;
    final long outboundSalt;
    final long inboundSalt;
    private final SendRequests control;
    private final int psn = ThreadLocalRandom.current().nextInt(1 << 24);

    /** What has arrived on it, at any size. */
    final MessageCounters counters = new MessageCounters(Endpoint.FIRST_SEQUENCE);

    QueuePairAddress peer = QueuePairAddress.EMPTY;
    @Nullable Destination destination;

    /** The sequence number of the next message out, as of the last run's end. */
    long sent = Endpoint.FIRST_SEQUENCE;

    /** The writes before this one have been checked by the peer. */
    long credited = Endpoint.FIRST_SEQUENCE;

    int controlsInFlight;

    /** Where its credits travel: see {@link Geometry#separatesCredits}. */
    QueuePairContext creditQp = this;

    /** A pool's place in its memory, of which an end that needs no such pool has none. */
    record Area(@Nullable PoolMemory memory, long offset) {}

    QueuePairContext(
            int number,
            int index,
            QueuePair queuePair,
            Area local,
            Area exposed,
            @Nullable CreditMemory creditMemory,
            Geometry geometry,
            long salt) {
        this.number = number;
        this.index = index;
        this.queuePair = queuePair;
        this.local = local;
        this.exposed = exposed;
        requests =
                queuePair.newSendRequests(local.memory() == null ? 1 : geometry.mostLocalSlots());
        this.creditMemory = creditMemory;
        offersCounter = geometry.creditsSends();
        announcement = queuePair.newSendRequests(1);
        announcement.id(0, ~index);
        control = queuePair.newSendRequests(1);
        control.id(0, ~index);
        control.flags(0, true, false);
        boolean client = geometry.plan().client();
        outboundSalt = salt * (4L * number + (client ? 1 : 3));
        inboundSalt = salt * (4L * number + (client ? 3 : 1));
    }

    public QueuePair queuePair() {
        return queuePair;
    }

    /** What the peer must know of this queue pair. */
    public QueuePairAddress address(int lid, int reads, Gid gid) {
        if (offersCounter) {
            CreditMemory memory = requireNonNull(creditMemory);
            return new QueuePairAddress(
                    lid,
                    reads,
                    queuePair.number(),
                    psn,
                    memory.counterKey(),
                    memory.counterAddress(),
                    gid);
        }
        MemoryRegion region = exposed.memory() == null ? null : exposed.memory().region();
        return new QueuePairAddress(
                lid,
                reads,
                queuePair.number(),
                psn,
                region == null ? 0 : region.remoteKey(),
                region == null ? 0 : region.remoteAddress() + exposed.offset(),
                gid);
    }

    /** The number of its first packet. */
    public int psn() {
        return psn;
    }

    /** Sets the rkey and the address of the peer's memory. */
    public void setRemoteBuffer(QueuePairAddress peer) {
        this.peer = peer;
    }

    /** Sets where datagrams go. */
    public void setDestination(Destination destination) {
        this.destination = destination;
        control.destination(0, destination);
    }

    /** The id of a request whose completion says that all before {@code sequence} are done. */
    long requestId(long sequence) {
        return (sequence << INDEX_BITS) | index;
    }

    static long sequenceOf(long id) {
        return id >>> INDEX_BITS;
    }

    static boolean isControl(long id) {
        return id < 0;
    }

    static int indexOf(long id) {
        return (int) (isControl(id) ? ~id : id) & ((1 << INDEX_BITS) - 1);
    }

    /**
     * Posts a work request with immediate data and no SGE, unless too many are in flight. {@link
     * #isControl} recognises its completion.
     */
    boolean postControl(Opcode opcode, int immediate) {
        if (controlsInFlight == Geometry.CONTROL_REQUESTS) {
            return false;
        }
        if (creditMemory != null) {
            control.pieceCount(0, 0);
        }
        control.opcode(0, opcode);
        control.immediate(0, immediate);
        if (opcode == Opcode.WRITE_WITH_IMMEDIATE) {
            control.remote(0, peer.address(), peer.remoteKey());
        }
        control.post(0, 1);
        controlsInFlight++;
        return true;
    }

    /**
     * Tells a writer how many messages have been checked, unless too many such work requests are in
     * flight.
     */
    boolean sendCredit(int checked) {
        return creditMemory == null
                ? postControl(Opcode.SEND_WITH_IMMEDIATE, checked)
                : postCredit(Opcode.SEND, checked, Long.BYTES);
    }

    /** The same for a sender on iWARP: see {@link SendCredits}. */
    boolean writeCredit(int taken) {
        return postCredit(Opcode.WRITE, taken, Integer.BYTES);
    }

    private boolean postCredit(Opcode opcode, int count, int bytes) {
        if (controlsInFlight == Geometry.CONTROL_REQUESTS) {
            return false;
        }
        control.opcode(0, opcode);
        control.remote(0, peer.address(), peer.remoteKey());
        requireNonNull(creditMemory).putCredit(control, Integer.toUnsignedLong(count), bytes);
        control.post(0, 1);
        controlsInFlight++;
        return true;
    }
}
