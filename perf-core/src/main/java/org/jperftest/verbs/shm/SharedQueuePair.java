package org.jperftest.verbs.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Transport;

/**
 * The shared part of a queue pair: its state, and the ring of its receives.
 *
 * <p>Receives are numbered from 0. The owner <i>offers</i> one in its slot; a sender <i>claims</i>
 * it, fills its buffer and <i>finishes</i> it; the owner reads the outcome and reuses the slot. One
 * word per slot holds the number, the stage and the claimant's pid, so any number of senders can
 * compete without a lock that a killed one would keep.
 */
@SuppressWarnings("EnumOrdinal") // Nothing outlives the processes that share it.
final class SharedQueuePair {
    static final long NONE = -1;
    static final int HAS_IMMEDIATE = 1;
    static final int ANNOUNCES_WRITE = 2;
    static final int HAS_GRH = 4;

    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final VarHandle LONG = JAVA_LONG.varHandle();

    private static final long STATE = 0;
    private static final long TRANSPORT = 4;
    private static final long QUEUE_KEY = 8;
    private static final long SLOT_COUNT = 12;
    private static final long SLOT_BYTES = 16;
    private static final long PEER_QUEUE_PAIR = 20;
    private static final long PEER_PROCESS = 24;
    private static final long NEXT_TO_CLAIM = 2 * Mapping.CACHE_LINE;
    private static final long FIRST_SLOT = 4 * Mapping.CACHE_LINE;

    private static final int NEW = 0;
    private static final int READY = 1;
    private static final int BROKEN = 2;

    // Within a slot.
    private static final long TURN = 0;
    private static final long STATUS = 8;
    private static final long BYTE_COUNT = 12;
    private static final long FLAGS = 16;
    private static final long IMMEDIATE = 20;
    private static final long SOURCE = 24;
    private static final long PIECE_COUNT = 28;
    private static final long FIRST_PIECE = 32;

    // Within a piece.
    private static final long OFFSET = 0;
    private static final long LENGTH = 8;
    private static final long KEY = 12;
    private static final long PIECE_BYTES = 16;

    private static final int OFFERED = 1;
    private static final int CLAIMED = 2;
    private static final int FINISHED = 3;

    final Mapping file;
    private final MemorySegment memory;
    private final int transport;
    private final int queueKey;
    private final long slotMask;
    private final long slotBytes;

    SharedQueuePair(Mapping file) {
        this.file = file;
        memory = file.contents;
        transport = memory.get(JAVA_INT, TRANSPORT);
        queueKey = memory.get(JAVA_INT, QUEUE_KEY);
        slotMask = memory.get(JAVA_INT, SLOT_COUNT) - 1L;
        slotBytes = memory.get(JAVA_INT, SLOT_BYTES);
    }

    static long bytes(QueuePairSpec spec) {
        return FIRST_SLOT + (long) ringSize(spec.receiveDepth()) * slotBytes(spec);
    }

    /** The power of two that holds a queue of this depth. */
    static int ringSize(int depth) {
        return depth <= 1 ? 1 : Integer.highestOneBit(depth - 1) << 1;
    }

    private static int slotBytes(QueuePairSpec spec) {
        long bytes = FIRST_PIECE + spec.pieces() * PIECE_BYTES;
        return (int) Math.ceilDiv(bytes, Mapping.CACHE_LINE) * Mapping.CACHE_LINE;
    }

    static SharedQueuePair format(Mapping file, QueuePairSpec spec) {
        file.contents.set(JAVA_INT, TRANSPORT, spec.transport().ordinal());
        file.contents.set(JAVA_INT, QUEUE_KEY, spec.queueKey());
        file.contents.set(JAVA_INT, SLOT_COUNT, ringSize(spec.receiveDepth()));
        file.contents.set(JAVA_INT, SLOT_BYTES, slotBytes(spec));
        return new SharedQueuePair(file);
    }

    void open(Gid peer, int peerQueuePair) {
        memory.set(JAVA_LONG, PEER_PROCESS, peer.high());
        memory.set(JAVA_INT, PEER_QUEUE_PAIR, peerQueuePair);
        INT.setVolatile(memory, STATE, READY);
    }

    /** The owner and its peer may both do this. */
    void enterErrorState() {
        INT.setVolatile(memory, STATE, BROKEN);
    }

    boolean isNew() {
        return state() == NEW;
    }

    boolean isInErrorState() {
        return state() == BROKEN;
    }

    /** Whether it is connected to this queue pair of this process. */
    boolean acceptsFrom(Transport sender, int queuePair) {
        return isReadyFor(sender)
                && memory.get(JAVA_INT, PEER_QUEUE_PAIR) == queuePair
                && memory.get(JAVA_LONG, PEER_PROCESS) == Processes.SELF.high();
    }

    boolean acceptsDatagrams(int key) {
        return isReadyFor(Transport.UD) && key == queueKey;
    }

    private boolean isReadyFor(Transport sender) {
        return state() == READY && transport == sender.ordinal();
    }

    private int state() {
        return (int) INT.getAcquire(memory, STATE);
    }

    void setPiece(long receive, int piece, int key, long offset, int length) {
        long at = piece(receive, piece);
        memory.set(JAVA_LONG, at + OFFSET, offset);
        memory.set(JAVA_INT, at + LENGTH, length);
        memory.set(JAVA_INT, at + KEY, key);
    }

    void offer(long receive, int pieces) {
        memory.set(JAVA_INT, slot(receive) + PIECE_COUNT, pieces);
        LONG.setRelease(memory, slot(receive) + TURN, turn(receive, OFFERED));
    }

    /** Takes the oldest receive that is on offer, or returns {@link #NONE}. */
    long claim() {
        long receive = (long) LONG.getAcquire(memory, NEXT_TO_CLAIM);
        while (true) {
            long turn = turnOf(receive);
            long ahead = turn - turn(receive, OFFERED);
            if (ahead < 0) {
                return NONE;
            }
            long claim = turn(receive, CLAIMED) | Processes.SELF.low();
            if (ahead == 0 && LONG.compareAndSet(memory, slot(receive) + TURN, turn, claim)) {
                // Only a hint: if a slower sender sets it back, the next one skips forward.
                LONG.setRelease(memory, NEXT_TO_CLAIM, receive + 1);
                return receive;
            }
            receive++;
        }
    }

    void finish(long receive, int status, int byteCount, int flags, int immediate, int source) {
        long at = slot(receive);
        memory.set(JAVA_INT, at + STATUS, status);
        memory.set(JAVA_INT, at + BYTE_COUNT, byteCount);
        memory.set(JAVA_INT, at + FLAGS, flags);
        memory.set(JAVA_INT, at + IMMEDIATE, immediate);
        memory.set(JAVA_INT, at + SOURCE, source);
        LONG.setRelease(memory, at + TURN, turn(receive, FINISHED));
    }

    boolean isFinished(long receive) {
        return turnOf(receive) == turn(receive, FINISHED);
    }

    /** The pid of the process that is filling a receive, or {@link #NONE}. */
    long claimant(long receive) {
        long pid = turnOf(receive) - turn(receive, CLAIMED);
        return pid >>> Processes.PID_BITS == 0 ? pid : NONE;
    }

    void read(long receive, Completion into) {
        long at = slot(receive);
        into.status = memory.get(JAVA_INT, at + STATUS);
        into.byteCount = memory.get(JAVA_INT, at + BYTE_COUNT);
        into.flags = memory.get(JAVA_INT, at + FLAGS);
        into.immediate = memory.get(JAVA_INT, at + IMMEDIATE);
        into.source = memory.get(JAVA_INT, at + SOURCE);
    }

    int pieceCount(long receive) {
        return memory.get(JAVA_INT, slot(receive) + PIECE_COUNT);
    }

    int key(long receive, int piece) {
        return memory.get(JAVA_INT, piece(receive, piece) + KEY);
    }

    long offset(long receive, int piece) {
        return memory.get(JAVA_LONG, piece(receive, piece) + OFFSET);
    }

    int length(long receive, int piece) {
        return memory.get(JAVA_INT, piece(receive, piece) + LENGTH);
    }

    /** Turns only grow, and are compared by subtraction so that they may wrap. */
    private static long turn(long receive, int stage) {
        return (receive << 2 | stage) << Processes.PID_BITS;
    }

    private long turnOf(long receive) {
        return (long) LONG.getAcquire(memory, slot(receive) + TURN);
    }

    private long slot(long receive) {
        return FIRST_SLOT + (receive & slotMask) * slotBytes;
    }

    private long piece(long receive, int piece) {
        return slot(receive) + FIRST_PIECE + piece * PIECE_BYTES;
    }
}
