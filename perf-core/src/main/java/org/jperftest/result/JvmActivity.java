package org.jperftest.result;

/** What a JVM did besides measuring, and how much the measuring threads allocated. */
public record JvmActivity(
        long gcPauses, long gcMillis, long compilationMillis, long allocatedBytes) {}
