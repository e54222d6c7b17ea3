package org.jperftest.result;

import org.jspecify.annotations.Nullable;

/**
 * Where one end's pools lie. All but the kind is absent for host memory.
 *
 * @param kind {@code host} or {@code cuda}
 * @param index the GPU's number, as {@code --use_cuda} takes it
 * @param distance from the adapter; absent if sysfs does not place both
 * @param registration {@code dmabuf} or {@code peermem}; {@code pinned} for an integrated GPU
 * @param nearestIndex the GPU that {@code --use_cuda auto} would take, if that one is nearer
 */
public record Memory(
        String kind,
        @Nullable Integer index,
        @Nullable String name,
        @Nullable String pciAddress,
        @Nullable Distance distance,
        @Nullable String registration,
        @Nullable Integer nearestIndex) {
    public static final Memory HOST = new Memory("host", null, null, null, null, null, null);

    /**
     * The way between a GPU and an adapter, nearest first, by the names of {@code nvidia-smi topo}.
     */
    public enum Distance {
        PIX("on one PCIe switch"),
        PXB("across PCIe switches"),
        PHB("through the processor"),
        NODE("between the processor's PCIe host bridges"),
        SYS("on another socket");

        private final String words;

        Distance(String words) {
            this.words = words;
        }

        /** Such as {@code PIX, on one PCIe switch}. */
        public String describe() {
            return name() + ", " + words;
        }
    }

    /**
     * An end's memory. That of a stock peer, which does not say, and of an older file is the
     * host's.
     */
    public static Memory of(@Nullable Host host) {
        return host == null || host.memory() == null ? HOST : host.memory();
    }

    /** Whether the GPU is on another socket than the adapter, although a nearer one exists. */
    public boolean farWithoutNeed() {
        return distance == Distance.SYS && nearestIndex != null;
    }

    public boolean onGpu() {
        return pciAddress != null;
    }

    /** Such as {@code GPU 1 (NVIDIA H100, 0000:5d:00.0, PIX, dmabuf)}. */
    public String describe() {
        return onGpu()
                ? Failure.printable(
                        "GPU %d (%s, %s, %s%s)"
                                .formatted(
                                        index,
                                        name,
                                        pciAddress,
                                        distance == null ? "" : distance + ", ",
                                        registration))
                : "host memory";
    }
}
