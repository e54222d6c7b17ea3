package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * What a switch's uplinks carried in a bisection, for the ports of one rail.
 *
 * @param level 1 for a leaf
 */
public record UplinkLoad(
        @JsonProperty("switch") String name, int level, int rail, int ports, Total out, Total in) {
    /**
     * One direction, in Gb/s.
     *
     * @param offered what its ports reach where no uplink holds them back
     * @param like what the other switches of its level carry under such a load
     * @param rated what its links should carry, by the file
     */
    public record Total(
            double gigabitsPerSecond,
            double offered,
            @Nullable Double like,
            @Nullable Double rated) {}

    public UplinkLoad {
        requireNonNull(name);
        requireNonNull(out);
        requireNonNull(in);
    }

    /** How many times more its ports offer than its uplinks carry. */
    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public double oversubscription() {
        return (out.offered() + in.offered()) / (out.gigabitsPerSecond() + in.gigabitsPerSecond());
    }
}
