package org.jperftest.measure;

/** Waits without giving up the core. */
final class Spin {
    private Spin() {}

    static void during(long nanos) {
        long start = System.nanoTime();
        while (System.nanoTime() - start < nanos) {
            Thread.onSpinWait();
        }
    }
}
