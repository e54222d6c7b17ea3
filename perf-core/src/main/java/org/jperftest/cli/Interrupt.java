package org.jperftest.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jperftest.result.ExitStatus;

/** Turns Ctrl-C and SIGTERM into a request, so that a command can end with what it has. */
public final class Interrupt {
    private static final long GRACE_SECONDS = 5;
    private static final CountDownLatch FINISHED = new CountDownLatch(1);
    private static volatile boolean requested;
    private static volatile boolean watched;
    private static volatile int exitCode = ExitStatus.BROKEN.code();

    private Interrupt() {}

    /**
     * Returns the request, for a command that will poll it and then return within five seconds. A
     * command that never calls this ends at the signal.
     */
    public static BooleanSupplier watch() {
        watched = true;
        return () -> requested;
    }

    static void install() {
        Runtime.getRuntime().addShutdownHook(new Thread(Interrupt::onShutdown, "interrupt"));
    }

    static void exit(int code) {
        exitCode = code;
        FINISHED.countDown();
        System.exit(code);
    }

    private static void onShutdown() {
        if (!watched || FINISHED.getCount() == 0) {
            return;
        }
        requested = true;
        try {
            if (!FINISHED.await(GRACE_SECONDS, TimeUnit.SECONDS)) {
                System.err.println("Error: Interrupted, and the run did not wind down in time.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        // Only halt can replace the signal's exit code with the verdict.
        Runtime.getRuntime().halt(exitCode);
    }
}
