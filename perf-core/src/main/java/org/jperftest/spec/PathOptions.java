package org.jperftest.spec;

import static org.jperftest.spec.Flags.ACK_TIMEOUT;
import static org.jperftest.spec.Flags.RATE_LIMIT;
import static org.jperftest.spec.Flags.RATE_LIMIT_TYPE;
import static org.jperftest.spec.Flags.RATE_UNITS;
import static org.jperftest.spec.Flags.RDMA_CM;
import static org.jperftest.spec.Flags.READS;
import static org.jperftest.spec.Flags.SERVICE_LEVEL;
import static org.jperftest.spec.Flags.TRAFFIC_CLASS;

import java.util.List;
import java.util.TreeSet;
import org.jperftest.result.Failure;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Transport;

/**
 * The attributes that a queue pair is connected with.
 *
 * @param reads the reads and atomics that may be outstanding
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

    /** Throws if the device cannot apply the hardware rate limit that is asked for. */
    public static PathOptions of(Plan plan, DeviceInfo device) {
        int most = Math.max(1, Math.min(device.maxIncomingReads(), device.maxOutgoingReads()));
        return new PathOptions(
                plan.get(SERVICE_LEVEL),
                plan.get(TRAFFIC_CLASS),
                plan.get(ACK_TIMEOUT),
                plan.kind().fetches() ? Math.min(plan.get(READS), most) : 1,
                staticRate(plan, device),
                plan.get(Flags.RETRY_COUNT),
                plan.get(Flags.FLOW_LABELS),
                plan.get(Flags.HOP_LIMIT),
                plan.get(Flags.DESTINATION_LID));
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

    private static int staticRate(Plan plan, DeviceInfo device) {
        if (!plan.get(RATE_LIMIT_TYPE).equals("HW")) {
            return 0;
        }
        int code =
                plan.get(RATE_UNITS).equals("g") ? STATIC_RATES.indexOf(plan.get(RATE_LIMIT)) : -1;
        if (code < 0) {
            throw Failure.usage(
                    "A hardware limit is one of these rates in Gb/s: "
                            + new TreeSet<>(STATIC_RATES).tailSet(1.0)
                            + ".",
                    "choose one, or use --rate_limit_type SW.");
        }
        if (device.software() || plan.get(RDMA_CM)) {
            throw Failure.unsupported(
                    "A hardware rate limit would have no effect "
                            + (device.software() ? "on " + device.name() : "under -R")
                            + ".",
                    "use --rate_limit_type SW.");
        }
        if (plan.transport() == Transport.UD) {
            throw Failure.unsupported(
                    "No device says whether it applies a hardware rate limit to datagrams.",
                    "use --rate_limit_type SW.");
        }
        return code;
    }
}
