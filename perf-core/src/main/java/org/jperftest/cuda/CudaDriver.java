package org.jperftest.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jperftest.bindings.cuda_h;
import org.jperftest.host.Gpu;
import org.jperftest.host.PlatformThread;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.spec.Syntax;
import org.jspecify.annotations.Nullable;

/** Loads the driver, lists its GPUs, and turns its error codes into diagnoses. */
public final class CudaDriver {
    private static final String LIBRARY = "libcuda.so.1";
    private static final int TEXT_BYTES = 256;

    private static @Nullable SymbolLookup symbols;

    private CudaDriver() {}

    /**
     * The GPUs that this process may use.
     *
     * @throws Failure if there is no working driver, or no GPU
     */
    public static List<Gpu> gpus() {
        // cuInit can take seconds, for which a virtual thread would hold its carrier.
        return PlatformThread.call(
                "jperftest-cuda",
                () -> {
                    load();
                    check("cuInit", cuda_h.cuInit(0));
                    int count =
                            result("cuDeviceGetCount", JAVA_INT, cuda_h::cuDeviceGetCount)
                                    .get(JAVA_INT, 0);
                    check(
                            "cuDeviceGetCount",
                            count == 0 ? cuda_h.CUDA_ERROR_NO_DEVICE() : cuda_h.CUDA_SUCCESS());
                    return IntStream.range(0, count).mapToObj(CudaDriver::describe).toList();
                });
    }

    /** Comes before any use of the header class, whose own failure explains nothing. */
    @SuppressWarnings("restricted")
    private static synchronized SymbolLookup load() {
        if (symbols == null) {
            try {
                symbols = SymbolLookup.libraryLookup(LIBRARY, Arena.global());
            } catch (IllegalArgumentException _) {
                throw Failure.of(
                        Kind.NO_DEVICE,
                        "Cannot load " + LIBRARY + ", NVIDIA's driver.",
                        "install the driver (no toolkit is needed), or give the container its GPUs"
                                + " (--gpus all; nvidia.com/gpu).");
            }
        }
        return symbols;
    }

    /** Whether the driver is recent enough to have this function. */
    static boolean has(String function) {
        return load().find(function).isPresent();
    }

    /** Such as 12080 for CUDA 12.8. */
    static int version() {
        return result("cuDriverGetVersion", JAVA_INT, cuda_h::cuDriverGetVersion).get(JAVA_INT, 0);
    }

    private static Gpu describe(int index) {
        int device = handle(index);
        MemoryLayout text = MemoryLayout.sequenceLayout(TEXT_BYTES / Integer.BYTES, JAVA_INT);
        return new Gpu(
                index,
                result(
                                "cuDeviceGetName",
                                text,
                                name -> cuda_h.cuDeviceGetName(name, TEXT_BYTES - 1, device))
                        .getString(0),
                Syntax.PCI_ADDRESS.parse(
                        result(
                                        "cuDeviceGetPCIBusId",
                                        text,
                                        id ->
                                                cuda_h.cuDeviceGetPCIBusId(
                                                        id, TEXT_BYTES - 1, device))
                                .getString(0)));
    }

    static int handle(int index) {
        return result("cuDeviceGet", JAVA_INT, device -> cuda_h.cuDeviceGet(device, index))
                .get(JAVA_INT, 0);
    }

    /** 0 if the driver is older than the attribute. */
    static int attribute(int device, int attribute) {
        MemorySegment value = Arena.ofAuto().allocate(JAVA_INT);
        return cuda_h.cuDeviceGetAttribute(value, attribute, device) == cuda_h.CUDA_SUCCESS()
                ? value.get(JAVA_INT, 0)
                : 0;
    }

    /** Calls a function that gives its result through a pointer. */
    static MemorySegment result(
            String function, MemoryLayout layout, ToIntFunction<MemorySegment> call) {
        MemorySegment result = Arena.ofAuto().allocate(layout);
        check(function, call.applyAsInt(result));
        return result;
    }

    static void check(String function, int code) {
        if (code != cuda_h.CUDA_SUCCESS()) {
            throw diagnose(function, code);
        }
    }

    private static Failure diagnose(String function, int code) {
        String call = " (" + function + ": " + errorName(code) + ").";
        if (code == cuda_h.CUDA_ERROR_STUB_LIBRARY()) {
            return Failure.of(
                    Kind.NO_DEVICE,
                    LIBRARY + " is the toolkit's stub, not the driver" + call,
                    "take the toolkit's stubs folder out of LD_LIBRARY_PATH, and install NVIDIA's"
                            + " driver.");
        }
        if (code == cuda_h.CUDA_ERROR_NO_DEVICE()) {
            return Failure.of(
                    Kind.NO_DEVICE,
                    "The driver offers this process no GPU" + call,
                    "check `nvidia-smi` and CUDA_VISIBLE_DEVICES; under Slurm, ask for GPUs with"
                            + " --gpus-per-node.");
        }
        if (code == cuda_h.CUDA_ERROR_SYSTEM_DRIVER_MISMATCH()) {
            return Failure.of(
                    Kind.NO_DEVICE,
                    LIBRARY + " and the kernel module are of different versions" + call,
                    "reboot after the driver's upgrade.");
        }
        if (code == cuda_h.CUDA_ERROR_SYSTEM_NOT_READY()) {
            return Failure.of(
                    Kind.NO_DEVICE, "The GPUs are not ready" + call, "start nvidia-fabricmanager.");
        }
        if (code == cuda_h.CUDA_ERROR_DEVICE_UNAVAILABLE()) {
            return Failure.unsupported(
                    "The GPU is reserved for another process" + call,
                    "choose another GPU, or leave exclusive mode with `nvidia-smi -c DEFAULT`.");
        }
        if (code == cuda_h.CUDA_ERROR_OUT_OF_MEMORY()) {
            return function.equals("cuMemHostAlloc")
                    ? Failure.unsupported(
                            "The host has no memory left to pin for the GPU's copies" + call,
                            "free some, or lower --pool-memory.")
                    : Failure.unsupported(
                            "The GPU is full" + call,
                            "see in `nvidia-smi` what holds its memory, choose another GPU, or"
                                    + " lower --pool-memory.");
        }
        return Failure.of(
                Kind.DEVICE,
                "The CUDA driver failed" + call,
                "check `nvidia-smi`, and look for Xid errors in the kernel log (dmesg).");
    }

    @SuppressWarnings("restricted")
    private static String errorName(int code) {
        MemorySegment name = Arena.ofAuto().allocate(ADDRESS);
        return cuda_h.cuGetErrorName(code, name) == cuda_h.CUDA_SUCCESS()
                ? name.get(ADDRESS, 0).reinterpret(TEXT_BYTES).getString(0)
                : "error " + code;
    }
}
