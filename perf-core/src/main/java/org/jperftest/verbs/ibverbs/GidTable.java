package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_QUERY_GID;
import static org.jperftest.verbs.ibverbs.NativeFunction.IF_INDEXTONAME;
import static org.jperftest.verbs.ibverbs.NativeFunction._IBV_QUERY_GID_EX;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jperftest.bindings.ibv_gid_entry;
import org.jperftest.bindings.ibverbs_h;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.GidEntry;
import org.jperftest.verbs.KernelFiles;
import org.jspecify.annotations.Nullable;

/**
 * Reads one port's GID table.
 *
 * @param directory the port's in sysfs
 */
record GidTable(long context, int port, Path directory, boolean iwarp) {
    /** A table may have holes, with filled entries after them. */
    List<GidEntry> filled(int length) {
        boolean extended = _IBV_QUERY_GID_EX.exists();
        var filled = new ArrayList<GidEntry>();
        try (var arena = Arena.ofConfined()) {
            MemorySegment buffer = ibv_gid_entry.allocate(arena);
            for (int index = 0; index < length; index++) {
                GidEntry entry =
                        extended
                                ? query(index, buffer, arena)
                                : queryAddress(index, ibv_gid_entry.gid(buffer));
                if (entry != null && !isUnassigned(entry)) {
                    filled.add(entry);
                }
            }
        }
        return List.copyOf(filled);
    }

    /** InfiniBand shows an unassigned entry as the subnet prefix alone. */
    private boolean isUnassigned(GidEntry entry) {
        return entry.gid().low() == 0 && entry.type() == GidEntry.Type.INFINIBAND && !iwarp;
    }

    private @Nullable GidEntry query(int index, MemorySegment entry, Arena arena) {
        if (_IBV_QUERY_GID_EX.callInt(context, port, index, entry.address(), 0, entry.byteSize())
                != 0) {
            return null;
        }
        return new GidEntry(
                index,
                Gid.of(ibv_gid_entry.gid(entry).toArray(JAVA_BYTE)),
                type(ibv_gid_entry.gid_type(entry)),
                interfaceName(ibv_gid_entry.ndev_ifindex(entry), arena));
    }

    /** Before rdma-core 32 the library gives only the address, and sysfs the rest. */
    private @Nullable GidEntry queryAddress(int index, MemorySegment buffer) {
        if (IBV_QUERY_GID.callInt(context, port, index, buffer.address()) != 0) {
            return null;
        }
        Gid gid = Gid.of(buffer.toArray(JAVA_BYTE));
        if (gid.equals(Gid.ZERO)) {
            return null;
        }
        String network = attribute("ndevs", index).orElse(null);
        // sysfs has one name for InfiniBand and RoCE v1, and only the second has an interface.
        GidEntry.Type older =
                network == null || iwarp ? GidEntry.Type.INFINIBAND : GidEntry.Type.ROCE_V1;
        boolean v2 = attribute("types", index).orElse("").equals("RoCE v2");
        return new GidEntry(index, gid, v2 ? GidEntry.Type.ROCE_V2 : older, network);
    }

    private Optional<String> attribute(String name, int index) {
        return KernelFiles.text(directory.resolve("gid_attrs", name, Integer.toString(index)));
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
