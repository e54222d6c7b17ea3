package org.jperftest.toolkit;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jperftest.host.DevicePort;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.PcieSlot;
import org.jperftest.host.PortChoice;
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
            Map<String, Long> limits,
            List<PortFacts> ports) {

        static DeviceFacts of(
                DeviceInfo device, List<DevicePort> ports, PcieSlot slot, InetAddress local) {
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
