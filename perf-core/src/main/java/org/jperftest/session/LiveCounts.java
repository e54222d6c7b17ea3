package org.jperftest.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jperftest.channel.Longs;
import org.jperftest.engine.RunLimit;
import org.jperftest.engine.SizeRun;
import org.jperftest.result.Tally;

/**
 * What one end has checked in the run under way. It goes out with every heartbeat, so that damage
 * is known to both ends even if the run never gets to its report.
 *
 * @param run how many reports the ends have traded before this run
 * @param completedSends see {@link SizeRun#completedSends}
 */
record LiveCounts(long run, Tally checked, long completedSends) {
    private static final int NUMBERS = 9;
    private static final int BYTES = NUMBERS * Long.BYTES;

    byte[] encode() {
        byte[] firstBad = requireNonNullElse(checked.firstBad(), "").getBytes(UTF_8);
        return ByteBuffer.allocate(BYTES + firstBad.length)
                .put(
                        Longs.encode(
                                run,
                                completedSends,
                                checked.checked(),
                                checked.lost(),
                                checked.duplicated(),
                                checked.reordered(),
                                checked.corrupt(),
                                checked.bytes(),
                                checked.bytesCompared()))
                .put(firstBad)
                .array();
    }

    /**
     * The peer's counts of this run, which are all 0 if the message is of another run or makes no
     * sense.
     */
    static LiveCounts decode(byte[] message, long run) {
        long[] numbers = new long[NUMBERS];
        ByteBuffer.wrap(Arrays.copyOf(message, BYTES)).asLongBuffer().get(numbers);
        if (message.length < BYTES
                || numbers[0] != run
                || Arrays.stream(numbers)
                        .anyMatch(number -> number < 0 || number > RunLimit.ENDLESS)) {
            return new LiveCounts(run, Tally.EMPTY, 0);
        }
        String firstBad =
                message.length == BYTES
                        ? null
                        : new String(message, BYTES, message.length - BYTES, UTF_8);
        return new LiveCounts(
                run,
                new Tally(
                        numbers[2],
                        numbers[3],
                        numbers[4],
                        numbers[5],
                        numbers[6],
                        numbers[7],
                        numbers[8],
                        firstBad),
                numbers[1]);
    }
}
