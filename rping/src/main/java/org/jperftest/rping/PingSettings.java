package org.jperftest.rping;

import java.time.Duration;
import org.jperftest.connect.Failure;

/**
 * How one end pings or answers.
 *
 * @param size the bytes of a ping; for a server, the most that it accepts
 * @param everyByte whether to check all of a ping, not just its counter and its last bytes
 * @param unmanaged whether to make the queue pair with plain verbs, as stock's {@code -q} does
 * @param timeout the longest wait for the peer
 */
public record PingSettings(int size, boolean everyByte, boolean unmanaged, Duration timeout) {
    /** Stock's range. The smallest ping holds a counter of ten digits. */
    public static final int MIN_SIZE = 23;

    public static final int MAX_SIZE = 65535;

    public PingSettings {
        requireSize(size);
        if (!timeout.isPositive()) {
            throw Failure.usage("The timeout must be above 0.", "give --timeout in seconds.");
        }
    }

    /** With a timeout of ten seconds. */
    public static PingSettings of(int size, boolean everyByte) {
        return new PingSettings(size, everyByte, false, Duration.ofSeconds(10));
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

    String level() {
        return everyByte ? "full" : "sequence";
    }
}
