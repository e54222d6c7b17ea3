package org.jperftest.spec;

import java.util.List;
import java.util.TreeSet;
import org.jperftest.result.Failure;
import org.jperftest.verbs.DeviceInfo;

/**
 * The attributes that a queue pair is connected with.
 *
 * @param reads the reads and atomics that may be outstanding, if the device allows as many
 * @param staticRate the {@code ibv_rate} code of a hardware rate limit, or 0
 * @param flowLabels for the queue pairs in turn
 * @param destinationLid 0 for the peer's own
 */
public record PathOptions(
        int serviceLevel,
        int trafficClass,
        int ackTimeout,
        int reads,
        int staticRate,
        int retryCount,
        List<Integer> flowLabels,
        int hopLimit,
        int destinationLid) {
    /** Gb/s by {@code ibv_rate} code. */
    private static final List<Double> STATIC_RATES =
            List.of(
                    0.0, 0.0, 2.5, 10.0, 30.0, 5.0, 20.0, 40.0, 60.0, 80.0, 120.0, 14.0, 56.0,
                    112.0, 168.0, 25.0, 100.0, 200.0, 300.0, 28.0, 50.0, 400.0, 600.0);

    static PathOptions of(Settings test) {
        return new PathOptions(
                test.get(Flags.SERVICE_LEVEL),
                test.get(Flags.TRAFFIC_CLASS),
                test.get(Flags.ACK_TIMEOUT),
                test.kind().fetches() ? test.get(Flags.READS) : 1,
                staticRate(test),
                test.get(Flags.RETRY_COUNT),
                test.get(Flags.FLOW_LABELS),
                test.get(Flags.HOP_LIMIT),
                test.get(Flags.DESTINATION_LID));
    }

    /** The reads and atomics that may be outstanding on a queue pair of this device. */
    public int readsOn(DeviceInfo device) {
        return Math.clamp(Math.min(device.maxIncomingReads(), device.maxOutgoingReads()), 1, reads);
    }

    /** Throws unless this is the code that was asked for. A driver may drop it, or take another. */
    public void requireStaticRate(int applied, String device) {
        if (applied != staticRate) {
            boolean known = applied > 1 && applied < STATIC_RATES.size();
            throw Failure.unsupported(
                    device
                            + " did not take the hardware rate limit of "
                            + gigabits(staticRate)
                            + ": it applied "
                            + (known
                                    ? gigabits(applied)
                                    : applied == 0 ? "none" : "rate code " + applied)
                            + ".",
                    "choose another rate, or use --rate_limit_type SW.");
        }
    }

    private static String gigabits(int code) {
        return (STATIC_RATES.get(code) + " Gb/s").replace(".0 ", " ");
    }

    private static int staticRate(Settings test) {
        if (!test.get(Flags.RATE_LIMIT_TYPE).equals("HW")) {
            return 0;
        }
        int code =
                test.get(Flags.RATE_UNITS).equals("g")
                        ? STATIC_RATES.indexOf(test.get(Flags.RATE_LIMIT))
                        : -1;
        if (code < 0) {
            throw Failure.usage(
                    "A hardware limit is one of these rates in Gb/s: "
                            + new TreeSet<>(STATIC_RATES).tailSet(1.0)
                            + ".",
                    "choose one, or use --rate_limit_type SW.");
        }
        return code;
    }
}
