package org.jperftest.testing;

import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports for tests that run side by side. */
public final class Ports {
    /** Below the kernel's ephemeral ports, any of which a client could take before we listen. */
    private static final int FIRST = 20_000;

    private static final int COUNT = 12_000;
    private static final AtomicInteger NEXT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

    private Ports() {}

    /** A TCP port that is free now, and that this JVM has not handed out lately. */
    public static int free() {
        for (int tries = 0; tries < COUNT; tries++) {
            try (var socket = new ServerSocket(FIRST + NEXT.getAndIncrement() % COUNT)) {
                return socket.getLocalPort();
            } catch (IOException taken) {
                // The next one may be free.
            }
        }
        throw new IllegalStateException("No port is free.");
    }
}
