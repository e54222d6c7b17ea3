package org.jperftest.result;

/** One direction of a bidirectional test, in the units of {@link Measurement}. */
public record Direction(
        long messages,
        double gigabitsPerSecond,
        double peakGigabitsPerSecond,
        double messagesPerSecond) {}
