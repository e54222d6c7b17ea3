package org.jperftest.spec;

import java.util.Set;
import org.jperftest.verbs.DeviceInfo;

/**
 * The inline size of a latency test. The flag's default is mlx5's; on other adapters this gives
 * what perftest uses there ({@code ctx_set_max_inline}), so that both post the same requests.
 */
public final class InlineDefaults {
    private static final int BROADCOM = 0x14e4;
    private static final int AMAZON = 0x1d0f;
    private static final int INTEL = 0x8086;
    private static final int INTEL_X722 = 0x37d1;
    private static final int ALIBABA = 0x1ded;
    private static final int HUAWEI = 0x19e5;
    private static final int QLOGIC = 0x1077;
    private static final Set<Integer> QLOGIC_E4 = Set.of(0x1634, 0x1644, 0x1654, 0x1656, 0x1666);

    private InlineDefaults() {}

    /** What to ask the device for, which may grant less. */
    public static int bytes(Plan plan, DeviceInfo device) {
        int usual = plan.get(Flags.INLINE);
        if (usual == 0 || plan.settings().has(Flags.INLINE)) {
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
