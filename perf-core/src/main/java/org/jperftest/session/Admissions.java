package org.jperftest.session;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jperftest.channel.Link;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;

/** The right to run a test, which only so many clients have at a time. */
final class Admissions {
    /** A client knows that its test is over, or is killed, a moment before the server does. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    private static final long NAP_MILLIS = 200;

    private final int clients;
    private final Semaphore free;
    private final Duration longestTeardown;

    /** The clients that are admitted, and whether only their teardown is left. */
    private final Map<Link, Boolean> admitted = new ConcurrentHashMap<>();

    Admissions(int clients, Duration longestTeardown) {
        this.clients = clients;
        this.free = new Semaphore(clients);
        this.longestTeardown = longestTeardown;
    }

    /**
     * Waits for a test that is being torn down, running {@code meanwhile} now and then.
     *
     * @throws Failure if the server is busy
     */
    void admit(Link client, Runnable meanwhile) {
        long start = System.nanoTime();
        try {
            do {
                if (free.tryAcquire(NAP_MILLIS, TimeUnit.MILLISECONDS)) {
                    admitted.put(client, false);
                    return;
                }
                meanwhile.run();
            } while (System.nanoTime() - start
                    < (admitted.containsValue(true) ? longestTeardown : GRACE).toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw Failure.of(
                Problem.Kind.BUSY,
                "The server is busy with "
                        + (clients == 1
                                ? "another client's test."
                                : clients + " other clients' tests."),
                "try again when that has ended, or give `jperftest serve` more --clients.");
    }

    /** Says that only the teardown is left, if this client was admitted. */
    void ending(Link client) {
        admitted.replace(client, true);
    }

    /** Frees the client's place, if it has one. */
    void release(Link client) {
        if (admitted.remove(client) != null) {
            free.release();
        }
    }
}
