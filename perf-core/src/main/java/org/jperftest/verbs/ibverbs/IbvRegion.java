package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_REG_DMABUF_MR;
import static org.jperftest.verbs.ibverbs.NativeFunction.IBV_REG_MR_IOVA2;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Set;
import org.jperftest.bindings.ibv_mr;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** Registered memory. */
final class IbvRegion extends DeviceResource implements MemoryRegion {
    final long address;
    final int localKey;

    private final MemorySegment segment;
    private final int remoteKey;
    private final @Nullable Arena ownPages;

    /** Negative once closed, so that one comparison checks both bounds and lifetime. */
    private long usableBytes;

    private IbvRegion(
            IbvDevice device, long region, MemorySegment segment, @Nullable Arena ownPages) {
        super(device, Kind.REGION, region);
        this.segment = segment;
        this.ownPages = ownPages;
        address = segment.address();
        usableBytes = segment.byteSize();
        localKey = NativeMemory.getInt(pointer + ibv_mr.lkey$offset());
        remoteKey = NativeMemory.getInt(pointer + ibv_mr.rkey$offset());
    }

    @SuppressWarnings("MustBeClosedChecker") // the region owns the arena
    static IbvRegion allocate(IbvDevice device, long bytes, boolean huge, Set<Access> access) {
        requireSize(device, bytes);
        Arena arena = Arena.ofShared();
        try {
            MemorySegment pages = huge ? Pages.mapHuge(bytes, arena) : Pages.map(bytes, arena);
            return new IbvRegion(device, pin(device, pages, access), pages, arena);
        } catch (RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    static IbvRegion register(IbvDevice device, MemorySegment memory, Set<Access> access) {
        if (!memory.isNative() || !memory.scope().isAlive()) {
            throw new IllegalArgumentException("Only live native memory can be registered.");
        }
        if (memory.isReadOnly() && rights(device, access).contains(Access.LOCAL_WRITE)) {
            throw new IllegalArgumentException("Read-only memory cannot be given write access.");
        }
        requireSize(device, memory.byteSize());
        return new IbvRegion(device, pin(device, memory, access), memory, null);
    }

    @SuppressWarnings("restricted")
    static IbvRegion registerPeerMemory(
            IbvDevice device, long address, long bytes, int dmabuf, Set<Access> access) {
        requireSize(device, bytes);
        // A load from such an address would crash the JVM. From a closed segment it only throws.
        MemorySegment unreachable;
        try (Arena closed = Arena.ofShared()) {
            unreachable = MemorySegment.ofAddress(address).reinterpret(bytes, closed, null);
        }
        if (dmabuf >= 0 && !IBV_REG_DMABUF_MR.exists()) {
            throw Diagnoses.peerMemory(device, IBV_REG_DMABUF_MR, bytes, libc_h.EOPNOTSUPP());
        }
        long domain = device.protectionDomain;
        int rights = Codes.of(rights(device, access));
        long region =
                dmabuf >= 0
                        ? IBV_REG_DMABUF_MR.call(domain, 0, bytes, address, dmabuf, rights)
                        : IBV_REG_MR_IOVA2.call(domain, address, bytes, address, rights);
        if (region == 0) {
            throw Diagnoses.peerMemory(
                    device,
                    dmabuf >= 0 ? IBV_REG_DMABUF_MR : IBV_REG_MR_IOVA2,
                    bytes,
                    Errno.last());
        }
        return new IbvRegion(device, region, unreachable, null);
    }

    private static void requireSize(IbvDevice device, long bytes) {
        if (bytes < 1) {
            throw new IllegalArgumentException("A region needs at least one byte, not " + bytes);
        }
        device.requireWithin(
                "bytes in a memory region",
                bytes,
                device.info().maxRegionBytes(),
                "--size or --pool-memory");
    }

    /** Only this variant of ibv_reg_mr takes optional flags such as relaxed ordering. */
    private static long pin(IbvDevice device, MemorySegment memory, Set<Access> access) {
        if (access.contains(Access.ON_DEMAND) && !device.supports(Capability.ON_DEMAND_PAGING)) {
            throw new VerbsException(
                    device.name() + " has no on-demand paging.",
                    "register pinned memory (leave out --odp).");
        }
        long bytes = memory.byteSize();
        long region =
                IBV_REG_MR_IOVA2.call(
                        device.protectionDomain,
                        memory.address(),
                        bytes,
                        memory.address(),
                        Codes.of(rights(device, access)));
        if (region == 0) {
            throw Diagnoses.registration(device, bytes, Errno.last());
        }
        return region;
    }

    private static Set<Access> rights(IbvDevice device, Set<Access> asked) {
        var rights = EnumSet.noneOf(Access.class);
        rights.addAll(asked);
        if (rights.contains(Access.REMOTE_WRITE) || rights.contains(Access.REMOTE_ATOMIC)) {
            rights.add(Access.LOCAL_WRITE);
        }
        // iWARP delivers the answer to a read as a write by the peer.
        if (device.info().iwarp() && rights.contains(Access.LOCAL_WRITE)) {
            rights.add(Access.REMOTE_WRITE);
        }
        return rights;
    }

    void requireRange(long offset, int length) {
        if ((offset | length) < 0 || offset > usableBytes - length) {
            throw outside(offset, length);
        }
    }

    private IndexOutOfBoundsException outside(long offset, int length) {
        requireOpen();
        return new IndexOutOfBoundsException(
                length + " bytes at " + offset + " lie outside a region of " + usableBytes + ".");
    }

    /** Whether the processor may read it, as it does for an inline post. */
    boolean isMapped() {
        return isOpen() && (ownPages != null || segment.scope().isAlive());
    }

    @Override
    public MemorySegment segment() {
        return segment;
    }

    @Override
    public long remoteAddress() {
        return address;
    }

    @Override
    public int remoteKey() {
        return remoteKey;
    }

    @Override
    void release() {
        usableBytes = -1;
        if (ownPages != null) {
            ownPages.close();
        }
    }
}
