package org.jperftest.cuda;

import java.util.Locale;
import java.util.Set;
import org.jperftest.host.PcieTree;
import org.jperftest.result.Failure;
import org.jperftest.spec.GpuOptions;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.RegistrationException;
import org.jperftest.verbs.RegistrationException.Reason;

/** The ways in which an adapter comes to reach a GPU's memory, and why each may fail. */
enum Registration {
    DMABUF,
    PEERMEM,
    /** An integrated GPU's memory is the host's. */
    PINNED;

    private static final int FIRST_WITH_PCIE_MAPPING = 12080;

    /** Finds the way that works by trying it on one page: dma-buf first, then peermem. */
    static Registration probe(CudaContext context, Device adapter, GpuOptions options) {
        if (context.isIntegrated() && !options.dmabufOnly()) {
            return PINNED;
        }
        try (CudaBuffer page = CudaBuffer.allocate(context, CudaBuffer.PAGE_BYTES)) {
            try {
                tryDmabuf(context, page, adapter, options);
                return DMABUF;
            } catch (Failure noDmabuf) {
                if (options.dmabufOnly()) {
                    throw noDmabuf;
                }
                tryPeermem(page, adapter, noDmabuf);
                return PEERMEM;
            }
        }
    }

    private static void tryDmabuf(
            CudaContext context, CudaBuffer page, Device adapter, GpuOptions options) {
        if (!context.exportsDmabuf()) {
            throw Failure.unsupported(
                    "The GPU's driver exports no dma-buf.",
                    "use NVIDIA's open kernel module, 515 or later, on a data-centre GPU.");
        }
        if (options.pcieMapping() && CudaDriver.version() < FIRST_WITH_PCIE_MAPPING) {
            throw Failure.unsupported(
                    "--use_cuda_pcie_mapping needs a driver for CUDA 12.8 or later.",
                    "upgrade it, or leave the flag out.");
        }
        try {
            DMABUF.register(page, adapter, options, Set.of(Access.LOCAL_WRITE)).close();
        } catch (Failure e) {
            throw options.pcieMapping()
                    ? Failure.unsupported(
                            "This platform cannot map a dma-buf through BAR1. "
                                    + e.problem().cause(),
                            "leave --use_cuda_pcie_mapping out.")
                    : e;
        } catch (RegistrationException e) {
            throw e.reason() == Reason.UNSUPPORTED
                    ? Failure.unsupported(
                            "The RDMA stack cannot register a dma-buf. " + e.symptom(),
                            "use Linux 5.12 and rdma-core 34 or later, and an adapter whose driver"
                                    + " has dma-buf, such as mlx5.")
                    : Failure.of(e);
        }
    }

    private static void tryPeermem(CudaBuffer page, Device adapter, Failure noDmabuf) {
        try {
            adapter.registerPeerMemory(
                            page.address(), CudaBuffer.PAGE_BYTES, -1, Set.of(Access.LOCAL_WRITE))
                    .close();
        } catch (RegistrationException e) {
            boolean loaded = PcieTree.ofHost().hasPeerMemoryModule();
            throw Failure.unsupported(
                    "The adapter cannot reach GPU memory. "
                            + noDmabuf.problem().cause()
                            + (loaded
                                    ? " nvidia-peermem is loaded, and refuses this GPU. "
                                    : " nvidia-peermem is not loaded. ")
                            + e.symptom(),
                    loaded
                            ? "use a GPU that has GPUDirect RDMA, which a GeForce lacks; on one"
                                    + " that has it, read the kernel log (dmesg)."
                            : "run `modprobe nvidia-peermem`, or for dma-buf "
                                    + noDmabuf.problem().remedy());
        }
    }

    MemoryRegion register(
            CudaBuffer buffer, Device adapter, GpuOptions options, Set<Access> access) {
        long bytes = buffer.view().byteSize();
        return this == DMABUF
                ? buffer.withDmabuf(
                        options.pcieMapping(),
                        dmabuf ->
                                adapter.registerPeerMemory(buffer.address(), bytes, dmabuf, access))
                : adapter.registerPeerMemory(buffer.address(), bytes, -1, access);
    }

    /** Its name in a result file. */
    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
