package org.jperftest.result;

/**
 * What a JVM did besides measuring, and how much the measuring threads allocated.
 *
 * @param offCoreMicros the longest that any one measuring thread was kept off its core, in all
 */
public record JvmActivity(
        long gcPauses,
        long gcMillis,
        long compilationMillis,
        long allocatedBytes,
        long offCoreMicros) {}
