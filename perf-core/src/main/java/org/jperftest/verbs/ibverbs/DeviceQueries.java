package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_QUERY_DEVICE;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_QUERY_PORT;
import static org.jperftest.verbs.ibverbs.NativeFunction.IF_INDEXTONAME;
import static org.jperftest.verbs.ibverbs.NativeFunction._IBV_QUERY_GID_EX;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jperftest.bindings.ibv_context;
import org.jperftest.bindings.ibv_device;
import org.jperftest.bindings.ibv_device_attr;
import org.jperftest.bindings.ibv_gid_entry;
import org.jperftest.bindings.ibv_port_attr;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.PortInfo;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** What an open context says about its device, ports and GIDs. */
final class DeviceQueries {
    /** None (simnic, and rxe on old kernels), rxe's and siw's. A device's name proves nothing. */
    private static final Set<Integer> SOFTWARE_VENDORS = Set.of(0, 0xffffff, 0x626d74);

    final DeviceInfo info;
    final int maxSharedDepth;

    /** Whether a kernel driver stands behind the device, to pin memory and deliver events. */
    final boolean inKernel;

    private final long context;

    DeviceQueries(long context) {
        this.context = context;
        MemorySegment device =
                NativeMemory.struct(
                        NativeMemory.getLong(context + ibv_context.device$offset()),
                        ibv_device.layout());
        String name = ibv_device.name(device).getString(0);
        boolean iwarp = ibv_device.transport_type(device) == ibverbs_h.IBV_TRANSPORT_IWARP();
        inKernel = !ibv_device.dev_name(device).getString(0).isEmpty();
        try (var arena = Arena.ofConfined()) {
            MemorySegment attr = ibv_device_attr.allocate(arena);
            int error = IBV_QUERY_DEVICE.callInt(context, attr.address());
            if (error != 0) {
                throw IBV_QUERY_DEVICE.failure("query " + name, error);
            }
            info = describe(name, iwarp, attr);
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
            return new PortInfo(
                    number,
                    state(ibv_port_attr.state(attr)),
                    ibv_port_attr.link_layer(attr) == ibverbs_h.IBV_LINK_LAYER_ETHERNET()
                            ? PortInfo.LinkLayer.ETHERNET
                            : PortInfo.LinkLayer.INFINIBAND,
                    Short.toUnsignedInt(ibv_port_attr.lid(attr)),
                    Codes.mtuBytes(ibv_port_attr.active_mtu(attr)),
                    Codes.mtuBytes(ibv_port_attr.max_mtu(attr)),
                    Integer.toUnsignedLong(ibv_port_attr.max_msg_sz(attr)),
                    Codes.gigabitsPerSecond(
                            Byte.toUnsignedInt(ibv_port_attr.active_width(attr)),
                            Byte.toUnsignedInt(ibv_port_attr.active_speed(attr))),
                    Short.toUnsignedInt(ibv_port_attr.pkey_tbl_len(attr)));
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
        int error = IBV_QUERY_PORT.callInt(context, number, attr.address());
        if (error != 0) {
            throw IBV_QUERY_PORT.failure("query port " + number + " of " + info.name(), error);
        }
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
        var filled = new ArrayList<GidEntry>();
        try (var arena = Arena.ofConfined()) {
            int length = ibv_port_attr.gid_tbl_len(queryPort(port, arena));
            MemorySegment entry = ibv_gid_entry.allocate(arena);
            for (int index = 0; index < length; index++) {
                int error =
                        _IBV_QUERY_GID_EX.callInt(
                                context, port, index, entry.address(), 0, entry.byteSize());
                if (error != 0) {
                    continue; // a hole: later entries may well be filled
                }
                Gid gid = Gid.of(ibv_gid_entry.gid(entry).toArray(JAVA_BYTE));
                GidEntry.Type type = type(ibv_gid_entry.gid_type(entry));
                // InfiniBand shows an unassigned entry as the subnet prefix alone.
                boolean unassigned =
                        gid.low() == 0 && type == GidEntry.Type.INFINIBAND && !info.iwarp();
                if (!unassigned) {
                    String network = interfaceName(ibv_gid_entry.ndev_ifindex(entry), arena);
                    filled.add(new GidEntry(index, gid, type, network));
                }
            }
        }
        return List.copyOf(filled);
    }

    private static GidEntry.Type type(int code) {
        if (code == ibverbs_h.IBV_GID_TYPE_ROCE_V2()) {
            return GidEntry.Type.ROCE_V2;
        }
        return code == ibverbs_h.IBV_GID_TYPE_ROCE_V1()
                ? GidEntry.Type.ROCE_V1
                : GidEntry.Type.INFINIBAND;
    }

    private static @Nullable String interfaceName(int index, Arena arena) {
        MemorySegment name = arena.allocate(libc_h.IF_NAMESIZE());
        return index == 0 || IF_INDEXTONAME.call(index, name.address()) == 0
                ? null
                : name.getString(0);
    }
}
