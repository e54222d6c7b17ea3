package org.jperftest.cluster.control;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jperftest.cli.Cli;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.result.NodeInventory;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.host.DevicePort;
import org.jperftest.host.HostSurvey;
import org.jperftest.host.NetworkInterfaces;
import org.jperftest.host.PcieSlot;
import org.jperftest.host.PcieTree;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.Memlock;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * This host's RDMA ports, in any state. shm0 is among them if it was named, or if there is no
 * other.
 */
final class PortSurvey {
    private final Map<String, Port> ports = new LinkedHashMap<>();
    private final Map<String, PauseCounters> pauses = new HashMap<>();
    private final @Nullable Integer gidIndex;
    private final InetAddress control;

    /**
     * @param control this end of the control connection
     */
    PortSurvey(DeviceWishes wishes, @Nullable Integer gidIndex, InetAddress control) {
        this.gidIndex = gidIndex;
        this.control = control;
        List<String> devices = Devices.rdmaDevices();
        devices.forEach(this::add);
        if (devices.isEmpty() || wishes.devices().contains(Devices.SHARED_MEMORY)) {
            add(Devices.SHARED_MEMORY);
        }
    }

    NodeInventory inventory() {
        return new NodeInventory(
                HostSurvey.hostname(),
                System.getProperty("os.name") + " " + System.getProperty("os.version"),
                Cli.version(),
                Memlock.limit().stream().boxed().findFirst().orElse(null),
                List.of(),
                List.copyOf(ports.values()),
                PcieTree.ofHost().fittedGpus());
    }

    Port port(String name) {
        Port port = ports.get(name);
        if (port == null || !port.usable()) {
            throw Failure.garbled("a port that this node did not offer");
        }
        return port;
    }

    PauseCounters pauses(Port port) {
        return requireNonNull(pauses.get(port.name()));
    }

    private void add(String name) {
        try (Device device = Devices.open(name)) {
            for (DevicePort port : DevicePort.allOf(device)) {
                var frames =
                        new PauseCounters(
                                port.isEthernet() ? NetworkInterfaces.physical(port) : List.of());
                Port described = describe(device.info(), port, frames);
                ports.put(described.name(), described);
                pauses.put(described.name(), frames);
            }
        } catch (VerbsException e) {
            // A container often sees every device, and may open only its own.
            ports.put(
                    name,
                    Port.missing(name, 1, PcieSlot.address(name).orElse(null), Rail.problem(e)));
        }
    }

    private Port describe(DeviceInfo device, DevicePort port, PauseCounters frames) {
        String name = device.name();
        PortInfo info = port.info();
        PcieSlot slot = PcieSlot.of(name);
        PortCounters counters = PortCounters.read(name, info.number());
        var unread = new ArrayList<String>();
        if (counters.names().isEmpty()) {
            unread.add("error counters (the device has none)");
        }
        if (port.isEthernet() && frames.read().isEmpty()) {
            unread.add("pause frames (`ethtool -S` is not installed, or shows none)");
        }
        Optional<InetAddress> address =
                name.equals(Devices.SHARED_MEMORY)
                        ? Optional.of(control)
                        : NetworkInterfaces.address(port);
        return new Port(
                name,
                info.number(),
                port.gid(gidIndex, control).map(GidEntry::index).orElse(null),
                device.software(),
                device.firmware(),
                info.gigabitsPerSecond(),
                info.activeMtu(),
                Objects.toString(slot.link(), null),
                slot.numaNode(),
                port.obstacle(gidIndex).map(Rail::problem).orElse(null),
                counters.stuck().isEmpty() ? null : counters.stuck(),
                NodeInventory.State.valueOf(info.state().name()),
                HostSurvey.label(info.linkLayer()),
                "%04x:%04x".formatted(device.vendorId(), device.partId()),
                device.guid() == 0 ? null : "0x" + HexFormat.of().toHexDigits(device.guid()),
                PcieSlot.address(name).orElse(null),
                slot.link() == null ? null : slot.link().gigabitsPerSecond(),
                address.map(InetAddress::getHostAddress).orElse(null),
                port.holds(Gid.of(control)),
                unread.isEmpty() ? null : unread,
                null);
    }
}
