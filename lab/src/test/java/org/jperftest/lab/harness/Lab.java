package org.jperftest.lab.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jperftest.testing.Outcome;
import org.jperftest.toolkit.Jperftest;

/** Where a lab test runs, and our commands run in the test's own JVM. */
public final class Lab {
    /** How long any wait lasts unless the test says otherwise. */
    public static final Duration DEADLINE = Duration.ofMinutes(2);

    static final String TAG_PROPERTY = "jperftest.lab";
    private static final Duration POLL = Duration.ofMillis(25);
    private static final String LISTEN_STATE = "0A";

    private Lab() {}

    /** Whether this is the guest, as opposed to the host with simnic. */
    public static boolean inGuest() {
        return "rxe".equals(System.getProperty(TAG_PROPERTY)) || isIwarp();
    }

    /** Whether the guest's device is siw0, not rxe0. */
    public static boolean isIwarp() {
        return "siw".equals(System.getProperty(TAG_PROPERTY));
    }

    /** The adapter that simnic stands for in this JVM and its children; empty if none. */
    public static String profile() {
        return System.getenv().getOrDefault("SIMNIC_PROFILE", "");
    }

    /** What the tests of this JVM run on. */
    static String title() {
        return switch (System.getProperty(TAG_PROPERTY)) {
            case "gpu" -> "the host's GPU";
            case "bundle" -> "the bundle";
            case "simgpu" -> "simnic0 with simulated GPUs";
            default -> device();
        };
    }

    public static String device() {
        if (isIwarp()) {
            return "siw0";
        }
        return inGuest() ? "rxe0" : "simnic0";
    }

    /** The address that a client gives to reach a server on {@link #device}. */
    public static String address() {
        return inGuest() ? "192.0.2.1" : "127.0.0.1";
    }

    /** The checkout. */
    public static Path home() {
        return Path.of(System.getProperty("jperftest.home"));
    }

    /** Runs one of our commands in this JVM. */
    public static Outcome run(String command, String... args) {
        return Outcome.of(Jperftest.command(command), args);
    }

    /** The same on a thread of its own, for a server. */
    public static CompletableFuture<Outcome> inBackground(String command, String... args) {
        return Outcome.inBackground(Jperftest.command(command), args);
    }

    /** Waits until a server of this JVM listens on the TCP port; fails at once if it ends. */
    public static void awaitListening(int port, CompletableFuture<Outcome> server) {
        await(
                "a listener on port " + port,
                () -> isListening(port),
                server::isDone,
                () -> String.valueOf(server.getNow(null)));
    }

    /**
     * Reads the kernel's tables, because a server would report a probe, and stock would take it for
     * its client.
     */
    public static boolean isListening(int port) {
        String suffix = ":%04X".formatted(port);
        return List.of("/proc/net/tcp", "/proc/net/tcp6").stream()
                .map(Path::of)
                .filter(Files::exists)
                .flatMap(table -> read(table).lines().skip(1))
                .map(line -> line.trim().split(" +", -1))
                .anyMatch(row -> row[1].endsWith(suffix) && row[3].equals(LISTEN_STATE));
    }

    /** Polls until the condition holds, for at most {@link #DEADLINE}. */
    public static void await(String what, BooleanSupplier condition) {
        await(what, condition, () -> false, () -> "");
    }

    /** The same, failing with the output as soon as what it waits for has ended. */
    public static void await(
            String what,
            BooleanSupplier condition,
            BooleanSupplier ended,
            Supplier<String> output) {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (true) {
            // Asked first, so that what a process did just before its end still counts.
            boolean hopeless = ended.getAsBoolean() || System.nanoTime() - deadline > 0;
            if (condition.getAsBoolean()) {
                return;
            }
            if (hopeless || Thread.currentThread().isInterrupted()) {
                throw new AssertionError("Waited in vain for " + what + "\n" + output.get());
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    /** Unlike {@link Files#readString}, this bears output that stops inside a character. */
    static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
