package org.jperftest.spec;

import java.util.List;
import java.util.Map;
import org.jperftest.host.Gpu;
import org.jperftest.result.Depths;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.QueuePairAddress;
import org.jspecify.annotations.Nullable;

/**
 * A test as its two ends have agreed on it and connected it. perftest's banner shows this.
 *
 * @param gid null if the ends address by LID alone
 * @param depths at the largest size
 * @param overCm whether the side channel runs over rdma_cm
 * @param local this end's queue pairs, without those that carry only credits
 * @param gpu null for host memory
 */
public record Setup(
        Settings settings,
        Plan plan,
        DeviceInfo device,
        PortInfo port,
        @Nullable GidEntry gid,
        int mtu,
        Depths depths,
        int inlineBytes,
        boolean overCm,
        List<QueuePairAddress> local,
        List<QueuePairAddress> remote,
        @Nullable GpuPools gpu) {
    /** The GPUs that the driver offers, and what this end has allocated on one of them. */
    public record GpuPools(
            List<Gpu> offered, Gpu chosen, boolean integrated, List<Buffer> buffers) {}

    /** An allocation on a GPU. */
    public record Buffer(long address, long bytes) {}

    /** The reads and atomics that the posting end keeps outstanding on a queue pair. */
    public int reads() {
        int own = plan.posts() ? plan.path().readsOn(device) : local.getFirst().reads();
        return Math.clamp(remote.getFirst().reads(), 1, own);
    }

    /** The effective settings, for the result file. */
    public Map<String, Object> recorded(List<Integer> sizes) {
        Map<String, Object> recorded = settings.recorded(plan.run().isCounted());
        recorded.put(Flags.DEVICE.name(), device.name());
        recorded.put(Flags.DEVICE_PORT.name(), port.number());
        recorded.put(Flags.MTU.name(), mtu);
        if (sizes.size() == 1) {
            recorded.replace(Flags.SIZE.name(), sizes.getLast());
        }
        recorded.replace(Flags.INLINE.name(), inlineBytes);
        recorded.replace(Flags.READS.name(), reads());
        if (gid != null) {
            recorded.put(Flags.GID_INDEX.name(), gid.index());
        }
        return recorded;
    }
}
