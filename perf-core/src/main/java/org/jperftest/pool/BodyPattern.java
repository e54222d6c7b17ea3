package org.jperftest.pool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The bytes that fill a message between its stamps: one pattern, again and again. */
public final class BodyPattern {
    /** Small enough to stay in the first-level cache, and long enough to repay a call of memcmp. */
    static final int NOISE_BYTES = 8192;

    /** The default. */
    public static final BodyPattern NOISE = new BodyPattern(noise());

    private final MemorySegment period;
    private final int length;

    private BodyPattern(MemorySegment pattern) {
        long once = pattern.byteSize();
        length = (int) (Math.ceilDiv(NOISE_BYTES, once) * once);
        period = Arena.ofAuto().allocate(length, Slots.CACHE_LINE);
        for (long at = 0; at < length; at += once) {
            MemorySegment.copy(pattern, 0, period, at, once);
        }
    }

    /** A pattern of the user's, or the noise if there are no bytes. */
    public static BodyPattern of(byte[] pattern) {
        return pattern.length == 0 ? NOISE : new BodyPattern(MemorySegment.ofArray(pattern));
    }

    /** Fills each buffer. */
    public void fill(Slots slots) {
        for (int slot = 0; slot < slots.count() && slot == (slot & slots.indexMask()); slot++) {
            for (long at = 0; at < slots.bytes(); at += length) {
                MemorySegment.copy(
                        period,
                        0,
                        slots.memory().view(),
                        slots.offset(slot) + at,
                        Math.min(length, slots.bytes() - at));
            }
        }
    }

    /** Whether the message at this address has the pattern from one offset to before another. */
    boolean matches(long address, int from, int to) {
        int inPeriod = from % length;
        for (int at = from; at < to; inPeriod = 0) {
            int bytes = Math.min(length - inPeriod, to - at);
            if (!Memcmp.equal(address + at, period.address() + inPeriod, bytes)) {
                return false;
            }
            at += bytes;
        }
        return true;
    }

    /** Where the first {@link #NOISE_BYTES} or more lie, for as long as this is reachable. */
    long address() {
        return period.address();
    }

    byte byteAt(int offset) {
        return period.get(JAVA_BYTE, offset % length);
    }

    /** A copy of one period that the caller may change. */
    MemorySegment copy() {
        return Arena.ofAuto().allocate(length, Slots.CACHE_LINE).copyFrom(period);
    }

    /** Spelled out, because both ends must agree on it whatever their JDK. */
    private static MemorySegment noise() {
        long[] words = new long[NOISE_BYTES / Long.BYTES];
        long state = 0x9e3779b97f4a7c15L;
        for (int i = 0; i < words.length; i++) {
            state = state * 0xd1342543de82ef95L + 1;
            words[i] = state ^ state >>> 29;
        }
        return MemorySegment.ofArray(words);
    }
}
