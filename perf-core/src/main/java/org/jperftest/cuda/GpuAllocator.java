package org.jperftest.cuda;

import static java.util.stream.Collectors.joining;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jperftest.host.Gpu;
import org.jperftest.host.PcieTree;
import org.jperftest.pool.PoolMemory;
import org.jperftest.result.Failure;
import org.jperftest.result.Memory;
import org.jperftest.result.Memory.Distance;
import org.jperftest.result.Problem;
import org.jperftest.spec.GpuOptions;
import org.jperftest.spec.Setup;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.RegistrationException;

/** The GPU that one end has chosen, and its pools there. */
public final class GpuAllocator {
    private final GpuOptions options;
    private final List<Gpu> offered = CudaDriver.gpus();
    private final Gpu chosen;
    private final CudaContext context;
    private final Registration registration;
    private final Memory memory;
    private final List<Setup.Buffer> buffers = new ArrayList<>();

    /**
     * Chooses the GPU, and throws unless the adapter can register its memory.
     *
     * @param owner closes after all pools
     */
    public GpuAllocator(GpuOptions options, Device adapter, CloseStack owner) {
        this.options = options;
        var tree = PcieTree.ofHost();
        String name = adapter.info().name();
        Gpu nearest = tree.nearest(name, offered);
        chosen =
                options.index() == null && options.pciAddress() == null
                        ? nearest
                        : named(options, offered);
        context = owner.push(CudaContext.retain(chosen));
        owner.push(ScatterToCqe.disable());
        registration = Registration.probe(context, adapter, options);
        Distance distance = tree.distance(name, chosen);
        memory =
                new Memory(
                        "cuda",
                        chosen.index(),
                        chosen.name(),
                        chosen.pciAddress(),
                        distance,
                        registration.label(),
                        tree.distance(name, nearest) == distance
                                ? null
                                : Integer.valueOf(nearest.index()));
    }

    /** Throws if the options could serve no test, whatever its adapter. */
    public static void check(GpuOptions options) {
        List<Gpu> offered = CudaDriver.gpus();
        if (options.index() != null || options.pciAddress() != null) {
            Gpu _ = named(options, offered);
        }
    }

    private static Gpu named(GpuOptions options, List<Gpu> offered) {
        return offered.stream()
                .filter(
                        gpu ->
                                gpu.pciAddress().equals(options.pciAddress())
                                        || Integer.valueOf(gpu.index()).equals(options.index()))
                .findFirst()
                .orElseThrow(
                        () ->
                                Failure.of(
                                        Problem.Kind.NO_DEVICE,
                                        "There is no GPU "
                                                + (options.pciAddress() == null
                                                        ? options.index()
                                                        : "at " + options.pciAddress())
                                                + ".",
                                        offered.stream()
                                                .map(
                                                        gpu ->
                                                                gpu.index()
                                                                        + " ("
                                                                        + gpu.pciAddress()
                                                                        + ")")
                                                .collect(
                                                        joining(
                                                                ", ",
                                                                "give --use_cuda auto, or one of ",
                                                                "."))));
    }

    /** What a result says of it. */
    public Memory memory() {
        return memory;
    }

    /** With the pools that are allocated now. */
    public Setup.GpuPools pools() {
        return new Setup.GpuPools(
                offered, chosen, registration == Registration.PINNED, List.copyOf(buffers));
    }

    /** Registered memory that starts as zeros, and that the owner frees. */
    public PoolMemory allocate(Device adapter, long bytes, Set<Access> access, CloseStack owner) {
        PoolMemory pool;
        if (registration == Registration.PINNED) {
            MemorySegment pinned =
                    context.call(
                            () -> CudaBuffer.pinned(context, CudaBuffer.wholePages(bytes), owner));
            pool = new PoolMemory.OnHost(owner.push(adapter.register(pinned, access)));
        } else {
            CudaBuffer buffer = owner.push(CudaBuffer.allocate(context, bytes));
            try {
                buffer.registeredAs(registration.register(buffer, adapter, options, access));
            } catch (RegistrationException e) {
                throw Failure.unsupported(
                        "The adapter registers a page of this GPU, but not the pools, so its BAR1"
                                + " window is probably too small or in use. "
                                + e.symptom(),
                        "see BAR1 in `nvidia-smi -q -d MEMORY`. Lower --pool-memory, or turn on"
                                + " Resizable BAR and Above 4G Decoding in the firmware.");
            }
            pool = buffer;
        }
        var listed = new Setup.Buffer(pool.region().remoteAddress(), pool.view().byteSize());
        buffers.add(listed);
        owner.push(() -> buffers.remove(listed));
        return pool;
    }
}
