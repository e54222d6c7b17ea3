package org.jperftest.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.jperftest.cuda.CudaDriver.check;
import static org.jperftest.cuda.CudaDriver.result;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jperftest.bindings.CUDA_MEMCPY2D_st;
import org.jperftest.bindings.cuda_h;
import org.jperftest.bindings.libc_h;
import org.jperftest.pool.PoolMemory;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A pool on a GPU, its view in pinned host memory, and a stream for the copies between them. The
 * device address stays a number, which Java never loads from.
 */
public final class CudaBuffer implements PoolMemory, Resource {
    /** A GPU's BAR1 page, and a multiple of every host's page. */
    static final long PAGE_BYTES = 64 * 1024;

    /** How long after its batch was fetched a message may still become visible. */
    private static final long GRACE_NANOS = 1_000_000;

    /** Well below CU_DEVICE_ATTRIBUTE_MAX_PITCH. */
    private static final long MOST_PITCH = 1 << 30;

    private final CudaContext context;
    private final CloseStack owned;
    private final long address;
    private final MemorySegment view;
    private final MemorySegment stream;
    private final MemorySegment toDevice = Arena.ofAuto().allocate(CUDA_MEMCPY2D_st.layout());
    private final MemorySegment toHost = Arena.ofAuto().allocate(CUDA_MEMCPY2D_st.layout());
    private @Nullable MemoryRegion region;
    private boolean fetching;
    private long fetchedAt = System.nanoTime();

    private CudaBuffer(CudaContext context, long bytes, CloseStack owner) {
        this.context = context;
        view = pinned(context, bytes, owner);
        // Room to start on a page, which the driver does not promise and a dma-buf needs.
        long start =
                result(
                                "cuMemAlloc",
                                JAVA_LONG,
                                out -> cuda_h.cuMemAlloc_v2(out, bytes + PAGE_BYTES))
                        .get(JAVA_LONG, 0);
        owner.push(() -> check("cuMemFree", cuda_h.cuMemFree_v2(start)));
        address = wholePages(start);
        check(
                "cuPointerSetAttribute",
                cuda_h.cuPointerSetAttribute(
                        Arena.ofAuto().allocateFrom(JAVA_INT, 1),
                        cuda_h.CU_POINTER_ATTRIBUTE_SYNC_MEMOPS(),
                        start));
        MemorySegment created =
                result(
                                "cuStreamCreate",
                                ADDRESS,
                                out -> cuda_h.cuStreamCreate(out, cuda_h.CU_STREAM_NON_BLOCKING()))
                        .get(ADDRESS, 0);
        owner.push(() -> check("cuStreamDestroy", cuda_h.cuStreamDestroy_v2(created)));
        owner.push(() -> check("cuStreamSynchronize", cuda_h.cuStreamSynchronize(created)));
        stream = created;
        CUDA_MEMCPY2D_st.srcMemoryType(toDevice, cuda_h.CU_MEMORYTYPE_HOST());
        CUDA_MEMCPY2D_st.dstMemoryType(toDevice, cuda_h.CU_MEMORYTYPE_DEVICE());
        CUDA_MEMCPY2D_st.srcMemoryType(toHost, cuda_h.CU_MEMORYTYPE_DEVICE());
        CUDA_MEMCPY2D_st.dstMemoryType(toHost, cuda_h.CU_MEMORYTYPE_HOST());
        copy(true, 0, bytes, bytes, 1);
        check("cuStreamSynchronize", cuda_h.cuStreamSynchronize(stream));
        owned = owner.transfer();
    }

    /** Whole pages of zeros, at least so many bytes. */
    public static CudaBuffer allocate(CudaContext context, long bytes) {
        return context.call(
                () -> {
                    try (var unlessMade = new CloseStack()) {
                        return new CudaBuffer(context, wholePages(bytes), unlessMade);
                    }
                });
    }

    static long wholePages(long bytes) {
        return Math.ceilDiv(bytes, PAGE_BYTES) * PAGE_BYTES;
    }

    /** Zeroed host memory that the GPU can reach. The context must be current. */
    @SuppressWarnings({"restricted", "MustBeClosedChecker"}) // The owner closes the arena.
    static MemorySegment pinned(CudaContext context, long bytes, CloseStack owner) {
        MemorySegment start =
                result("cuMemHostAlloc", ADDRESS, out -> cuda_h.cuMemHostAlloc(out, bytes, 0))
                        .get(ADDRESS, 0);
        owner.push(() -> context.run(() -> check("cuMemFreeHost", cuda_h.cuMemFreeHost(start))));
        Arena arena = Arena.ofShared();
        owner.push(arena::close);
        return start.reinterpret(bytes, arena, null).fill((byte) 0);
    }

    /** The address on the GPU. */
    public long address() {
        return address;
    }

    /** Exports the buffer as a dma-buf, whose descriptor is open only while {@code user} runs. */
    public <T> T withDmabuf(boolean pcieMapping, IntFunction<T> user) {
        long flags = pcieMapping ? cuda_h.CU_MEM_RANGE_FLAG_DMA_BUF_MAPPING_TYPE_PCIE() : 0;
        int dmabuf =
                context.call(
                        () ->
                                result(
                                                "cuMemGetHandleForAddressRange",
                                                JAVA_INT,
                                                out ->
                                                        cuda_h.cuMemGetHandleForAddressRange(
                                                                out,
                                                                address,
                                                                view.byteSize(),
                                                                cuda_h
                                                                        .CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD(),
                                                                flags))
                                        .get(JAVA_INT, 0));
        try {
            return user.apply(dmabuf);
        } finally {
            int _ = libc_h.close(dmabuf);
        }
    }

    /** Takes over the buffer's registration, which then closes before the memory is freed. */
    void registeredAs(MemoryRegion registered) {
        region = owned.push(registered);
    }

    @Override
    public MemoryRegion region() {
        return Objects.requireNonNull(region, "this buffer is not registered");
    }

    @Override
    public MemorySegment view() {
        return view;
    }

    @Override
    public void publish(long offset, long rowBytes, long pitch, int rows) {
        if (context.enter()) {
            copy(true, offset, rowBytes, pitch, rows);
        } else {
            context.run(() -> publish(offset, rowBytes, pitch, rows));
        }
    }

    @Override
    public void flushWrites() {
        if (!context.enter()) {
            context.run(this::flushWrites);
        } else if (context.flushes) {
            check(
                    "cuFlushGPUDirectRDMAWrites",
                    cuda_h.cuFlushGPUDirectRDMAWrites(
                            cuda_h.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX(),
                            cuda_h.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER()));
        }
    }

    @Override
    public void fetch(long offset, long rowBytes, long pitch, int rows) {
        if (context.enter()) {
            copy(false, offset, rowBytes, pitch, rows);
            fetching = true;
        } else {
            context.run(() -> fetch(offset, rowBytes, pitch, rows));
        }
    }

    @Override
    public void awaitCopies() {
        if (!context.enter()) {
            context.run(this::awaitCopies);
            return;
        }
        check("cuStreamSynchronize", cuda_h.cuStreamSynchronize(stream));
        fetchedAt = fetching ? System.nanoTime() : fetchedAt;
        fetching = false;
    }

    /** The grace runs from the batch's own fetch, so a batch of many bad messages waits once. */
    @Override
    public boolean fetchAgain(long offset, long bytes) {
        long batchFetchedAt = fetchedAt;
        while (System.nanoTime() - batchFetchedAt < GRACE_NANOS) {
            Thread.onSpinWait();
        }
        flushWrites();
        fetch(offset, bytes, bytes, 1);
        awaitCopies();
        fetchedAt = batchFetchedAt;
        return true;
    }

    private void copy(boolean publishes, long offset, long rowBytes, long pitch, int rows) {
        Objects.checkFromIndexSize(offset, (rows - 1) * pitch + rowBytes, view.byteSize());
        if (pitch <= MOST_PITCH) {
            enqueue(publishes, offset, rowBytes, pitch, rows);
            return;
        }
        for (int row = 0; row < rows; row++) {
            for (long at = 0; at < rowBytes; at += MOST_PITCH) {
                long piece = Math.min(MOST_PITCH, rowBytes - at);
                enqueue(publishes, offset + row * pitch + at, piece, piece, 1);
            }
        }
    }

    /** The host pointer is stored as a number, since a segment for it would be garbage. */
    private void enqueue(boolean publishes, long offset, long rowBytes, long pitch, int rows) {
        MemorySegment copy = publishes ? toDevice : toHost;
        copy.set(
                JAVA_LONG,
                publishes ? CUDA_MEMCPY2D_st.srcHost$offset() : CUDA_MEMCPY2D_st.dstHost$offset(),
                view.address() + offset);
        copy.set(
                JAVA_LONG,
                publishes
                        ? CUDA_MEMCPY2D_st.dstDevice$offset()
                        : CUDA_MEMCPY2D_st.srcDevice$offset(),
                address + offset);
        CUDA_MEMCPY2D_st.srcPitch(copy, pitch);
        CUDA_MEMCPY2D_st.dstPitch(copy, pitch);
        CUDA_MEMCPY2D_st.WidthInBytes(copy, rowBytes);
        CUDA_MEMCPY2D_st.Height(copy, rows);
        check("cuMemcpy2DAsync", cuda_h.cuMemcpy2DAsync_v2(copy, stream));
    }

    @Override
    public void close() {
        context.run(owned::close);
    }
}
