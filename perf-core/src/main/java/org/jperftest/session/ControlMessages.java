package org.jperftest.session;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.TreeMap;
import org.jperftest.channel.Channel;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jspecify.annotations.Nullable;

/** The JSON messages between two jperftest ends. */
final class ControlMessages {
    /** jackson-jr, because databind's start-up would add a third of a second to every run. */
    private static final JSON CODEC = JSON.std;

    private ControlMessages() {}

    /**
     * A client's first message.
     *
     * @param settings the flags that it was given and that concern the server, as text
     * @param salt makes this connection's stamps unlike any other's
     * @param sharedMemory whether it was told to use shm0
     */
    record Hello(String tool, Map<String, String> settings, long salt, boolean sharedMemory) {
        Hello {
            requireNonNull(tool);
            settings = Map.copyOf(settings);
        }
    }

    /** Each end's account of itself, once it has a device. */
    record Introduction(Host host, boolean usesGid, boolean warmsUp) {
        Introduction {
            requireNonNull(host.adapter().name());
        }
    }

    /**
     * Each end's last message: what only it knows, and the verdict depends on.
     *
     * @param missedLimit which of this end's limits were missed
     */
    record Closing(boolean interrupted, @Nullable String missedLimit, Map<String, Long> counters) {
        Closing {
            counters = new TreeMap<>(counters);
        }
    }

    /** The change in a port's counters over a row; null if it has none. */
    record Counters(@Nullable Map<String, Long> changes) {
        Counters {
            changes = changes == null ? null : new TreeMap<>(Map.copyOf(changes));
        }
    }

    /** An end's slowest interval, for a peer that sees no message move; null if it took none. */
    record Slowest(LimitJudge.@Nullable WorstInterval interval) {}

    static <T> T exchange(Channel channel, T mine, Class<T> type) {
        return decode(channel.exchange(encode(mine)), type);
    }

    static byte[] encode(Object message) {
        try {
            return CODEC.asBytes(message);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <T> T decode(byte[] message, Class<T> type) {
        try {
            T decoded = CODEC.beanFrom(type, message);
            if (decoded != null) {
                return decoded;
            }
        } catch (IOException | IllegalArgumentException e) {
            // Refused below, like a null.
        }
        throw Failure.garbled("something other than its next message");
    }
}
