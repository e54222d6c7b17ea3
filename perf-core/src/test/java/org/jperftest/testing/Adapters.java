package org.jperftest.testing;

import static org.jperftest.verbs.GidEntry.Type.ROCE_V1;
import static org.jperftest.verbs.GidEntry.Type.ROCE_V2;

import java.net.InetAddress;
import java.util.List;
import org.jperftest.host.DevicePort;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.PortInfo.LinkLayer;
import org.jperftest.verbs.PortInfo.State;

/** Made-up descriptions of hardware adapters. */
public final class Adapters {
    /** Shaped like an mlx5's: a v1/v2 pair per address, and a hole where one was removed. */
    public static final List<GidEntry> MLX5_GIDS =
            List.of(
                    gid(0, "fe80::1", ROCE_V1),
                    gid(1, "fe80::1", ROCE_V2),
                    gid(4, "192.0.2.1", ROCE_V1),
                    gid(5, "192.0.2.1", ROCE_V2),
                    gid(6, "2001:db8::1", ROCE_V1),
                    gid(7, "2001:db8::1", ROCE_V2),
                    gid(10, "198.51.100.1", ROCE_V1),
                    gid(11, "198.51.100.1", ROCE_V2));

    private Adapters() {}

    public static GidEntry gid(int index, String address, GidEntry.Type type) {
        return new GidEntry(index, Gid.of(InetAddress.ofLiteral(address)), type, "eth2");
    }

    public static DeviceInfo adapter(String name) {
        return new DeviceInfo(
                name,
                false,
                false,
                "22.36.1010",
                0xabcdL,
                0x02c9,
                4125,
                1,
                131072,
                32768,
                4194303,
                30,
                29,
                16,
                8,
                -1L,
                true,
                2097152,
                240);
    }

    /** A 100 Gb/s port. */
    public static PortInfo port(int number, State state, LinkLayer linkLayer, int mtu) {
        return new PortInfo(
                number,
                state,
                linkLayer,
                0,
                mtu,
                4096,
                1L << 30,
                100,
                1,
                linkLayer != PortInfo.LinkLayer.INFINIBAND);
    }

    public static DevicePort roce(String device, int number, State state, List<GidEntry> gids) {
        return new DevicePort(device, port(number, state, LinkLayer.ETHERNET, 4096), gids);
    }

    public static DevicePort infiniBand(String device, int number, State state) {
        var gid = new GidEntry(0, new Gid(0xfe80L << 48, 9), GidEntry.Type.INFINIBAND, null);
        return new DevicePort(
                device, port(number, state, LinkLayer.INFINIBAND, 4096), List.of(gid));
    }
}
