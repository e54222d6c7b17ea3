package org.jperftest.lab.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jperftest.testing.Outcome;

/** A running {@link Program}. Closing it kills it and its descendants. */
public final class Subprocess implements AutoCloseable {
    private final String name;
    private final Process process;
    private final Path out;
    private final Path err;

    private Subprocess(String name, Process process, Path out, Path err) {
        this.name = name;
        this.process = process;
        this.out = out;
        this.err = err;
    }

    static Subprocess start(ProcessBuilder builder, String name) {
        try {
            Path out = outputFile();
            Path err = outputFile();
            builder.redirectOutput(out.toFile()).redirectError(err.toFile());
            return new Subprocess(name, builder.start(), out, err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Stdout so far. */
    public String out() {
        return Lab.read(out);
    }

    /** Stderr so far. */
    public String err() {
        return Lab.read(err);
    }

    /** Waits for the end, for at most {@link Lab#DEADLINE}. */
    public Outcome await() {
        return await(Lab.DEADLINE);
    }

    public Outcome await(Duration deadline) {
        try {
            if (!process.waitFor(deadline)) {
                throw new AssertionError("No end after " + deadline.toSeconds() + " s: " + this);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("Interrupted while waiting for " + this, e);
        }
        return new Outcome(process.exitValue(), out(), err());
    }

    /**
     * Waits until stdout or stderr holds the text. A C program holds its stdout back until it ends,
     * unless it is started through {@code stdbuf -oL}.
     */
    public Subprocess awaitOutput(String text) {
        return awaitThat("'" + text + "'", () -> out().contains(text) || err().contains(text));
    }

    /** Waits until the TCP port listens, without connecting to it. */
    public Subprocess awaitListening(int port) {
        return awaitThat("a listener on port " + port, () -> Lab.isListening(port));
    }

    /** Waits until the condition holds; fails at once, with the output, if the process ends. */
    public Subprocess awaitThat(String what, BooleanSupplier condition) {
        try {
            Lab.await(what, condition, () -> !isAlive(), this::toString);
            return this;
        } catch (AssertionError e) {
            // `try (var server = program.start().awaitListening(port))` does not own it yet.
            close();
            throw e;
        }
    }

    /** Sends a signal by its name: INT, TERM, KILL, STOP, CONT. */
    public Subprocess signal(String signal) {
        Program.of("sh", "-c", "kill -s \"$0\" \"$1\"", signal, pid()).run().expect(0);
        return this;
    }

    @Override
    public void close() {
        if (process.isAlive()) {
            var descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
    }

    @Override
    public String toString() {
        String state = isAlive() ? "running" : "exit " + process.exitValue();
        return "%s (%s)%n%s%s".formatted(name, state, out(), err());
    }

    private static Path outputFile() throws IOException {
        Path file = Files.createTempFile("lab", ".txt");
        file.toFile().deleteOnExit();
        return file;
    }
}
