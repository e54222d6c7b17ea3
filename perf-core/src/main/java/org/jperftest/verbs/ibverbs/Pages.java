package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.NativeFunction.MADVISE;
import static org.jperftest.verbs.ibverbs.NativeFunction.MMAP;
import static org.jperftest.verbs.ibverbs.NativeFunction.MUNMAP;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.KernelFiles;
import org.jperftest.verbs.VerbsException;

/** Maps zeroed pages. Unlike malloc's memory they share no page with anything else. */
final class Pages {
    private static final long MAP_FAILED = -1;

    /** The size of a transparent huge page, 2 MiB where pages have 4 KiB; 0 if there are none. */
    private static final long TRANSPARENT_BYTES =
            KernelFiles.text(Path.of("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"))
                    .map(Long::parseLong)
                    .orElse(0L);

    private Pages() {}

    /**
     * Closing the arena unmaps them. A large mapping asks for transparent huge pages, so that a
     * pool takes few entries in the processor's and the adapter's translation caches.
     */
    static MemorySegment map(long bytes, Arena arena) {
        // The kernel would grant the mapping, and kill the process when it is pinned.
        long available = KernelFiles.memoryInfo("MemAvailable").orElse(Long.MAX_VALUE);
        if (bytes > available) {
            throw new VerbsException(
                    "Cannot allocate " + bytes + " bytes: the host has " + available + " free.",
                    "choose a smaller --size or --pool-memory.");
        }
        boolean huge = TRANSPARENT_BYTES > 0 && bytes >= TRANSPARENT_BYTES;
        // The slack for aligning the start is never touched, so it takes no memory.
        long mapped = huge ? bytes + TRANSPARENT_BYTES : bytes;
        long address = mmap(mapped, 0);
        if (address == MAP_FAILED) {
            throw new VerbsException(
                    MMAP.describe("allocate " + bytes + " bytes", Errno.last()),
                    "choose a smaller --size or --pool-memory, or raise ulimit -v.");
        }
        MemorySegment pages =
                owned(address, mapped, arena)
                        .asSlice(huge ? Math.floorMod(-address, TRANSPARENT_BYTES) : 0, bytes);
        if (huge) {
            // Only advice: a kernel that declines it gives small pages.
            MADVISE.call(pages.address(), bytes, libc_h.MADV_HUGEPAGE());
        }
        return pages;
    }

    static MemorySegment mapHuge(long bytes, Arena arena) {
        long pageBytes = KernelFiles.memoryInfo("Hugepagesize").orElse(0L);
        if (pageBytes == 0) {
            throw new VerbsException("This kernel has no huge pages.", "do without them.");
        }
        long pages = Math.ceilDiv(bytes, pageBytes);
        long address = mmap(pages * pageBytes, libc_h.MAP_HUGETLB());
        if (address == MAP_FAILED) {
            throw new VerbsException(
                    MMAP.describe(
                            "allocate " + pages + " huge pages of " + pageBytes / 1024 + " KiB",
                            Errno.last()),
                    "reserve that many more (sysctl vm.nr_hugepages), or do without them.");
        }
        return owned(address, pages * pageBytes, arena).asSlice(0, bytes);
    }

    private static long mmap(long bytes, int flags) {
        int protection = libc_h.PROT_READ() | libc_h.PROT_WRITE();
        return MMAP.call(
                0, bytes, protection, libc_h.MAP_PRIVATE() | libc_h.MAP_ANONYMOUS() | flags, -1, 0);
    }

    @SuppressWarnings("restricted")
    private static MemorySegment owned(long address, long bytes, Arena arena) {
        return MemorySegment.ofAddress(address)
                .reinterpret(bytes, arena, _ -> MUNMAP.call(address, bytes));
    }
}
