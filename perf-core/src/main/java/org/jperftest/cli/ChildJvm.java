package org.jperftest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Resource;

/** Supervises a JVM that a command has started: reads its messages, waits for it, and ends it. */
public final class ChildJvm implements Resource {
    private static final Duration POLL = Duration.ofMillis(200);

    /** Within the five seconds that this process has itself after Ctrl-C. */
    private static final Duration TO_WIND_DOWN = Duration.ofSeconds(3);

    private final Process process;
    private final Thread reader;

    /**
     * Starts the JVM.
     *
     * @param messages gets each line of its stderr, and of its stdout if the builder merges the two
     */
    public ChildJvm(ProcessBuilder builder, Consumer<String> messages) {
        try {
            process = builder.start();
        } catch (IOException e) {
            throw Failure.broken(
                    "Cannot start a new JVM: " + e.getMessage() + ".",
                    "if jperftest or its Java has been replaced meanwhile, start it again.");
        }
        BufferedReader lines =
                builder.redirectErrorStream()
                        ? process.inputReader(UTF_8)
                        : process.errorReader(UTF_8);
        reader = Thread.ofPlatform().daemon().name("child-jvm").start(() -> read(lines, messages));
    }

    private static void read(BufferedReader lines, Consumer<String> messages) {
        try (lines) {
            for (String line; (line = lines.readLine()) != null; ) {
                messages.accept(line);
            }
        } catch (IOException _) {
            // The JVM has ended, and its exit code says how.
        }
    }

    /** For its stdin and stdout. */
    public Process process() {
        return process;
    }

    /** Waits for its end, and returns false if {@code stop} said to give up first. */
    public boolean await(BooleanSupplier stop) {
        while (!endsWithin(POLL)) {
            if (stop.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    /** Sends SIGTERM, at which our commands end with the verdict that they have so far. */
    public void interrupt() {
        // Process.destroy would close the pipes too, and lose its last messages.
        process.descendants().forEach(ProcessHandle::destroy);
        process.toHandle().destroy();
    }

    /** Gives it this long to end, kills it if it does not, and returns its exit code. */
    public int endWithin(Duration grace) {
        if (!endsWithin(grace)) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.toHandle().destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
        int exit = process.onExit().join().exitValue();
        try {
            reader.join(TO_WIND_DOWN);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return exit;
    }

    /** Interrupts it if it still runs, and returns its exit code once its messages are read. */
    public int stop() {
        if (process.isAlive()) {
            interrupt();
        }
        return endWithin(TO_WIND_DOWN);
    }

    private boolean endsWithin(Duration time) {
        try {
            return process.waitFor(time);
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
            return true;
        }
    }

    @Override
    public void close() {
        stop();
    }
}
