package org.jperftest.rping;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import org.jperftest.host.PortChoice;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.GidEntry;
import org.jspecify.annotations.Nullable;

/**
 * The connection manager that rping uses: librdmacm, where an address chooses the device, or shm0.
 */
public final class Fabric {
    final ConnectionManager manager;
    private final @Nullable String device;

    private Fabric(@Nullable String device) {
        this.device = device;
        manager =
                Devices.SHARED_MEMORY.equals(device) ? Devices.sharedMemoryCm() : Devices.rdmaCm();
    }

    /** Any RDMA device. */
    public static Fabric rdma() {
        return new Fabric(null);
    }

    /** shm0, or an RDMA device. The name of the latter only chooses {@link #localAddress}. */
    public static Fabric of(String device) {
        Devices.requireExists(device);
        return new Fabric(device);
    }

    /** An address at which this host reaches itself. On RoCE, 127.0.0.1 does not. */
    public InetAddress localAddress() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        var wishes = new PortChoice.Wishes(device, null, null, false);
        GidEntry gid = PortChoice.choose(wishes, loopback, loopback).gid();
        if (gid == null || gid.networkInterface() == null) {
            return loopback;
        }
        try {
            var network = NetworkInterface.getByName(gid.networkInterface());
            return network == null
                    ? loopback
                    : network.inetAddresses()
                            .min(
                                    Comparator.comparing(InetAddress::isLinkLocalAddress)
                                            .thenComparing(a -> a instanceof Inet6Address))
                            .orElse(loopback);
        } catch (SocketException _) {
            return loopback;
        }
    }
}
