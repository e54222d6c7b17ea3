package org.jperftest.host;

import static java.util.stream.Collectors.joining;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jperftest.host.PortChoice.Wishes;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.Remedies;
import org.jperftest.verbs.VerbsException;

/**
 * Looks through a host's devices for a port, opening each at most once and no more than it must.
 *
 * @param portsOf a device's ports by its name; throws if it is unknown or does not open
 */
record PortSearch(Supplier<List<String>> rdmaDevices, Function<String, List<DevicePort>> portsOf) {
    static final PortSearch THIS_HOST = new PortSearch(Devices::rdmaDevices, PortSearch::read);

    PortChoice choose(Wishes wishes, InetAddress local, InetAddress peer) {
        List<String> devices = candidates(wishes);
        if (devices.contains(Devices.SHARED_MEMORY) && !PortChoice.sameHost(local, peer)) {
            throw sharedMemoryCannotReach(peer, wishes.device() != null);
        }
        DevicePort port = find(devices, wishes, local);
        return new PortChoice(
                port.device(),
                port.info().number(),
                port.gid(wishes.gidIndex(), local).orElse(null),
                wishes.device() == null && port.device().equals(Devices.SHARED_MEMORY));
    }

    void check(Wishes wishes) {
        if (wishes.device() != null || wishes.port() != null || wishes.gidIndex() != null) {
            find(candidates(wishes), wishes, InetAddress.getLoopbackAddress());
        } else if (!wishes.mayFallBack() && rdmaDevices.get().isEmpty()) {
            throw noDevice();
        }
    }

    private List<String> candidates(Wishes wishes) {
        if (wishes.device() != null) {
            return List.of(wishes.device());
        }
        List<String> devices = rdmaDevices.get();
        if (devices.isEmpty() && !wishes.mayFallBack()) {
            throw noDevice();
        }
        return devices.isEmpty() ? List.of(Devices.SHARED_MEMORY) : devices;
    }

    /** The active port that holds the local address, or else the first that can serve. */
    private DevicePort find(List<String> devices, Wishes wishes, InetAddress local) {
        var seen = new ArrayList<DevicePort>();
        var unopened = new ArrayList<VerbsException>();
        for (String device : devices) {
            List<DevicePort> ports;
            try {
                ports = portsOf.apply(device);
            } catch (VerbsException e) {
                // A container often sees every device, and may open only its own.
                unopened.add(e);
                continue;
            }
            for (DevicePort port : ports) {
                if (isWanted(port, wishes) && endsSearch(port, wishes, local)) {
                    return firstUsable(List.of(port), wishes);
                }
            }
            seen.addAll(ports);
        }
        if (!unopened.isEmpty() && seen.stream().noneMatch(DevicePort::isActive)) {
            throw unopened.getFirst();
        }
        return firstUsable(seen, wishes);
    }

    private static boolean isWanted(DevicePort port, Wishes wishes) {
        return wishes.port() == null || wishes.port() == port.info().number();
    }

    private static boolean endsSearch(DevicePort port, Wishes wishes, InetAddress local) {
        return local.isLoopbackAddress()
                ? port.obstacle(wishes.gidIndex()).isEmpty()
                : port.isActive() && port.holds(Gid.of(local));
    }

    private static DevicePort firstUsable(List<DevicePort> ports, Wishes wishes) {
        // If none can serve, an active port's diagnosis says more than that of one left unplugged.
        DevicePort nearest =
                ports.stream()
                        .filter(port -> isWanted(port, wishes))
                        .min(
                                Comparator.comparing(
                                                (DevicePort port) ->
                                                        port.obstacle(wishes.gidIndex())
                                                                .isPresent())
                                        .thenComparing(
                                                port -> port.info().state(),
                                                Comparator.reverseOrder()))
                        .orElseThrow(() -> noSuchPort(ports, wishes));
        var obstacle = nearest.obstacle(wishes.gidIndex());
        if (obstacle.isPresent()) {
            throw obstacle.get();
        }
        return nearest;
    }

    private static List<DevicePort> read(String name) {
        try (Device device = Devices.open(name)) {
            return DevicePort.allOf(device);
        }
    }

    private static Failure noSuchPort(List<DevicePort> ports, Wishes wishes) {
        return Failure.broken(
                "There is no port %d on %s."
                        .formatted(
                                wishes.port(),
                                wishes.device() == null ? "any device here" : wishes.device()),
                ports.stream()
                        .map(DevicePort::name)
                        .collect(joining(", port ", "leave out -i, or use port ", ".")));
    }

    private static Failure noDevice() {
        return Failure.broken(
                "This host has no RDMA device.",
                Remedies.HERE.noDevice(
                        "load the adapter's driver, or add Soft-RoCE with `rdma link add rxe0 type"
                            + " rxe netdev INTERFACE`. Within one host, -d shm0 needs neither."));
    }

    private static Failure sharedMemoryCannotReach(InetAddress peer, boolean named) {
        String cause =
                "shm0 connects processes of one host, but the peer %s is on another."
                        .formatted(peer.getHostAddress());
        return named
                ? Failure.broken(cause, "name an RDMA device with -d, or run both ends here.")
                : Failure.broken(
                        "This host has no RDMA device. " + cause,
                        Remedies.HERE.noDevice(
                                "load the adapter's driver, add Soft-RoCE with `rdma link add rxe0"
                                        + " type rxe netdev INTERFACE`, or run both ends here."));
    }
}
