package org.jperftest.session;

import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.engine.Clock;
import org.jperftest.engine.Geometry;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Memlock;
import org.jspecify.annotations.Nullable;

/**
 * What a session takes from the process around it.
 *
 * @param mayFallBack whether shm0 will do on a host with no RDMA device
 * @param memlockShares how many ends in this process share its memlock limit
 * @param memoryCap the most memory that the test may take
 * @param warmsUp false if another end in this JVM does the warm-up for both
 * @param log where measured latency samples go besides the histogram
 */
public record Environment(
        String version,
        boolean mayFallBack,
        int memlockShares,
        long memoryCap,
        boolean warmsUp,
        @Nullable SingleWriterRecorder log,
        BooleanSupplier interrupted,
        LongSupplier clock) {
    public static Environment of(String version, boolean mayFallBack, BooleanSupplier interrupted) {
        return new Environment(
                version, mayFallBack, 1, Long.MAX_VALUE, true, null, interrupted, Clock.SYSTEM);
    }

    /** For one of two ends in this JVM. */
    public Environment shared(boolean warmsUp) {
        return new Environment(
                version, mayFallBack, 2, memoryCap, warmsUp, log, interrupted, clock);
    }

    /** Whether this came from {@link #shared}. */
    boolean hasBothEnds() {
        return memlockShares > 1;
    }

    public Environment cappedAt(long bytes) {
        return new Environment(
                version, mayFallBack, memlockShares, bytes, warmsUp, log, interrupted, clock);
    }

    public Environment loggingTo(@Nullable SingleWriterRecorder recorder) {
        return new Environment(
                version,
                mayFallBack,
                memlockShares,
                memoryCap,
                warmsUp,
                recorder,
                interrupted,
                clock);
    }

    Geometry.Room room(Device device) {
        long lockable = Long.MAX_VALUE;
        if (device.supports(Capability.PINS_MEMORY)) {
            lockable =
                    Math.min(
                            Memlock.remaining().orElse(lockable),
                            Memlock.limit().orElse(lockable) / memlockShares);
        }
        return new Geometry.Room(lockable, memoryCap);
    }
}
