package org.jperftest.session;

import java.util.List;
import java.util.Map;
import org.jperftest.channel.Key;
import org.jperftest.engine.LocalPath;
import org.jperftest.result.Depths;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.DeviceInfo;

/**
 * What a test runs with, as perftest's banner shows it.
 *
 * @param depths at the largest size
 * @param overCm whether the side channel runs over rdma_cm
 */
public record Setup(
        Plan plan,
        DeviceInfo device,
        LocalPath port,
        Depths depths,
        int inlineBytes,
        boolean overCm,
        List<Key> localKeys,
        List<Key> remoteKeys) {
    /** The reads and atomics that the posting end keeps outstanding on a queue pair. */
    public int reads() {
        int own = plan.posts() ? LocalPath.reads(plan, device) : localKeys.getFirst().reads();
        return Math.clamp(remoteKeys.getFirst().reads(), 1, own);
    }

    /** The effective settings, for the result file. */
    Map<String, Object> describe(List<Integer> sizes) {
        Map<String, Object> settings = plan.describe();
        settings.put(Flags.DEVICE.name(), device.name());
        settings.put(Flags.DEVICE_PORT.name(), port.port().number());
        settings.put(Flags.MTU.name(), port.mtu());
        if (sizes.size() == 1) {
            settings.replace(Flags.SIZE.name(), sizes.getLast());
        }
        settings.replace(Flags.INLINE.name(), inlineBytes);
        settings.replace(Flags.READS.name(), reads());
        if (port.gid() != null) {
            settings.put(Flags.GID_INDEX.name(), port.gid().index());
        }
        return settings;
    }
}
