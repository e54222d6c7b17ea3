package org.jperftest.session;

import static java.util.Objects.requireNonNullElse;
import static org.jperftest.spec.Flags.ALL_SIZES;
import static org.jperftest.spec.Flags.ANNOUNCE;
import static org.jperftest.spec.Flags.CQ_MOD;
import static org.jperftest.spec.Flags.INFINITE;
import static org.jperftest.spec.Flags.ITERATIONS;
import static org.jperftest.spec.Flags.POOL_MEMORY;
import static org.jperftest.spec.Flags.POST_LIST;
import static org.jperftest.spec.Flags.RECEIVE_POST_LIST;
import static org.jperftest.spec.Flags.SIZE;
import static org.jperftest.spec.Flags.TX_DEPTH;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.StockReport;
import org.jperftest.result.Depths;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** What a test says when it does not run exactly as its flags ask. */
final class Notices {
    /**
     * The first perftest that turns on out-of-order placement (25.01), and the first with the
     * flag's new name.
     */
    private static final double STOCK_WITH_DDP = 6.24;

    private static final double STOCK_WITH_ENHANCED_REORDER = 6.27;
    private static final int MELLANOX = 0x02c9;

    /** ConnectX-7 and later, BlueField-3 and later, and the virtual function of any of them. */
    private static final Set<Integer> MAY_PLACE_OUT_OF_ORDER =
            Set.of(4126, 4129, 4131, 4133, 4135, 41692, 41695);

    private Notices() {}

    /** On what the device, or a stock peer's likely twin of it, does to the test; by subject. */
    static Map<String, String> ofDevice(Plan plan, DeviceInfo device, Greeting peer) {
        var notices = new LinkedHashMap<String, String>();
        if (device.efa()
                && !plan.kind().isLatency()
                && plan.settings().has(CQ_MOD)
                && plan.get(CQ_MOD) > 1) {
            notices.put(
                    CQ_MOD.name(),
                    device.name()
                            + " takes only signalled sends, so "
                            + CQ_MOD
                            + " is 1, not "
                            + plan.get(CQ_MOD)
                            + ".");
        }
        if (!peer.jperftest()
                && peer.version() >= STOCK_WITH_DDP
                && !peer.tradesParameters()
                && plan.transport() == Transport.RC
                && device.vendorId() == MELLANOX
                && MAY_PLACE_OUT_OF_ORDER.contains(device.partId())) {
            notices.put(
                    "placement",
                    "On adapters like this one, the peer's perftest may turn on out-of-order"
                            + " placement, which both ends must have and jperftest does not. If its"
                            + " banner shows it on, give it "
                            + (peer.version() >= STOCK_WITH_ENHANCED_REORDER
                                    ? "--no_enhanced_reorder"
                                    : "--no_ddp")
                            + ".");
        }
        return notices;
    }

    /** Null unless stock has counted messages that it could not time. */
    static @Nullable String untimed(StockReport report) {
        if (report.messages() == 0 || report.millionsPerSecond() > 0) {
            return null;
        }
        return "At "
                + report.messageBytes()
                + " bytes the peer reported "
                + report.messages()
                + " messages but no rate, so they count as 0 in the figures. Stock perftest does"
                + " that when a busy host spoils the calibration of its clock; run it again.";
    }

    /** On the flags that another overrides. */
    static List<String> overridden(Plan plan) {
        var notices = new ArrayList<String>();
        if (plan.settings().has(ITERATIONS) && plan.isTimed()) {
            notices.add(
                    "-n has no effect: "
                            + (plan.get(INFINITE) ? "--run_infinitely" : "-D")
                            + " sets the length of the run.");
        }
        if (plan.get(Flags.CPU_LOAD) && !plan.isTimed()) {
            notices.add("--cpu_util is rough without -D: the kernel counts in steps of 10 ms.");
        }
        if (plan.get(Flags.WRITE_WITH_IMMEDIATE) && plan.kind().isLatency() && plan.ownPeer()) {
            notices.add(
                    "With --write_with_imm, write-lat counts its messages and does not check"
                            + " them.");
        }
        if (plan.settings().has(SIZE) && plan.get(ALL_SIZES)) {
            notices.add("-s has no effect: -a runs every size.");
        }
        return notices;
    }

    /** On the depths that a row ran with, by the flag that each notice is about. */
    static Map<String, String> depths(Plan plan, long messageBytes, Depths depths) {
        var notices = new LinkedHashMap<String, String>();
        String at = "At " + messageBytes + " bytes ";
        if (depths.shrunk()) {
            notices.put(
                    POOL_MEMORY.name(),
                    at
                            + "the pools hold fewer slots than the depths ask for: tx-depth "
                            + depths.txDepth()
                            + ", rx-depth "
                            + depths.rxDepth()
                            + ". Raise --pool-memory or the memlock limit for more.");
        }
        // A queue need not be deeper than the run is long.
        long longest = plan.isTimed() ? Long.MAX_VALUE : plan.get(ITERATIONS);
        if (!depths.shrunk()
                && plan.usesCredits()
                && depths.txDepth() == depths.rxDepth()
                && depths.txDepth() < Math.min(plan.get(TX_DEPTH), longest)) {
            notices.put(
                    TX_DEPTH.name(),
                    at
                            + "the tx-depth is "
                            + depths.txDepth()
                            + ", not "
                            + plan.get(TX_DEPTH)
                            + ": the target's ring has no more slots. Raise -r for more.");
        }
        List<Flag<Integer>> flags = List.of(CQ_MOD, POST_LIST, RECEIVE_POST_LIST, ANNOUNCE);
        int[] used = {
            depths.cqMod(),
            depths.postList(),
            depths.recvPostList(),
            requireNonNullElse(depths.announce(), Integer.MAX_VALUE)
        };
        for (int i = 0; i < used.length; i++) {
            Flag<Integer> flag = flags.get(i);
            if (plan.settings().has(flag)
                    && !flag.idleIn().contains(plan.kind())
                    && used[i] < Math.min(plan.get(flag), longest)) {
                notices.put(
                        flag.name(),
                        at
                                + flag
                                + " is "
                                + used[i]
                                + ", not "
                                + plan.get(flag)
                                + ": the queues are too short for more.");
            }
        }
        return notices;
    }
}
