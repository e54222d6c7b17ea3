package org.jperftest.cluster.topology;

import java.util.Map;

/**
 * What an InfiniBand link trained to, such as {@code 4xHDR}.
 *
 * @param lanes 0 if the file does not say
 */
public record LinkRate(int lanes, String speed) {
    static final LinkRate UNKNOWN = new LinkRate(0, "");

    /** The Gb/s that a lane is sold as. */
    private static final Map<String, Double> LANE =
            Map.of(
                    "SDR", 2.5, "DDR", 5.0, "QDR", 10.0, "FDR10", 10.0, "FDR", 14.0, "EDR", 25.0,
                    "HDR", 50.0, "NDR", 100.0, "XDR", 200.0);

    /** 0 if it is not known. */
    public double gigabitsPerSecond() {
        return lanes * LANE.getOrDefault(speed, 0.0);
    }

    boolean isKnown() {
        return gigabitsPerSecond() > 0;
    }

    @Override
    public String toString() {
        return lanes + "x" + speed;
    }
}
