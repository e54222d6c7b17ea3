package org.jperftest.engine;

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
 * @param backOff the longest that a bandwidth test's receiver waits after an empty poll
 * @param nap about how long a receiver with slack in its ring sleeps after an empty poll
 * @param eventWait how long -e sleeps before it looks at the side channel again
 */
record Waits(
        long timeout,
        long quiet,
        long linger,
        long start,
        long backOff,
        long yieldAfter,
        long nap,
        long eventWait) {
    /** Linux lets every sleep of an ordinary thread last this much longer than was asked. */
    static final long TIMER_SLACK_NANOS = 50_000;

    static Waits ofMeasurement(Duration timeout, Transport transport) {
        return new Waits(
                timeout.toNanos(),
                SizeRun.quietPeriod(transport).toNanos(),
                200_000,
                200_000,
                2_500,
                IdleTime.YIELD_AFTER_NANOS,
                TIMER_SLACK_NANOS,
                5_000_000);
    }

    static Waits ofWarmup(Transport transport) {
        return new Waits(
                2_000_000_000,
                transport.isReliable() ? 1_000_000_000 : 1_000_000,
                1_000,
                1_000,
                300,
                1_000,
                200,
                0);
    }
}
