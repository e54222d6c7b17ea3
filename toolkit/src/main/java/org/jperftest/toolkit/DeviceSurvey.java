package org.jperftest.toolkit;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jperftest.host.DevicePort;
import org.jperftest.host.Gpu;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PcieSlot;
import org.jperftest.host.PcieTree;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Memory.Distance;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jspecify.annotations.Nullable;

/**
 * What {@code jperftest devices} found, in the shape of its JSON.
 *
 * @param memlockBytes absent if there is no limit
 * @param choice what a run would use; absent if no port can serve
 */
record DeviceSurvey(
        int format,
        String hostname,
        @Nullable Long memlockBytes,
        List<DeviceFacts> devices,
        List<Gpu> gpus,
        @Nullable Choice choice,
        List<String> warnings) {

    static final int FORMAT = 1;

    record Choice(String device, int port, @Nullable Integer gidIndex) {
        static Choice of(PortChoice choice) {
            GidEntry gid = choice.gid();
            return new Choice(
                    choice.device(),
                    choice.port(),
                    gid == null ? null : Integer.valueOf(gid.index()));
        }
    }

    /**
     * The one that {@code --use_cuda auto} takes. The distance is absent if sysfs does not place
     * both.
     */
    record NearestGpu(int index, @Nullable Distance distance) {
        static NearestGpu of(String device, List<Gpu> gpus) {
            var tree = PcieTree.ofHost();
            Gpu nearest = tree.nearest(device, gpus);
            return new NearestGpu(nearest.index(), tree.distance(device, nearest));
        }
    }

    record DeviceFacts(
            String name,
            boolean software,
            String firmware,
            String guid,
            int vendorId,
            int partId,
            @Nullable String pcieLink,
            @Nullable String bestPcieLink,
            @Nullable Integer numaNode,
            @Nullable NearestGpu nearestGpu,
            Map<String, Long> limits,
            List<PortFacts> ports) {

        static DeviceFacts of(
                DeviceInfo device,
                List<DevicePort> ports,
                PcieSlot slot,
                List<Gpu> gpus,
                InetAddress local) {
            return new DeviceFacts(
                    device.name(),
                    device.software(),
                    device.firmware(),
                    "%016x".formatted(device.guid()),
                    device.vendorId(),
                    device.partId(),
                    Objects.toString(slot.link(), null),
                    Objects.toString(slot.bestLink(), null),
                    slot.numaNode(),
                    gpus.isEmpty() ? null : NearestGpu.of(device.name(), gpus),
                    HostSurvey.limits(device),
                    ports.stream().map(port -> PortFacts.of(port, local)).toList());
        }
    }

    record PortFacts(
            int port,
            String state,
            String linkLayer,
            double gigabitsPerSecond,
            int mtu,
            int maxMtu,
            int lid,
            long maxMessageBytes,
            List<GidFacts> gids) {

        static PortFacts of(DevicePort port, InetAddress local) {
            PortInfo info = port.info();
            int chosen = port.gid(null, local).map(GidEntry::index).orElse(-1);
            return new PortFacts(
                    info.number(),
                    info.state().name(),
                    HostSurvey.label(info.linkLayer()),
                    info.gigabitsPerSecond(),
                    info.activeMtu(),
                    info.maxMtu(),
                    info.lid(),
                    info.maxMessageBytes(),
                    port.gids().stream().map(entry -> GidFacts.of(entry, chosen)).toList());
        }
    }

    /** A filled GID entry, which is {@code chosen} if a run on its port would use it. */
    record GidFacts(
            int index, String gid, String type, @Nullable String networkInterface, boolean chosen) {

        static GidFacts of(GidEntry entry, int chosenIndex) {
            return new GidFacts(
                    entry.index(),
                    entry.gid().toString(),
                    HostSurvey.label(entry.type()),
                    entry.networkInterface(),
                    entry.index() == chosenIndex);
        }
    }
}
