package org.jperftest.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jperftest.verbs.Resource;

/** One line on stderr that a background thread redraws. It shows only on a terminal. */
public final class ProgressLine implements Resource {
    private static final String ERASE = "\r\u001b[K";
    private static final int BAR_WIDTH = 24;
    private static final long REDRAW_NANOS = 250_000_000;

    private final PrintWriter err;
    private boolean drawn;
    private volatile boolean closed;

    /** Starts drawing {@code text}, which another thread will call; empty text shows nothing. */
    public ProgressLine(PrintWriter err, Supplier<String> text) {
        this.err = err;
        if (stderrIsTerminal()) {
            Thread.ofPlatform().daemon().name("progress").start(() -> redrawUntilClosed(text));
        }
    }

    /** A bar and a percentage for a fraction from 0 to 1. */
    public static String bar(double fraction) {
        double done = Math.clamp(fraction, 0, 1);
        int filled = (int) (done * BAR_WIDTH);
        return "[%s%s] %3d%%"
                .formatted("#".repeat(filled), ".".repeat(BAR_WIDTH - filled), (int) (done * 100));
    }

    /** Erases the line and keeps it away while {@code printing} runs. */
    public synchronized void above(Runnable printing) {
        if (drawn) {
            err.print(ERASE);
            err.flush();
            drawn = false;
        }
        printing.run();
    }

    @Override
    public void close() {
        above(() -> closed = true);
    }

    private void redrawUntilClosed(Supplier<String> text) {
        while (!closed) {
            LockSupport.parkNanos(REDRAW_NANOS);
            draw(text.get());
        }
    }

    private synchronized void draw(String line) {
        if (!closed && (drawn || !line.isEmpty())) {
            err.print(ERASE + line);
            err.flush();
            drawn = !line.isEmpty();
        }
    }

    // System.console() speaks only for stdin and stdout, and stdout is often redirected.
    private static boolean stderrIsTerminal() {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
        } catch (IOException e) {
            return false;
        }
    }
}
