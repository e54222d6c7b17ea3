package org.jperftest.host;

import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.List;
import java.util.function.Function;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jspecify.annotations.Nullable;

/**
 * The device, port and GID that one end of a run uses.
 *
 * @param gid absent on InfiniBand, unless the port needs one or an index was given
 * @param fallback whether this is shm0, chosen because the host has no RDMA device
 */
public record PortChoice(String device, int port, @Nullable GidEntry gid, boolean fallback) {
    /**
     * The values of -d, -i and -x. What is null is chosen.
     *
     * @param mayFallBack whether shm0 will do on a host with no RDMA device
     */
    public record Wishes(
            @Nullable String device,
            @Nullable Integer port,
            @Nullable Integer gidIndex,
            boolean mayFallBack) {}

    /**
     * Chooses by the side channel's two addresses: the port whose GID table holds the local one, or
     * else the first that is active. Throws with a diagnosis if no port can serve.
     */
    public static PortChoice choose(Wishes wishes, InetAddress local, InetAddress peer) {
        return PortSearch.THIS_HOST.choose(wishes, local, peer);
    }

    /** The same, for a caller that has some devices open and lists their ports by name. */
    public static PortChoice choose(
            Wishes wishes,
            InetAddress local,
            InetAddress peer,
            Function<String, List<DevicePort>> portsOf) {
        return new PortSearch(Devices::rdmaDevices, portsOf).choose(wishes, local, peer);
    }

    /** Throws if what was named could serve no client, so that a server need not wait for one. */
    public static void check(Wishes wishes) {
        PortSearch.THIS_HOST.check(wishes);
    }

    /** Throws unless both GIDs are IPv4 or neither is, since no packet can join the two. */
    public static void requireSameFamily(Gid local, Gid remote) {
        if (local.isIpv4() != remote.isIpv4()) {
            throw Failure.broken(
                    "The two ends' GIDs are of different families: %s and %s."
                            .formatted(withFamily(local), withFamily(remote)),
                    "choose entries of one family with -x on each end; `jperftest devices` lists"
                            + " them.");
        }
    }

    /**
     * For two ends of which only one has a RoCE v1 GID. The GIDs look alike; their packets do not.
     */
    public static Failure unlikeRoceVersions() {
        return Failure.broken(
                "One end's GID is RoCE v1 and the other's RoCE v2, which cannot reach each other.",
                "leave -x out, or choose entries of one version on both ends; `jperftest devices`"
                        + " lists them.");
    }

    /** Whether the side channel's peer is on this host. */
    public static boolean sameHost(InetAddress local, InetAddress peer) {
        try {
            return peer.isLoopbackAddress()
                    || peer.equals(local)
                    || NetworkInterface.getByInetAddress(peer) != null;
        } catch (SocketException _) {
            return false;
        }
    }

    private static String withFamily(Gid gid) {
        return gid + (gid.isIpv4() ? " (IPv4)" : " (IPv6)");
    }
}
