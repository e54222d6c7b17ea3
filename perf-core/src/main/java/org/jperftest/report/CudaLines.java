package org.jperftest.report;

import java.util.Locale;
import org.jperftest.host.Gpu;
import org.jperftest.spec.Setup;

/**
 * What perftest prints of its GPU before the banner and at its exit. Log readers go by these lines.
 */
public record CudaLines(Setup.GpuPools pools) {
    public String opening() {
        var text = new StringBuilder("initializing CUDA\nListing all CUDA devices in system:\n");
        for (Gpu gpu : pools.offered()) {
            String busAndDevice = gpu.pciAddress().replaceAll("^[^:]*:|\\.\\d$", "");
            text.append(
                    "CUDA device "
                            + gpu.index()
                            + ": PCIe address is "
                            + busAndDevice.toUpperCase(Locale.ROOT)
                            + "\n");
        }
        Gpu chosen = pools.chosen();
        text.append("\nPicking device No. " + chosen.index() + "\n");
        text.append(
                "[pid = "
                        + ProcessHandle.current().pid()
                        + ", dev = "
                        + chosen.index()
                        + "] device name = ["
                        + chosen.name()
                        + "]\n");
        text.append("creating CUDA Ctx\nmaking it the current CUDA Ctx\n");
        for (Setup.Buffer buffer : pools.buffers()) {
            text.append("CUDA device integrated: " + (pools.integrated() ? 1 : 0) + "\n");
            text.append(
                    "allocated GPU buffer of a "
                            + buffer.bytes()
                            + " address at 0x"
                            + Long.toHexString(buffer.address())
                            + " for type CUDA_MEM_DEVICE\n");
        }
        return text.toString();
    }

    public String closing() {
        var text = new StringBuilder();
        pools.buffers()
                .forEach(
                        buffer ->
                                text.append(
                                                "deallocating GPU buffer %016x"
                                                        .formatted(buffer.address()))
                                        .append('\n'));
        return text + "destroying current CUDA Ctx\n";
    }
}
