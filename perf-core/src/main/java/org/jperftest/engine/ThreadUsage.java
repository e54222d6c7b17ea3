package org.jperftest.engine;

/**
 * What one polling thread allocated during a run, how long it was kept off its core, and how long
 * the JIT worked meanwhile.
 */
final class ThreadUsage {
    private boolean running;
    private long allocatedBytes;
    private long offCoreNanos;
    private long compilationMillis;

    void start() {
        running = true;
        compilationMillis = -Jvm.compilationMillis();
        allocatedBytes = -Jvm.allocatedByThisThread();
        offCoreNanos = Jvm.cpuNanosOfThisThread() - System.nanoTime();
    }

    /** Time in which the thread gave up its core is not time in which it was kept off. */
    void slept(long nanos) {
        offCoreNanos -= running ? nanos : 0;
    }

    /** On the thread that started it. Only the first call counts. */
    void stop() {
        if (running) {
            running = false;
            offCoreNanos += System.nanoTime() - Jvm.cpuNanosOfThisThread();
            allocatedBytes += Jvm.allocatedByThisThread();
            compilationMillis += Jvm.compilationMillis();
        }
    }

    /** 0 if the run broke off. */
    long allocatedBytes() {
        return running ? 0 : allocatedBytes;
    }

    /** 0 if the run broke off. */
    long offCoreNanos() {
        return running ? 0 : Math.max(offCoreNanos, 0);
    }

    /** 0 if the run broke off. */
    long compilationMillis() {
        return running ? 0 : compilationMillis;
    }
}
