package org.jperftest.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;

import java.lang.foreign.MemorySegment;
import java.util.function.Supplier;
import org.jperftest.bindings.cuda_h;
import org.jperftest.host.Gpu;
import org.jperftest.host.PlatformThread;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * One use of a GPU's primary context. The driver frees the context's own memory when its last use
 * is closed. A context is current for one thread of the operating system, so no call is made on a
 * virtual thread, which may change its carrier.
 */
public final class CudaContext implements Resource {
    private static final ThreadLocal<@Nullable CudaContext> CURRENT = new ThreadLocal<>();

    private final int device;
    private final MemorySegment handle;

    /** Whether the adapter's writes need a flush before a copy, and the driver has one. */
    final boolean flushes;

    private CudaContext(Gpu gpu) {
        device = CudaDriver.handle(gpu.index());
        handle =
                CudaDriver.result(
                                "cuDevicePrimaryCtxRetain",
                                ADDRESS,
                                context -> cuda_h.cuDevicePrimaryCtxRetain(context, device))
                        .get(ADDRESS, 0);
        flushes =
                attribute(cuda_h.CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WRITES_ORDERING())
                                < cuda_h.CU_GPU_DIRECT_RDMA_WRITES_ORDERING_OWNER()
                        && (attribute(
                                                cuda_h
                                                        .CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_FLUSH_WRITES_OPTIONS())
                                        & cuda_h.CU_FLUSH_GPU_DIRECT_RDMA_WRITES_OPTION_HOST())
                                != 0;
    }

    /** For one of {@link CudaDriver#gpus}. */
    public static CudaContext retain(Gpu gpu) {
        return PlatformThread.call("jperftest-cuda", () -> new CudaContext(gpu));
    }

    /** Whether the GPU has no memory but the host's, as on Tegra. */
    boolean isIntegrated() {
        return attribute(cuda_h.CU_DEVICE_ATTRIBUTE_INTEGRATED()) != 0;
    }

    /** That takes CUDA 11.7 and the open kernel module. */
    public boolean exportsDmabuf() {
        return attribute(cuda_h.CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED()) != 0
                && CudaDriver.has("cuMemGetHandleForAddressRange");
    }

    private int attribute(int attribute) {
        return CudaDriver.attribute(device, attribute);
    }

    /** Runs driver calls on a platform thread for which this context is current. */
    <T> T call(Supplier<T> calls) {
        return PlatformThread.call(
                "jperftest-cuda",
                () -> {
                    makeCurrent();
                    return calls.get();
                });
    }

    void run(Runnable calls) {
        boolean _ =
                call(
                        () -> {
                            calls.run();
                            return true;
                        });
    }

    /** Whether this thread may call the driver as it is, without {@link #run} and its garbage. */
    boolean enter() {
        if (Thread.currentThread().isVirtual()) {
            return false;
        }
        if (!equals(CURRENT.get())) {
            makeCurrent();
        }
        return true;
    }

    private void makeCurrent() {
        CudaDriver.check("cuCtxSetCurrent", cuda_h.cuCtxSetCurrent(handle));
        CURRENT.set(this);
    }

    @Override
    public void close() {
        run(
                () ->
                        CudaDriver.check(
                                "cuDevicePrimaryCtxRelease",
                                cuda_h.cuDevicePrimaryCtxRelease_v2(device)));
    }
}
