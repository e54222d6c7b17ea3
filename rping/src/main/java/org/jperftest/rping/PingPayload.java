package org.jperftest.rping;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Writes and checks stock's payload without allocating: {@code rdma-ping-N: }, then the characters
 * from A to z, starting one later with each ping, and last a NUL.
 */
final class PingPayload {
    private static final byte[] PREFIX = "rdma-ping-".getBytes(US_ASCII);
    private static final int ALPHABET = 'z' - 'A' + 1;
    private static final MemorySegment FILLER = filler();
    private static final int LONGEST_LABEL = 32;

    /** Filler bytes before the NUL that even the short check reads, to see a torn ping. */
    private static final int TAIL = 8;

    private final byte[] label = Arrays.copyOf(PREFIX, LONGEST_LABEL);
    private final MemorySegment labelBytes = MemorySegment.ofArray(label);

    private static MemorySegment filler() {
        var bytes = new byte[PingSettings.MAX_SIZE + ALPHABET];
        for (int i = 0; i < ALPHABET; i++) {
            bytes[i] = (byte) ('A' + i);
        }
        for (int done = ALPHABET; done < bytes.length; done *= 2) {
            System.arraycopy(bytes, 0, bytes, done, Math.min(done, bytes.length - done));
        }
        return MemorySegment.ofArray(bytes);
    }

    void write(MemorySegment memory, long offset, int size, long ping) {
        int labelled = label(ping, size);
        MemorySegment.copy(labelBytes, 0, memory, offset, labelled);
        MemorySegment.copy(FILLER, ping % ALPHABET, memory, offset + labelled, size - 1 - labelled);
        memory.set(JAVA_BYTE, offset + size - 1, (byte) 0);
    }

    boolean matches(MemorySegment memory, long offset, int size, long ping, boolean everyByte) {
        int labelled = label(ping, size);
        int filled = size - 1 - labelled;
        int skipped = everyByte ? 0 : Math.max(0, filled - TAIL);
        long fillerAt = offset + labelled + skipped;
        return equal(labelBytes, 0, memory, offset, labelled)
                && equal(FILLER, ping % ALPHABET + skipped, memory, fillerAt, filled - skipped)
                && memory.get(JAVA_BYTE, offset + size - 1) == 0;
    }

    private static boolean equal(MemorySegment a, long atA, MemorySegment b, long atB, int bytes) {
        return MemorySegment.mismatch(a, atA, atA + bytes, b, atB, atB + bytes) < 0;
    }

    /** Lays out the label and returns how much of it fits. Stock's counter wraps as an int. */
    private int label(long ping, int size) {
        long number = (int) ping;
        int end = PREFIX.length;
        if (number < 0) {
            label[end++] = '-';
            number = -number;
        }
        int first = end++;
        for (long rest = number / 10; rest > 0; rest /= 10) {
            end++;
        }
        for (int digit = end - 1; digit >= first; digit--, number /= 10) {
            label[digit] = (byte) ('0' + number % 10);
        }
        label[end++] = ':';
        label[end++] = ' ';
        return Math.min(end, size - 1);
    }

    /** Up to the first NUL. A peer chose these bytes, so control characters become {@code ?}. */
    static String text(MemorySegment memory, long offset, int size) {
        byte[] bytes = memory.asSlice(offset, size).toArray(JAVA_BYTE);
        int length = 0;
        for (; length < size && bytes[length] != 0; length++) {
            if (bytes[length] < ' ' || bytes[length] > '~') {
                bytes[length] = '?';
            }
        }
        return new String(bytes, 0, length, US_ASCII);
    }
}
