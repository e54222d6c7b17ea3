package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import org.jperftest.verbs.MemoryRegion;

/** A memory region. Its key is the handle of its file. */
final class ShmRegion extends ShmResource implements MemoryRegion {

    private final SharedFile file;

    ShmRegion(ShmDevice device, SharedFile file) {
        super(device, "memory region");
        this.file = file;
    }

    Mapping mapping() {
        requireOpen();
        return file.mapping;
    }

    @Override
    public MemorySegment segment() {
        return mapping().contents;
    }

    @Override
    public long remoteAddress() {
        return mapping().address;
    }

    @Override
    public int remoteKey() {
        return mapping().handle;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            file.close();
            device.forget(this);
        }
    }
}
