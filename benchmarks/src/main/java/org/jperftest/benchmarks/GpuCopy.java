package org.jperftest.benchmarks;

import java.util.concurrent.TimeUnit;
import org.jperftest.cuda.CudaBuffer;
import org.jperftest.cuda.CudaContext;
import org.jperftest.cuda.CudaDriver;
import org.jperftest.engine.Geometry;
import org.jperftest.pool.BodyPattern;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Slots.Part;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Level;
import org.jperftest.spec.Flags;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * The messages a second that the copies to and from GPU 0 sustain, in the batches of a default run.
 * It needs no adapter. 400 Gb/s takes 763,000 at 64 KiB and 12 million at 4 KiB.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class GpuCopy extends Suite {
    @Param({"4096", "65536"})
    public String size;

    /** With sequence only the stamps are copied, and with full whole slots. */
    @Param({"sequence", "full"})
    public String validation;

    private Slots slots;
    private Stamps stamps;
    private Part fetched;
    private int batch;
    private int slot;
    private long sequence;

    @Override
    void open(BenchmarkParams params) {
        Level level = parse("validation", Flags.VALIDATE, validation);
        requireChecking(level == Level.OFF);
        long stride = Slots.strideFor(bytes(size));
        batch = Geometry.largestBatch(stride);
        CudaContext context = owned.push(CudaContext.retain(CudaDriver.gpus().getFirst()));
        slots =
                new Slots(
                        owned.push(CudaBuffer.allocate(context, 2L * batch * stride)),
                        0,
                        stride,
                        bytes(size),
                        2 * batch,
                        -1);
        BodyPattern.NOISE.fill(slots);
        slots.publishAll(Part.WHOLE);
        stamps = new Stamps(slots, level, BodyPattern.NOISE, 1);
        fetched = level == Level.SEQUENCE ? Part.ENDS : Part.WHOLE;
    }

    /** As a sender: stamps one batch while the one before is on its way. */
    @Benchmark
    public void publish() {
        stamps.write(slot, sequence++);
        if (++slot % batch == 0) {
            slots.memory().awaitCopies();
            slots.publish(slot - batch, batch, stamps.stampedPart());
            slot %= slots.count();
        }
    }

    /** As a receiver, without its checks: fetches a batch, and publishes its wiped stamps. */
    @Benchmark
    public void fetch() {
        if (++slot % batch == 0) {
            slots.memory().flushWrites();
            slots.fetch(slot - batch, batch, fetched);
            slots.memory().awaitCopies();
            slots.publish(slot - batch, batch, Part.HEAD);
            slots.memory().awaitCopies();
            slot %= slots.count();
        }
    }

    /** The same copies must still carry a batch there and back. */
    @Override
    void verify() {
        slots.memory().awaitCopies();
        for (int each = 0; each < batch; each++) {
            stamps.write(each, each);
        }
        slots.publishAll(stamps.stampedPart());
        slots.memory().view().fill((byte) 0);
        slots.fetch(0, batch, fetched);
        slots.memory().awaitCopies();
        for (int each = 0; each < batch; each++) {
            if (!stamps.matches(each, each)) {
                throw damage("Slot " + each + " came back from the GPU changed.");
            }
        }
    }
}
