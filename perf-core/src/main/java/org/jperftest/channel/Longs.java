package org.jperftest.channel;

import java.nio.ByteBuffer;
import org.jperftest.result.Failure;

/** Lists of numbers on the side channel, big-endian. */
public final class Longs {
    private Longs() {}

    public static byte[] encode(long... values) {
        var message = ByteBuffer.allocate(values.length * Long.BYTES);
        message.asLongBuffer().put(values);
        return message.array();
    }

    /** Refuses anything but {@code count} numbers from {@code min} to {@code max}. */
    public static long[] decode(byte[] message, int count, long min, long max) {
        if (message.length != count * Long.BYTES) {
            throw Failure.garbled(message.length + " bytes in place of " + count + " numbers");
        }
        long[] values = new long[count];
        ByteBuffer.wrap(message).asLongBuffer().get(values);
        for (long value : values) {
            if (value < min || value > max) {
                throw Failure.garbled(
                        "the number " + value + " where the range is " + min + " to " + max);
            }
        }
        return values;
    }
}
