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
import org.jperftest.verbs.Transport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * What validation adds to each message on its way: the sender's stamp, and the receiver's check and
 * wipe. Under auto a longer body is compared later, in idle time, and so is not in this figure.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class Stamp extends Suite {
    private static final int SLOTS = 16;

    @Param("4096")
    public String size;

    @Param("auto")
    public String validation;

    private Stamps stamps;
    private SequenceChecker checker;
    private final MessageCounters counters = new MessageCounters(0);
    private long sequence;

    @Override
    void open(BenchmarkParams params) {
        Level level = parse("validation", Flags.VALIDATE, validation);
        requireChecking(level == Level.OFF);
        long stride = Slots.strideFor(bytes(size));
        Device memory = owned.push(Devices.open(Devices.SHARED_MEMORY));
        MemoryRegion region = memory.allocate(stride * SLOTS, Set.of());
        var slots = new Slots(new PoolMemory.OnHost(region), 0, stride, bytes(size), SLOTS, -1);
        BodyPattern.NOISE.fill(slots);
        boolean bodyWaits = level == Level.AUTO && bytes(size) > PendingBodies.LONGEST_IMMEDIATE;
        stamps = new Stamps(slots, bodyWaits ? Level.SEQUENCE : level, BodyPattern.NOISE, 1);
        checker = new SequenceChecker(stamps, counters, true);
    }

    @Benchmark
    public void stampAndCheck() {
        int slot = (int) (sequence & (SLOTS - 1));
        stamps.write(slot, sequence++);
        checker.received(slot, true);
    }

    @Override
    void verify() {
        checker.endRun(sequence);
        Tally tally = MessageCounters.snapshot(List.of(counters));
        if (tally.violates(Transport.RC)) {
            throw damage("The checker refused a stamp: " + tally.firstBad() + ".");
        }
    }
}
