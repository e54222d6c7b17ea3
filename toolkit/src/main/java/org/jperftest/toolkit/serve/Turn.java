package org.jperftest.toolkit.serve;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import org.jperftest.connect.Failure;
import org.jperftest.connect.Link;
import org.jspecify.annotations.Nullable;

/** The right to run a test, which one client has at a time. */
final class Turn {
    /** A client knows that its test is over, or is killed, a moment before the server does. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final long NAP_MILLIS = 200;

    private final Semaphore free = new Semaphore(1);
    private final Duration longestTeardown;
    private volatile @Nullable Link holder;
    private volatile boolean ending;

    Turn(Duration longestTeardown) {
        this.longestTeardown = longestTeardown;
    }

    /**
     * Waits for a test that is being torn down, running {@code meanwhile} now and then.
     *
     * @throws Failure if the server is busy
     */
    void take(Link client, Runnable meanwhile) {
        long start = System.nanoTime();
        try {
            do {
                if (free.tryAcquire(NAP_MILLIS, MILLISECONDS)) {
                    ending = false;
                    holder = client;
                    return;
                }
                meanwhile.run();
            } while (System.nanoTime() - start < (ending ? longestTeardown : GRACE).toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw Failure.broken(
                "The server is busy with another client's test.",
                "try again when that has ended, or start a second server on another port.");
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isHeldBy(Link client) {
        return holder == client;
    }

    /** Says that only the teardown is left, if this client has the turn. */
    void ending(Link client) {
        if (isHeldBy(client)) {
            ending = true;
        }
    }

    /** Frees the turn, if this client has it. */
    void release(Link client) {
        if (isHeldBy(client)) {
            holder = null;
            free.release();
        }
    }
}
