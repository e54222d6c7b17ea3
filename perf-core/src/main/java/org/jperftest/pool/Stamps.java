package org.jperftest.pool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jperftest.result.Level;

/**
 * Writes and checks the sequence counter in the messages of one pool.
 *
 * <p>A message starts and ends with eight bytes that are a scrambled form of its number and of the
 * connection's salt, so that neither an old message nor a damaged one looks like a neighbour. Under
 * {@link Level#FULL} each 256-byte block starts with such a word too. A {@link BodyPattern} fills
 * the rest. A message under eight bytes holds the counter's low bits above a set bit. Zero is never
 * a stamp, so a checked buffer is wiped with it.
 */
public final class Stamps {
    /** What {@link #claimed} returns for bytes that are no stamp. */
    static final long UNREADABLE = Long.MIN_VALUE;

    private static final int WORD = Long.BYTES;
    private static final int BLOCK = 256;
    private static final int NOISE_BYTES = BodyPattern.NOISE_BYTES;
    private static final long SCRAMBLE = 0x9e3779b97f4a7c15L;
    private static final long UNSCRAMBLE = 0xf1de83e19937733dL;
    private static final long PER_BYTE = 0xd1342543de82ef95L;
    private static final long FARTHEST = 1L << 40;

    /** Constant bounds let the JIT drop its checks; {@link Slots} has made them once for all. */
    @SuppressWarnings("restricted")
    private static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private final Slots slots;
    private final long base;
    private final long stride;
    private final int count;
    private final int bytes;
    private final int tail;
    private final long tailMask;
    private final long salt;
    private final boolean full;
    private final boolean comparesPattern;
    private final BodyPattern pattern;

    /** Under {@link Level#FULL}, what one piece of a message should be. */
    private final MemorySegment expected;

    /**
     * The slots' region must stay open for as long as this is used.
     *
     * @param level what {@link #matches} compares. With {@link Level#AUTO} it is the whole body
     * @param pattern under {@link Level#FULL}, the noise
     */
    public Stamps(Slots slots, Level level, BodyPattern pattern, long salt) {
        if (slots.indexMask() != -1) {
            throw new IllegalArgumentException("stamped slots cannot share buffers");
        }
        this.slots = slots;
        base = slots.memory().view().address() + slots.start();
        stride = slots.stride();
        count = slots.count();
        bytes = slots.bytes();
        tail = bytes - WORD;
        // Under 16 bytes the head covers part of the tail.
        tailMask = tail <= 0 ? 0 : -1L << (Byte.SIZE * Math.max(WORD - tail, 0));
        // Far from zero, so that no sequence number scrambles to it.
        this.salt = salt >>> 2 | 1L << 62;
        full = level == Level.FULL && tail > WORD;
        comparesPattern = level == Level.AUTO && tail > WORD;
        this.pattern = pattern;
        expected = full ? pattern.copy() : MemorySegment.NULL;
    }

    /** Tells the counters how long these messages are, and how much {@link #matches} compares. */
    void setSizeOf(MessageCounters counters) {
        counters.setSize(bytes, full || comparesPattern ? bytes : bytes - bodyBytes());
    }

    /** What {@link #write} and {@link #wipeAll} change in a slot. */
    public Slots.Part stampedPart() {
        return full ? Slots.Part.WHOLE : Slots.Part.ENDS;
    }

    /** See {@link PoolMemory#fetchAgain}. */
    boolean fetchAgain(int slot) {
        return slots.fetchAgain(slot);
    }

    /** The bytes between the first and the last counter. */
    private int bodyBytes() {
        return Math.max(tail - WORD, 0);
    }

    public void write(int slot, long sequence) {
        long address = address(slot);
        if (tail < 0) {
            putShort(address, shortStamp(sequence));
            return;
        }
        long word = word(sequence);
        if (full) {
            for (long at = BLOCK; at < tail; at += BLOCK) {
                put(address + at, word + at * PER_BYTE);
            }
        }
        put(address + tail, word + tail * PER_BYTE);
        put(address, word);
    }

    /** Whether the slot holds this message, as far as the level looks. */
    public boolean matches(int slot, long sequence) {
        return endsMatch(slot, sequence)
                && (!full || blocksMatch(address(slot), word(sequence)))
                && (!comparesPattern || bodyMatches(slot));
    }

    private boolean bodyMatches(int slot) {
        return (bytes <= PendingBodies.LONGEST_IMMEDIATE && bodyBytes() >= WORD)
                ? wordsMatch(address(slot))
                : patternMatches(slot, 0, bodyBytes());
    }

    /** A call of memcmp costs more than a few words. The last one may overlap the one before. */
    private boolean wordsMatch(long address) {
        long start = pattern.address();
        long differences = get(address + tail - WORD) ^ get(start + tail - WORD);
        for (int at = WORD; at < tail - WORD; at += WORD) {
            differences |= get(address + at) ^ get(start + at);
        }
        return differences == 0;
    }

    /** Whether a part of the body, from one offset in it to before another, is the pattern. */
    boolean patternMatches(int slot, int from, int to) {
        return pattern.matches(address(slot), WORD + from, WORD + to);
    }

    /** Whether the slot's first and last bytes are this message's. */
    public boolean endsMatch(int slot, long sequence) {
        long address = address(slot);
        if (tail < 0) {
            return getShort(address) == shortStamp(sequence);
        }
        long word = word(sequence);
        return ((get(address) ^ word)
                        | ((get(address + tail) ^ (word + tail * PER_BYTE)) & tailMask))
                == 0;
    }

    /**
     * Makes sure that the slot's present message cannot be seen again. A cache line that was only
     * read would also stay shared, which made simnic's next write to it a tenth slower.
     */
    public void wipe(int slot) {
        if (tail < 0) {
            putShort(address(slot), 0);
        } else {
            put(address(slot), 0);
        }
    }

    /** Wipes every stamp, for a slot whose next message may equal its last. */
    public void wipeAll(int slot) {
        long address = address(slot);
        if (full) {
            for (long at = BLOCK; at < tail; at += BLOCK) {
                put(address + at, 0);
            }
        }
        if (tail > 0) {
            put(address + tail, 0);
        }
        wipe(slot);
    }

    /** Wipes the head of each slot, where messages of another size may have left anything. */
    public void wipeEach() {
        for (int slot = 0; slot < count; slot++) {
            wipe(slot);
        }
    }

    /** Sets every byte of the slot to zero. */
    public void zero(int slot) {
        MEMORY.asSlice(address(slot), bytes).fill((byte) 0);
    }

    /** Whether some of the message's equal SGEs are still zeros, and all others are as sent. */
    boolean lacksWholeSges(int slot, long sequence, int sges) {
        boolean lacks = false;
        for (int sge = 0; sge < sges; sge++) {
            int from = (int) ((long) bytes * sge / sges);
            int to = (int) ((long) bytes * (sge + 1) / sges);
            lacks |= isZero(slot, from, to) && !isAsSent(slot, sequence, from, to);
        }
        for (int sge = 0; lacks && sge < sges; sge++) {
            int from = (int) ((long) bytes * sge / sges);
            int to = (int) ((long) bytes * (sge + 1) / sges);
            lacks = isZero(slot, from, to) || isAsSent(slot, sequence, from, to);
        }
        return lacks;
    }

    private boolean isZero(int slot, int from, int to) {
        int at = from;
        while (at < to && MEMORY.get(JAVA_BYTE, address(slot) + at) == 0) {
            at++;
        }
        return at == to;
    }

    private boolean isAsSent(int slot, long sequence, int from, int to) {
        int at = from;
        while (at < to && MEMORY.get(JAVA_BYTE, address(slot) + at) == byteAt(at, sequence)) {
            at++;
        }
        return at == to;
    }

    /** The byte that the pattern and {@link #write} leave at an offset of the message. */
    private byte byteAt(int at, long sequence) {
        if (tail < 0) {
            return (byte) (shortStamp(sequence) >>> (Byte.SIZE * at));
        }
        int wordAt = at >= WORD && at >= tail ? tail : at - at % WORD;
        boolean stamped = wordAt == 0 || wordAt == tail || (full && wordAt % BLOCK == 0);
        return stamped
                ? (byte) ((word(sequence) + wordAt * PER_BYTE) >>> (Byte.SIZE * (at - wordAt)))
                : pattern.byteAt(at);
    }

    /** Whether nothing has been written to the slot's head since it was wiped. */
    boolean isWiped(int slot) {
        return (tail < 0 ? getShort(address(slot)) : get(address(slot))) == 0;
    }

    /** Whether the counter is so short that a burst of loss can wrap it. */
    boolean wrapsEasily() {
        return bytes < Integer.BYTES;
    }

    /** The number that the slot's head claims: the nearest to {@code near}, or the next from it. */
    long claimed(int slot, long near, boolean onlyForward) {
        if (tail >= 0) {
            long ahead = get(address(slot)) * UNSCRAMBLE - salt - near;
            return ahead > -FARTHEST && ahead < FARTHEST ? near + ahead : UNREADABLE;
        }
        long stamp = getShort(address(slot));
        int unusedBits = Long.SIZE - (Byte.SIZE * bytes - 1);
        long ahead = ((stamp >>> 1) - salt - near) << unusedBits;
        return (stamp & 1) == 0
                ? UNREADABLE
                : near + (onlyForward ? ahead >>> unusedBits : ahead >> unusedBits);
    }

    /**
     * Stamps a copy of the noise as the sender did, and compares the message with it piece by
     * piece.
     */
    private boolean blocksMatch(long address, long word) {
        long template = expected.address();
        for (long from = 0; from < tail; from += NOISE_BYTES) {
            int length = (int) Math.min(NOISE_BYTES, tail - from);
            for (int at = 0; at < length; at += BLOCK) {
                put(template + at, word + (from + at) * PER_BYTE);
            }
            if (!Memcmp.equal(address + from, template, length)) {
                return false;
            }
        }
        return true;
    }

    private long address(int slot) {
        return base + Objects.checkIndex(slot, count) * stride;
    }

    private long word(long sequence) {
        return (sequence + salt) * SCRAMBLE;
    }

    private long shortStamp(long sequence) {
        return (((sequence + salt) << 1) | 1) & ~(-1L << (Byte.SIZE * bytes));
    }

    private long getShort(long address) {
        long value = 0;
        for (int i = 0; i < bytes; i++) {
            value |= (MEMORY.get(JAVA_BYTE, address + i) & 0xffL) << (Byte.SIZE * i);
        }
        return value;
    }

    private void putShort(long address, long value) {
        for (int i = 0; i < bytes; i++) {
            MEMORY.set(JAVA_BYTE, address + i, (byte) (value >>> (Byte.SIZE * i)));
        }
    }

    private static long get(long address) {
        return MEMORY.get(JAVA_LONG_UNALIGNED, address);
    }

    private static void put(long address, long value) {
        MEMORY.set(JAVA_LONG_UNALIGNED, address, value);
    }
}
