package org.jperftest.measure;

import java.time.Duration;
import org.jperftest.verbs.Transport;

/**
 * How long a run waits for things, in nanoseconds. The warm-up has shorter times than a
 * measurement, so that it takes the same branches sooner.
 *
 * @param timeout how long a sender may get nothing through
 * @param quiet how long nothing must arrive, after the sender's count, before the rest is lost. A
 *     side-channel message can overtake the data
 * @param linger how long a receiver that has everything looks on for a duplicate of the last
 *     message
 * @param start how long a sender waits after the peer's "ready". The side channel's reader, which
 *     delivered that message, may have pushed the peer's polling thread off its core
 * @param nap how long -e sleeps before it looks at the side channel again
 */
record Waits(long timeout, long quiet, long linger, long start, long yieldAfter, long nap) {
    /**
     * With {@code settles}, both ends poll for 10 ms before the first message. In that time the
     * kernel gives each a core of its own, and the JIT finishes what the set-up has left it.
     */
    static Waits ofMeasurement(Duration timeout, Transport transport, boolean settles) {
        return new Waits(
                timeout.toNanos(),
                Trial.quietPeriod(transport).toNanos(),
                200_000,
                settles ? 10_000_000 : 200_000,
                IdleTime.YIELD_AFTER_NANOS,
                5_000_000);
    }

    static Waits ofWarmup(Transport transport) {
        return new Waits(
                2_000_000_000,
                transport == Transport.RC ? 1_000_000_000 : 1_000_000,
                1_000,
                1_000,
                1_000,
                0);
    }
}
