package org.jperftest.recipes;

import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Memlock;

/** How large a pool may be under the memlock limit. */
public final class PinnedMemory {
    /** The queues are pinned too, and the other end may be in this process. */
    private static final int SHARES = 3;

    private PinnedMemory() {}

    public static long allow(Device device, long wanted) {
        return device.supports(Capability.PINS_MEMORY)
                ? Math.min(wanted, Memlock.remaining().orElse(Long.MAX_VALUE) / SHARES)
                : wanted;
    }
}
