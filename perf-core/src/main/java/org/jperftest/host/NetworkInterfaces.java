package org.jperftest.host;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.KernelFiles;

/** The network interfaces of an RDMA port. */
public final class NetworkInterfaces {
    private NetworkInterfaces() {}

    /**
     * The adapter's own interfaces, which alone have its statistics. A GID's interface may be a
     * VLAN, a bond or a macvlan above them.
     */
    public static List<String> physical(DevicePort port) {
        return physical(Sysfs.root(), port.device(), port.info().number(), ofGids(port).toList());
    }

    static List<String> physical(Path sysfs, String device, int port, List<String> ofGids) {
        List<String> own =
                KernelFiles.list(sysfs.resolve("class/infiniband", device, "device/net"), ".*")
                        .stream()
                        .filter(net -> Sysfs.number(net.resolve("dev_port")).orElse(0L) == port - 1)
                        .map(net -> String.valueOf(net.getFileName()))
                        .toList();
        // A bond's second adapter, and a software device's only one, show below the GID's
        // interface.
        return Stream.concat(own.stream(), ofGids.stream().flatMap(name -> lowest(sysfs, name)))
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<String> lowest(Path sysfs, String name) {
        List<Path> lower = KernelFiles.list(sysfs.resolve("class/net", name), "lower_.*");
        return lower.isEmpty()
                ? Stream.of(name)
                : lower.stream()
                        .map(link -> String.valueOf(link.getFileName()).replaceFirst("lower_", ""))
                        .flatMap(below -> lowest(sysfs, below));
    }

    /**
     * An address at which rdma_cm reaches the port, IPv4 first. InfiniBand has one only with IPoIB.
     */
    public static Optional<InetAddress> address(DevicePort port) {
        return Stream.concat(ofGids(port), physical(port).stream())
                .flatMap(NetworkInterfaces::addresses)
                .filter(address -> !address.isLoopbackAddress() && !address.isLinkLocalAddress())
                .min(Comparator.comparing(address -> address instanceof Inet6Address));
    }

    private static Stream<String> ofGids(DevicePort port) {
        return port.gids().stream()
                .map(GidEntry::networkInterface)
                .filter(Objects::nonNull)
                .distinct();
    }

    private static Stream<InetAddress> addresses(String name) {
        try {
            return Stream.ofNullable(NetworkInterface.getByName(name))
                    .flatMap(NetworkInterface::inetAddresses);
        } catch (SocketException _) {
            return Stream.empty();
        }
    }
}
