package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_QUERY_DEVICE;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_QUERY_PORT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.bindings.ibv_context;
import org.jperftest.bindings.ibv_device;
import org.jperftest.bindings.ibv_device_attr;
import org.jperftest.bindings.ibv_port_attr;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.KernelFiles;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.VerbsException;

/** What an open context says about its device, ports and GIDs. */
final class DeviceQueries {
    /** None (simnic, and rxe on old kernels), rxe's and siw's. A device's name proves nothing. */
    private static final Set<Integer> SOFTWARE_VENDORS = Set.of(0, 0xffffff, 0x626d74);

    private static final Pattern RATE = Pattern.compile("(\\d+(?:\\.\\d+)?) Gb/sec");

    final DeviceInfo info;
    final OnDemandPaging onDemand;
    final int maxSharedDepth;

    /** Whether a kernel driver stands behind the device, to pin memory and deliver events. */
    final boolean inKernel;

    private final long context;

    DeviceQueries(long context) {
        this.context = context;
        MemorySegment device = deviceOf(context);
        String name = ibv_device.name(device).getString(0);
        onDemand = OnDemandPaging.of(context);
        inKernel = !ibv_device.dev_name(device).getString(0).isEmpty();
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_device_attr.allocate(arena);
            IBV_QUERY_DEVICE.require("query " + name, context, attr.address());
            info = describe(name, isIwarp(context), attr);
            maxSharedDepth =
                    ibv_device_attr.max_srq(attr) > 0 ? ibv_device_attr.max_srq_wr(attr) : 0;
        }
    }

    private static DeviceInfo describe(String name, boolean iwarp, MemorySegment attr) {
        long maxRegion = ibv_device_attr.max_mr_size(attr);
        return new DeviceInfo(
                name,
                SOFTWARE_VENDORS.contains(ibv_device_attr.vendor_id(attr)),
                iwarp,
                ibv_device_attr.fw_ver(attr).getString(0),
                Long.reverseBytes(ibv_device_attr.node_guid(attr)),
                ibv_device_attr.vendor_id(attr),
                ibv_device_attr.vendor_part_id(attr),
                Byte.toUnsignedInt(ibv_device_attr.phys_port_cnt(attr)),
                ibv_device_attr.max_qp(attr),
                ibv_device_attr.max_qp_wr(attr),
                ibv_device_attr.max_cqe(attr),
                ibv_device_attr.max_sge(attr),
                ibv_device_attr.max_sge_rd(attr),
                ibv_device_attr.max_qp_rd_atom(attr),
                ibv_device_attr.max_qp_init_rd_atom(attr),
                maxRegion < 0 ? Long.MAX_VALUE : maxRegion, // unsigned, and often all ones
                ibv_device_attr.atomic_cap(attr) != ibverbs_h.IBV_ATOMIC_NONE(),
                ibv_device_attr.max_mcast_grp(attr),
                ibv_device_attr.max_mcast_qp_attach(attr));
    }

    PortInfo port(int number) {
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = queryPort(number, arena);
            PortInfo.LinkLayer linkLayer = linkLayer(ibv_port_attr.link_layer(attr));
            return new PortInfo(
                    number,
                    state(ibv_port_attr.state(attr)),
                    linkLayer,
                    Short.toUnsignedInt(ibv_port_attr.lid(attr)),
                    Codes.mtuBytes(ibv_port_attr.active_mtu(attr)),
                    Codes.mtuBytes(ibv_port_attr.max_mtu(attr)),
                    Integer.toUnsignedLong(ibv_port_attr.max_msg_sz(attr)),
                    gigabitsPerSecond(number, attr),
                    Short.toUnsignedInt(ibv_port_attr.pkey_tbl_len(attr)),
                    linkLayer != PortInfo.LinkLayer.INFINIBAND
                            || (ibv_port_attr.flags(attr) & ibverbs_h.IBV_QPF_GRH_REQUIRED()) != 0);
        }
    }

    void requirePort(int number) {
        if (number < 1 || number > info.ports()) {
            throw new VerbsException(
                    info.name() + " has no port " + number + ".",
                    "choose a port from 1 to " + info.ports() + " (-i).");
        }
    }

    /** The exported function fills the older, shorter structure, which has all that we read. */
    private MemorySegment queryPort(int number, Arena arena) {
        requirePort(number);
        MemorySegment attr = ibv_port_attr.allocate(arena);
        String action = "query port " + number + " of " + info.name();
        IBV_QUERY_PORT.require(action, context, number, attr.address());
        return attr;
    }

    private static PortInfo.State state(int code) {
        if (code == ibverbs_h.IBV_PORT_ACTIVE() || code == ibverbs_h.IBV_PORT_ACTIVE_DEFER()) {
            return PortInfo.State.ACTIVE;
        }
        if (code == ibverbs_h.IBV_PORT_ARMED()) {
            return PortInfo.State.ARMED;
        }
        return code == ibverbs_h.IBV_PORT_INIT() ? PortInfo.State.INIT : PortInfo.State.DOWN;
    }

    List<GidEntry> gids(int port) {
        try (var arena = Arena.ofConfined()) {
            int length = ibv_port_attr.gid_tbl_len(queryPort(port, arena));
            return new GidTable(context, port, portDirectory(port), info.iwarp()).filled(length);
        }
    }

    private PortInfo.LinkLayer linkLayer(int code) {
        if (code == ibverbs_h.IBV_LINK_LAYER_ETHERNET()) {
            return PortInfo.LinkLayer.ETHERNET;
        }
        // Drivers from before RoCE leave it unspecified too, and mean InfiniBand.
        return code == ibverbs_h.IBV_LINK_LAYER_UNSPECIFIED()
                        && transportOf(context) != ibverbs_h.IBV_TRANSPORT_IB()
                ? PortInfo.LinkLayer.UNSPECIFIED
                : PortInfo.LinkLayer.INFINIBAND;
    }

    /** The query's one byte for the speed ends at NDR, and sysfs has no such limit. */
    private double gigabitsPerSecond(int port, MemorySegment attr) {
        Path directory = portDirectory(port);
        Optional<Double> ethernet =
                ibv_port_attr.link_layer(attr) == ibverbs_h.IBV_LINK_LAYER_ETHERNET()
                        ? EthernetSpeed.of(directory, ibv_port_attr.gid_tbl_len(attr))
                        : Optional.empty();
        return ethernet.or(
                        () ->
                                KernelFiles.text(directory.resolve("rate"))
                                        .map(RATE::matcher)
                                        .filter(Matcher::lookingAt)
                                        .map(rate -> Double.parseDouble(rate.group(1))))
                .orElse(
                        Codes.gigabitsPerSecond(
                                Byte.toUnsignedInt(ibv_port_attr.active_width(attr)),
                                Byte.toUnsignedInt(ibv_port_attr.active_speed(attr))));
    }

    private Path portDirectory(int port) {
        return Path.of(
                "/",
                ibv_device.ibdev_path(deviceOf(context)).getString(0),
                "ports",
                Integer.toString(port));
    }

    static boolean isIwarp(long context) {
        return transportOf(context) == ibverbs_h.IBV_TRANSPORT_IWARP();
    }

    private static int transportOf(long context) {
        return ibv_device.transport_type(deviceOf(context));
    }

    private static MemorySegment deviceOf(long context) {
        return NativeMemory.struct(
                NativeMemory.getLong(context + ibv_context.device$offset()), ibv_device.layout());
    }
}
