package org.jperftest.benchmarks;

import java.util.Set;
import org.jperftest.pool.BodyPattern;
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

/** What validation adds to a message: the sender's stamp, and the receiver's check and wipe. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class Stamp extends Suite {
    private static final int SLOTS = 16;

    @Param("4096")
    public String size;

    @Param("auto")
    public String validation;

    private Stamps stamps;
    private SequenceChecker checker;
    private long sequence;

    @Override
    void open(BenchmarkParams params) {
        Level level = parse("validation", Flags.VALIDATE, validation);
        requireChecking(level == Level.OFF);
        long stride = Slots.strideFor(bytes(size));
        Device memory = owned.push(Devices.open(Devices.SHARED_MEMORY));
        MemoryRegion region = memory.allocate(stride * SLOTS, Set.of());
        var slots = new Slots(region, 0, stride, bytes(size), SLOTS, -1);
        BodyPattern.NOISE.fill(slots);
        stamps = new Stamps(slots, level, BodyPattern.NOISE, 1);
        checker = new SequenceChecker(stamps, stamps.newLedger(0), true);
    }

    @Benchmark
    public void stampAndCheck() {
        int slot = (int) (sequence & (SLOTS - 1));
        stamps.write(slot, sequence++);
        checker.received(slot, true);
    }

    @Override
    void verify() {
        Tally tally = checker.settle(sequence);
        if (tally.isDamaged(Transport.RC)) {
            throw damage("The checker refused a stamp: " + tally.firstBad() + ".");
        }
    }
}
