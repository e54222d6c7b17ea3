package org.jperftest.spec;

import org.jspecify.annotations.Nullable;

/**
 * Which GPU holds an end's pools, and how they are registered. With neither an index nor an address
 * it is the GPU nearest to the adapter.
 *
 * @param dmabufOnly whether peermem must not take the place of dma-buf
 * @param pcieMapping whether the dma-buf is mapped through the GPU's BAR1
 */
public record GpuOptions(
        @Nullable Integer index,
        @Nullable String pciAddress,
        boolean dmabufOnly,
        boolean pcieMapping) {
    /** The value of {@code --use_cuda} that takes the nearest GPU. */
    public static final String NEAREST = "auto";

    /** Null for host memory. */
    public static @Nullable GpuOptions of(Settings test) {
        if (!test.usesGpu()) {
            return null;
        }
        String address = test.find(Flags.CUDA_BUS_ID);
        String number = test.get(Flags.CUDA);
        return new GpuOptions(
                address != null || number.equals(NEAREST) ? null : Integer.valueOf(number),
                address,
                test.get(Flags.CUDA_DMABUF),
                test.get(Flags.CUDA_PCIE_MAPPING));
    }
}
