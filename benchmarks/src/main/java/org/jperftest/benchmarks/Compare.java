package org.jperftest.benchmarks;

import java.util.List;
import java.util.Set;
import org.jperftest.pool.BodyPattern;
import org.jperftest.pool.MessageCounters;
import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.PoolMemory;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.result.Level;
import org.jperftest.result.Tally;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.MemoryRegion;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * What one core takes to compare a message's body. A pool larger than the caches makes each body
 * come from memory, as after DMA.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class Compare extends Suite {
    @Param("65536")
    public String size;

    @Param({"256K", "1G"})
    public String pool;

    private final MessageCounters counters = new MessageCounters(0);
    private PendingBodies bodies;
    private PendingBodies.Source source;
    private int slots;
    private int slot;

    @Override
    void open(BenchmarkParams params) {
        int bytes = Math.max(bytes(size), PendingBodies.LONGEST_IMMEDIATE + 1);
        long stride = Slots.strideFor(bytes);
        slots = Math.clamp(parse("pool", Flags.POOL_MEMORY, pool) / stride, 1, Integer.MAX_VALUE);
        Device memory = owned.push(Devices.open(Devices.SHARED_MEMORY));
        MemoryRegion region = memory.allocate(stride * slots, Set.of());
        var ring = new Slots(new PoolMemory.OnHost(region), 0, stride, bytes, slots, -1);
        BodyPattern.NOISE.fill(ring);
        bodies = new PendingBodies(bytes, 1, 1, false);
        source =
                bodies.forQueuePair(
                        new SequenceChecker(
                                new Stamps(ring, Level.SEQUENCE, BodyPattern.NOISE, 1),
                                counters,
                                true),
                        _ -> {});
    }

    @Benchmark
    public void body() {
        source.add(slot, 0, 0);
        bodies.drain();
        slot = slot + 1 == slots ? 0 : slot + 1;
    }

    @Override
    void verify() {
        Tally tally = MessageCounters.snapshot(List.of(counters));
        if (tally.corrupt() > 0) {
            throw damage("A body changed in memory.");
        }
    }
}
