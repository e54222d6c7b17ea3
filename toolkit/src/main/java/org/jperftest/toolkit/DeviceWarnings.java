package org.jperftest.toolkit;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jperftest.host.DevicePort;
import org.jperftest.host.PcieSlot;
import org.jperftest.host.PortCounters;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.Remedies;

/** Collects what will stop a run or lower its figures, each as a cause and a remedy. */
final class DeviceWarnings {
    private static final long DEFAULT_POOL_BYTES = 256L << 20;

    private final List<String> warnings = new ArrayList<>();

    List<String> list() {
        return List.copyOf(warnings);
    }

    void add(String causeAndRemedy) {
        warnings.add(causeAndRemedy);
    }

    void noRdmaDevice() {
        warn(
                "This host has no RDMA device, so tests run only within it, on shm0.",
                Remedies.HERE.noDevice(
                        "load the driver if there is an adapter; `rdma link` then lists it."));
    }

    void checkMemlock(OptionalLong limit) {
        if (limit.isPresent() && limit.getAsLong() < DEFAULT_POOL_BYTES) {
            warn(
                    "Memlock allows only %d KiB, so pools and queue depths shrink to fit."
                            .formatted(limit.getAsLong() / 1024),
                    Remedies.HERE.raiseMemlock() + ".");
        }
    }

    void checkDevice(DeviceInfo device, List<DevicePort> ports, PcieSlot slot) {
        if (device.software()) {
            warn(
                    device.name() + " is a software device: its figures are the processor's.",
                    "use it to try a set-up, and an adapter for figures.");
        }
        checkPcie(device.name(), slot, ports);
        for (DevicePort port : ports) {
            port.obstacle(null).ifPresent(failure -> add(failure.text()));
            if (port.isActive()) {
                checkMtu(port);
                // iWARP runs over TCP, and its GID is only a name.
                if (port.isEthernet() && !device.iwarp() && !port.gids().isEmpty()) {
                    checkRoceGids(port);
                }
            }
        }
    }

    void checkCounters(DevicePort port, List<String> stuck) {
        if (!stuck.isEmpty()) {
            warn(
                    "Port %s has counters stuck at their maximum, which show nothing new: %s."
                            .formatted(port.name(), String.join(", ", stuck)),
                    PortCounters.RESET_ADVICE);
        }
    }

    private void checkPcie(String device, PcieSlot slot, List<DevicePort> ports) {
        PcieSlot.Link link = slot.link();
        if (link == null) {
            return;
        }
        PcieSlot.Link best = slot.bestLink();
        if (slot.bridge() != null) {
            warn(
                    "The PCIe switch %s above %s has an uplink of %s, slower than the adapter's link."
                            .formatted(slot.bridge(), device, link),
                    "check that link with `lspci -vv -s %s`, any riser, and the BIOS settings."
                            .formatted(slot.bridge()));
        } else if (best != null && link.gigabitsPerSecond() < best.gigabitsPerSecond()) {
            warn(
                    "The PCIe link of %s runs at %s, below the adapter's %s."
                            .formatted(device, link, best),
                    "check the slot's generation and width, any riser, and the BIOS settings.");
        }
        for (DevicePort port : ports) {
            double portRate = port.info().gigabitsPerSecond();
            if (port.isActive() && link.gigabitsPerSecond() < portRate) {
                warn(
                        "Port %s runs at %.0f Gb/s, but its PCIe link carries at most %.0f Gb/s."
                                .formatted(port.name(), portRate, link.gigabitsPerSecond()),
                        "move the adapter to a faster or wider slot, or expect the lower rate.");
            }
        }
    }

    private void checkMtu(DevicePort port) {
        PortInfo info = port.info();
        if (info.activeMtu() < info.maxMtu()) {
            warn(
                    "Port %s has an MTU of %d, not its %d, so more of the link goes to headers."
                            .formatted(port.name(), info.activeMtu(), info.maxMtu()),
                    port.isEthernet()
                            ? "set an MTU of 4200 or more on both hosts' interfaces and on every"
                                    + " switch between them."
                            : "raise the MTU on the switch and in the subnet manager.");
        }
    }

    private void checkRoceGids(DevicePort port) {
        if (port.gids().stream().noneMatch(entry -> entry.type() == GidEntry.Type.ROCE_V2)) {
            warn(
                    "Port %s has only RoCE v1 GIDs, which reach no v2 peer and cross no router."
                            .formatted(port.name()),
                    "enable RoCE v2 if the adapter has it, or give the peer -x with a v1 entry.");
        }
        if (port.gids().stream().allMatch(entry -> entry.gid().isLinkLocal())) {
            warn(
                    "Port %s has only link-local GIDs, which reach no IPv4 peer and cross no router."
                            .formatted(port.name()),
                    "give its network interface an IP address.");
        }
    }

    private void warn(String cause, String remedy) {
        add(cause + "\nFix: " + remedy);
    }
}
