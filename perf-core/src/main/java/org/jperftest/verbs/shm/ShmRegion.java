package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jperftest.verbs.MemoryRegion;

/** A memory region. Its key is the handle of its file. */
final class ShmRegion implements MemoryRegion, ShmDevice.Part {
    private final ShmDevice device;
    private final SharedFile file;
    private final AtomicBoolean closed = new AtomicBoolean();

    ShmRegion(ShmDevice device, SharedFile file) {
        this.device = device;
        this.file = file;
    }

    @Override
    public ShmDevice device() {
        return device;
    }

    Mapping mapping() {
        if (closed.get()) {
            throw new IllegalStateException("The memory region is closed.");
        }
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
    public void close() {
        if (!closed.getAndSet(true)) {
            file.close();
            device.forget(this);
        }
    }
}
