package org.jperftest.toolkit.firstrun;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.cli.ChildJvm;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** One end of one run, of ours or of stock's, in a process of its own. */
final class ToolProcess implements Resource {
    private static final int MOST_OUTPUT = 64 * 1024;
    private static final Duration TO_LISTEN = Duration.ofSeconds(10);
    private static final Pattern COVERAGE =
            Pattern.compile(", (?:every byte|(\\d+(?:\\.\\d+)?)% of their bytes) compared");
    private static final Pattern ROW =
            Pattern.compile("(?m)^ *\\d+(?:[ \\t]+\\d+(?:\\.\\d+)?){4,}[ \\t]*$");

    /**
     * Reads a process id, and ends that process when stdin closes, as it does if this JVM is
     * killed. A server that waits for its client would otherwise keep the port for ever.
     */
    private static final String WATCHDOG = "read -r pid && { read -r _; kill \"$pid\"; }";

    private final List<String> command;
    private final StringBuilder output = new StringBuilder();
    private final ChildJvm child;

    /** Starts it. {@code command} is how a user would type it. */
    ToolProcess(ProcessBuilder builder, List<String> command) {
        this.command = command;
        try (var undo = new CloseStack()) {
            Process shell = new ProcessBuilder("/bin/sh", "-c", WATCHDOG).start();
            undo.push(shell::destroy);
            child = undo.push(new ChildJvm(builder.redirectErrorStream(true), this::keep));
            shell.getOutputStream().write((child.process().pid() + "\n").getBytes(US_ASCII));
            shell.getOutputStream().flush();
            // The id may go to another process once this one has ended.
            var _ = child.process().onExit().thenRun(shell.toHandle()::destroyForcibly);
            undo.transfer();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private synchronized void keep(String line) {
        if (output.length() + line.length() < MOST_OUTPUT) {
            output.append(line).append('\n');
        }
    }

    /**
     * perftest's program for this test, if it is on the PATH and is not our own stand-in for it.
     */
    static Optional<Path> stock(TestKind kind) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, stockName(kind)))
                .filter(ToolProcess::isCompiled)
                .findFirst();
    }

    static String stockName(TestKind kind) {
        return "ib_" + kind.tool().replace('-', '_');
    }

    private static boolean isCompiled(Path program) {
        try (var in = Files.newInputStream(program)) {
            return Files.isExecutable(program)
                    && Arrays.equals(in.readNBytes(4), new byte[] {0x7f, 'E', 'L', 'F'});
        } catch (IOException _) {
            return false;
        }
    }

    /**
     * A stock client tries only once. An rdma_cm listener cannot be seen, so it gets two seconds.
     */
    void awaitListening(int port, boolean overCm) {
        long start = System.nanoTime();
        long limit = (overCm ? Duration.ofSeconds(2) : TO_LISTEN).toNanos();
        child.await(() -> System.nanoTime() - start > limit || (!overCm && isListening(port)));
    }

    private static boolean isListening(int port) {
        Pattern listener = Pattern.compile(":%04X 0+:0000 0A ".formatted(port));
        for (String table : List.of("/proc/net/tcp", "/proc/net/tcp6")) {
            try (var sockets = Files.lines(Path.of(table))) {
                if (sockets.anyMatch(listener.asPredicate())) {
                    return true;
                }
            } catch (IOException _) {
                // A kernel without IPv6 has no such table.
            }
        }
        return false;
    }

    /** Waits for its end, and ends it after {@code limit} or when told to stop. */
    FirstRunFile.Transcript finish(Duration limit, BooleanSupplier stop) {
        long start = System.nanoTime();
        child.await(() -> stop.getAsBoolean() || System.nanoTime() - start > limit.toNanos());
        int exit = child.stop();
        synchronized (this) {
            return new FirstRunFile.Transcript(command, exit, output.toString());
        }
    }

    /** The average bandwidth or the typical latency in perftest's table, which both kinds print. */
    static @Nullable Double figure(TestKind kind, String output) {
        Matcher row = ROW.matcher(output);
        return row.find()
                ? Double.valueOf(row.group().strip().split("\\s+", -1)[kind.isLatency() ? 4 : 3])
                : null;
    }

    /** What the verdict line says. Stock has none, and checks nothing. */
    static double bytesCheckedPercent(String output) {
        Matcher coverage = COVERAGE.matcher(output);
        if (!coverage.find()) {
            return 0;
        }
        return coverage.group(1) == null ? 100 : Double.parseDouble(coverage.group(1));
    }

    @Override
    public void close() {
        child.close();
    }
}
