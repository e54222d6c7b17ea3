package org.jperftest.spec;

import static java.util.Objects.requireNonNullElse;

import java.util.Set;
import org.jperftest.verbs.DeviceInfo;

/**
 * How an end's queue pairs are made and fed.
 *
 * @param signalsLongMessages whether long messages get more CQEs, unless -Q or -l says otherwise
 * @param announce validated writes for each announcement; 0 to go by their size
 * @param sges the SGEs that each message is gathered from
 * @param partition the index in the partition key table
 */
public record QueueOptions(
        int queuePairs,
        int threads,
        Wish txDepth,
        Wish rxDepth,
        Wish cqMod,
        boolean signalsLongMessages,
        int postList,
        int receivePostList,
        int announce,
        Wish inlineBytes,
        int sges,
        int partition,
        boolean events,
        boolean sharedReceives,
        int pollBatch) {
    public static final int MOST_QUEUE_PAIRS = Flags.MAX_QUEUE_PAIRS;

    /**
     * From this size up, a sender reuses the buffers that were freed last. Below it the caches hold
     * all of them anyway, and taking them in turn is quicker.
     */
    public static final int MEDIUM_MESSAGE_BYTES = 2048;

    private static final int BROADCOM = 0x14e4;
    private static final int AMAZON = 0x1d0f;
    private static final int INTEL = 0x8086;
    private static final int INTEL_X722 = 0x37d1;
    private static final int ALIBABA = 0x1ded;
    private static final int HUAWEI = 0x19e5;
    private static final int QLOGIC = 0x1077;
    private static final Set<Integer> QLOGIC_E4 = Set.of(0x1634, 0x1644, 0x1654, 0x1656, 0x1666);

    /** A value, and whether the user gave it. A default may give way to the device or the size. */
    public record Wish(int value, boolean given) {
        static Wish of(Settings test, Flag<Integer> flag) {
            return new Wish(test.get(flag), test.has(flag));
        }
    }

    static QueueOptions of(Settings test) {
        return new QueueOptions(
                test.get(Flags.QUEUE_PAIRS),
                test.get(Flags.THREADS),
                Wish.of(test, Flags.TX_DEPTH),
                Wish.of(test, Flags.RX_DEPTH),
                Wish.of(test, Flags.CQ_MOD),
                !test.get(Flags.ALL_SIZES) && !test.get(Flags.EVENTS),
                test.get(Flags.POST_LIST),
                test.get(Flags.RECEIVE_POST_LIST),
                test.get(Flags.WRITE_WITH_IMMEDIATE)
                        ? 1
                        : requireNonNullElse(test.find(Flags.ANNOUNCE), 0),
                Wish.of(test, Flags.INLINE),
                test.get(Flags.SGES),
                test.get(Flags.PARTITION),
                test.get(Flags.EVENTS),
                test.get(Flags.SHARED_RECEIVES),
                test.get(Flags.POLL_BATCH));
    }

    /**
     * The inline size to ask a device for, which may grant less. The flag's default is mlx5's; on
     * other adapters this is what perftest uses there ({@code ctx_set_max_inline}), so that both
     * post the same requests.
     */
    public int inlineBytesFor(DeviceInfo device) {
        int usual = inlineBytes.value();
        if (usual == 0 || inlineBytes.given()) {
            return usual;
        }
        return switch (device.vendorId()) {
            case BROADCOM, ALIBABA -> 96;
            case AMAZON, HUAWEI -> 32;
            case INTEL -> device.partId() == INTEL_X722 ? 48 : 101;
            case QLOGIC -> QLOGIC_E4.contains(device.partId()) ? 128 : usual;
            default -> usual;
        };
    }
}
