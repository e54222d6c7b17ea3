package org.jperftest.engine;

import java.util.Set;
import org.jperftest.pool.PoolMemory;
import org.jperftest.spec.MemoryOptions;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;

/** Where an end's pools lie. */
public interface PoolAllocator {
    /**
     * Registered memory that starts as zeros.
     *
     * @param fileOffset the pool's place among all of this end's, for memory that has a layout
     * @param owner closes what must be freed, after the queue pairs
     */
    PoolMemory allocate(
            Device device, long bytes, Set<Access> access, long fileOffset, CloseStack owner);

    /** The host memory that the options ask for. */
    static PoolAllocator of(MemoryOptions options) {
        String file = options.file();
        return (device, bytes, access, fileOffset, owner) -> {
            MemoryRegion region;
            if (file != null) {
                region =
                        device.register(
                                PoolFiles.map(
                                        file, options.fileOffset() + fileOffset, bytes, owner),
                                access);
            } else {
                region =
                        options.hugePages()
                                ? device.allocateHugePages(bytes, access)
                                : device.allocate(bytes, access);
            }
            return new PoolMemory.OnHost(owner.push(region));
        };
    }
}
