package org.jperftest.rping;

import java.time.Duration;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;

/**
 * How one end pings or answers.
 *
 * @param size the bytes of a ping; for a server, the most that it accepts
 * @param validation {@code AUTO} checks every byte outside the round trip. With {@code FULL} the
 *     server checks them before it answers, and {@code SEQUENCE} checks only the counter and the
 *     last bytes
 * @param unmanaged whether to make the queue pair with plain verbs, as stock's {@code -q} does
 * @param timeout the longest wait for the peer
 */
public record PingSettings(int size, Level validation, boolean unmanaged, Duration timeout) {
    /** Stock's range. The smallest ping holds a counter of ten digits. */
    public static final int MIN_SIZE = 23;

    public static final int MAX_SIZE = 65535;

    public PingSettings {
        requireSize(size);
        if (validation == Level.OFF) {
            throw Failure.usage("rping always checks its pings.", "choose auto, sequence or full.");
        }
        if (!timeout.isPositive()) {
            throw Failure.usage("The timeout must be above 0.", "give --timeout in seconds.");
        }
    }

    /** With a timeout of ten seconds. */
    public static PingSettings of(int size, Level validation) {
        return new PingSettings(size, validation, false, Duration.ofSeconds(10));
    }

    /** The same with {@code FULL}, or else {@code SEQUENCE}. */
    public static PingSettings of(int size, boolean everyByte) {
        return of(size, everyByte ? Level.FULL : Level.SEQUENCE);
    }

    static boolean isSize(long size) {
        return size >= MIN_SIZE && size <= MAX_SIZE;
    }

    static int requireSize(long size) {
        if (!isSize(size)) {
            throw Failure.usage(
                    "Invalid size %d (valid range is %d to %d)."
                            .formatted(size, MIN_SIZE, MAX_SIZE),
                    "give -S a size in that range.");
        }
        return (int) size;
    }

    boolean everyByte() {
        return validation != Level.SEQUENCE;
    }
}
