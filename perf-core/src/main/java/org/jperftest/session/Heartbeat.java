package org.jperftest.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jperftest.channel.Longs;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Tally;

/**
 * What an end tells its peer every 0.4 s, so that both know of damage even if a run never gets to
 * its report.
 *
 * @param counts a snapshot of all its queue pairs together
 * @param completedSends see {@link SizeRun#completedSends}
 * @param moved see {@link SizeRun#moved}
 */
record Heartbeat(Tally counts, long completedSends, long moved) {
    private static final int NUMBERS = 10;
    private static final int BYTES = NUMBERS * Long.BYTES;

    byte[] encode() {
        byte[] firstBad = requireNonNullElse(counts.firstBad(), "").getBytes(UTF_8);
        return ByteBuffer.allocate(BYTES + firstBad.length)
                .put(
                        Longs.encode(
                                counts.checked(),
                                counts.lost(),
                                counts.duplicated(),
                                counts.reordered(),
                                counts.corrupt(),
                                counts.late(),
                                counts.bytes(),
                                counts.bytesCompared(),
                                completedSends,
                                moved))
                .put(firstBad)
                .array();
    }

    /** All is 0 in one from before the runs, and in one that makes no sense. */
    static Heartbeat decode(byte[] message) {
        long[] n = new long[NUMBERS];
        ByteBuffer.wrap(Arrays.copyOf(message, BYTES)).asLongBuffer().get(n);
        if (message.length < BYTES || Arrays.stream(n).anyMatch(number -> number < 0)) {
            return new Heartbeat(Tally.EMPTY, 0, 0);
        }
        String firstBad =
                message.length == BYTES
                        ? null
                        : new String(message, BYTES, message.length - BYTES, UTF_8);
        return new Heartbeat(
                new Tally(n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], firstBad), n[8], n[9]);
    }
}
