package org.jperftest.host;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsLast;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jperftest.result.Memory.Distance;
import org.jperftest.verbs.KernelFiles;
import org.jspecify.annotations.Nullable;

/**
 * Where the GPUs sit beside the adapters. sysfs nests each PCI function in the bridges above it.
 */
public record PcieTree(Path sysfs) {
    private static final String NVIDIA = "0x10de";
    private static final String DISPLAY_CLASS = "0x03";
    private static final String HOST_BRIDGE = "pci\\p{XDigit}+:\\p{XDigit}{2}";
    private static final String FUNCTION = "\\p{XDigit}+:\\p{XDigit}{2}:\\p{XDigit}{2}\\.\\d";

    /** Below a switch's upstream port come its downstream port and the function. */
    private static final int LEVELS_OF_ONE_SWITCH = 2;

    public static PcieTree ofHost() {
        return new PcieTree(Sysfs.root());
    }

    /** How many NVIDIA GPUs are fitted, whether or not a driver runs. */
    public int fittedGpus() {
        return (int)
                KernelFiles.list(sysfs.resolve("bus/pci/devices"), FUNCTION).stream()
                        .filter(
                                function ->
                                        text(function, "vendor").equals(NVIDIA)
                                                && text(function, "class")
                                                        .startsWith(DISPLAY_CLASS))
                        .count();
    }

    /** Null if either has no place, as a software device. */
    public @Nullable Distance distance(String adapter, Gpu gpu) {
        Path from = place(adapters().resolve(adapter, "device")).orElse(null);
        Path to = place(sysfs.resolve("bus/pci/devices", gpu.pciAddress())).orElse(null);
        if (from == null || to == null) {
            return null;
        }
        Path shared = from;
        while (shared != null && !to.startsWith(shared)) {
            shared = shared.getParent();
        }
        String bridge = shared == null ? "" : String.valueOf(shared.getFileName());
        if (shared != null && bridge.matches(FUNCTION)) {
            int levels = Math.max(from.getNameCount(), to.getNameCount()) - shared.getNameCount();
            return levels <= LEVELS_OF_ONE_SWITCH ? Distance.PIX : Distance.PXB;
        }
        if (bridge.matches(HOST_BRIDGE)) {
            return Distance.PHB;
        }
        return text(from, "numa_node").equals(text(to, "numa_node")) ? Distance.NODE : Distance.SYS;
    }

    /**
     * The GPU nearest to an adapter. Adapters that are equally near to the same GPUs take them in
     * turn, since two that shared one would each get half of its PCIe link.
     */
    public Gpu nearest(String adapter, List<Gpu> gpus) {
        List<Gpu> candidates = allNearest(adapter, gpus);
        List<String> rivals =
                KernelFiles.list(adapters(), ".*").stream()
                        .sorted(comparing(device -> place(device.resolve("device")).orElse(device)))
                        .map(device -> String.valueOf(device.getFileName()))
                        .filter(other -> allNearest(other, gpus).equals(candidates))
                        .toList();
        return candidates.get(Math.max(rivals.indexOf(adapter), 0) % candidates.size());
    }

    private List<Gpu> allNearest(String adapter, List<Gpu> gpus) {
        Distance least =
                distance(
                        adapter,
                        gpus.stream()
                                .min(
                                        comparing(
                                                gpu -> distance(adapter, gpu),
                                                nullsLast(naturalOrder())))
                                .orElseThrow());
        return gpus.stream()
                .filter(gpu -> distance(adapter, gpu) == least)
                .sorted(comparing(Gpu::pciAddress))
                .toList();
    }

    /** Whether a kernel module lets ibv_reg_mr take a GPU's addresses. */
    public boolean hasPeerMemoryModule() {
        return KernelFiles.text(sysfs.resolve("module/nvidia_peermem/version")).isPresent()
                || KernelFiles.text(sysfs.resolve("kernel/mm/memory_peers/nv_mem/version"))
                        .isPresent();
    }

    private Path adapters() {
        return sysfs.resolve("class/infiniband");
    }

    private static Optional<Path> place(Path link) {
        try {
            return Optional.of(link.toRealPath());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    private static String text(Path function, String file) {
        return KernelFiles.text(function.resolve(file)).orElse("");
    }
}
