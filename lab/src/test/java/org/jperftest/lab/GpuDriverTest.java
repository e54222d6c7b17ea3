package org.jperftest.lab;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jperftest.cuda.CudaBuffer;
import org.jperftest.cuda.CudaContext;
import org.jperftest.cuda.CudaDriver;
import org.jperftest.host.Gpu;
import org.jperftest.host.PcieTree;
import org.jperftest.pool.BodyPattern;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Slots.Part;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.verbs.CloseStack;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** All that needs a driver and no adapter. */
@Tag("gpu")
@Tag("simgpu")
class GpuDriverTest {
    private static final int SLOTS = 100;

    private final CloseStack owned = new CloseStack();
    private List<Gpu> gpus;
    private CudaContext context;

    @BeforeEach
    void takeTheFirstGpu() {
        try {
            gpus = CudaDriver.gpus();
        } catch (Failure e) {
            abort(e.problem().cause());
        }
        context = owned.push(CudaContext.retain(gpus.getFirst()));
    }

    @AfterEach
    void free() {
        owned.close();
    }

    @Test
    void eachGpuHasItsPciAddressInSysfs() {
        assumeTrue(PcieTree.ofHost().fittedGpus() > 0, "sysfs shows no GPU, as in some sandboxes");
        assertThat(gpus)
                .extracting(Gpu::pciAddress)
                .doesNotHaveDuplicates()
                .allSatisfy(
                        address ->
                                assertThat(
                                                PcieTree.ofHost()
                                                        .sysfs()
                                                        .resolve(
                                                                "bus/pci/devices",
                                                                address,
                                                                "vendor"))
                                        .content()
                                        .startsWith("0x10de"));
    }

    @Test
    void aBufferStartsOnAPageAndAsZeros() {
        CudaBuffer buffer = owned.push(CudaBuffer.allocate(context, 100_000));
        long bytes = buffer.view().byteSize();
        assertThat(bytes).isEqualTo(128 * 1024);
        assertThat(buffer.address() % (64 * 1024)).isZero();
        buffer.view().fill((byte) 1);
        buffer.fetch(0, bytes, bytes, 1);
        buffer.awaitCopies();
        assertThat(buffer.view().toArray(JAVA_BYTE)).containsOnly(0);
        assertThatThrownBy(() -> buffer.fetch(0, 8, bytes / 2, 3))
                .isInstanceOf(IndexOutOfBoundsException.class);
    }

    @Test
    void aDmabufIsOpenOnlyWhileItIsUsed() {
        assumeTrue(context.exportsDmabuf(), "this driver exports no dma-buf");
        CudaBuffer buffer = owned.push(CudaBuffer.allocate(context, 1 << 20));
        Path descriptor =
                buffer.withDmabuf(
                        false,
                        dmabuf -> {
                            Path open = Path.of("/proc/self/fd/" + dmabuf);
                            assertThat(open).isSymbolicLink();
                            return open;
                        });
        assertThat(Files.isSymbolicLink(descriptor)).isFalse();
    }

    /** The first byte and the last belong to stamps. Only a whole slot shows the middle. */
    @ParameterizedTest
    @CsvSource({
        "65536, SEQUENCE, 2",
        "65536, AUTO, 3",
        "65536, FULL, 3",
        "4099, FULL, 3",
        "48, AUTO, 3"
    })
    void plantedDamageIsFoundAndNothingElse(int bytes, Level level, int found) {
        long stride = Slots.strideFor(bytes);
        CudaBuffer buffer = owned.push(CudaBuffer.allocate(context, SLOTS * stride));
        var slots = new Slots(buffer, 0, stride, bytes, SLOTS, -1);
        var stamps = new Stamps(slots, level, BodyPattern.NOISE, 7);
        BodyPattern.NOISE.fill(slots);
        slots.publishAll(Part.WHOLE);
        for (int slot = 0; slot < SLOTS; slot++) {
            stamps.write(slot, slot);
        }
        slots.publishAll(stamps.stampedPart());
        for (long at :
                List.of(
                        slots.offset(10),
                        slots.offset(20) + bytes - 1,
                        slots.offset(99) + bytes / 2)) {
            buffer.view().set(JAVA_BYTE, at, (byte) ~buffer.view().get(JAVA_BYTE, at));
            buffer.publish(at, 1, 1, 1);
        }
        buffer.awaitCopies();
        buffer.view().fill((byte) 0);

        // Another thread, and a virtual one, must find the context for itself.
        CompletableFuture.runAsync(
                        () -> {
                            buffer.flushWrites();
                            slots.fetch(0, SLOTS, level == Level.SEQUENCE ? Part.ENDS : Part.WHOLE);
                            buffer.awaitCopies();
                        },
                        Thread.ofVirtual()::start)
                .join();
        var counters = new MessageCounters(0);
        var checker = new SequenceChecker(stamps, counters, true);
        for (int slot = 0; slot < SLOTS; slot++) {
            checker.received(slot, true);
        }
        assertThat(MessageCounters.snapshot(List.of(counters)).withoutBytes())
                .isEqualTo(new Tally(SLOTS, 0, 0, 0, found, 0, 0, 0, "message 11 was damaged"));
    }
}
