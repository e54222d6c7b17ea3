package org.jperftest.toolkit.serve;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Prints lines on a thread of its own, so that a pipe that nobody reads stops no test. */
final class QueuedLines implements Resource {
    /** Past this much unprinted text the oldest lines are left out, and a line says how many. */
    static final int MOST_CHARS = 4 << 20;

    private static final Duration TO_DRAIN = Duration.ofSeconds(1);

    private final Queue<String> lines = new ArrayDeque<>();
    private final Runnable abandon;
    private final Thread printer;
    private int chars;
    private long leftOut;
    private boolean closed;

    /**
     * @param abandon runs at the close if the writer is stuck, when flushing it would block too
     */
    QueuedLines(PrintWriter writer, Runnable abandon) {
        this.abandon = abandon;
        printer = Thread.ofPlatform().daemon().name("log").start(() -> print(writer));
    }

    synchronized void add(String line) {
        lines.add(line);
        chars += line.length();
        while (chars > MOST_CHARS) {
            chars -= lines.remove().length();
            leftOut++;
        }
        notifyAll();
    }

    private void print(PrintWriter writer) {
        try {
            for (String line; (line = next()) != null; ) {
                writer.println(line);
                writer.flush();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized @Nullable String next() throws InterruptedException {
        while (lines.isEmpty() && !closed) {
            wait();
        }
        if (leftOut > 0) {
            String gap = leftOut + " lines are left out here, because nobody read this output.";
            leftOut = 0;
            return gap;
        }
        String line = lines.poll();
        chars -= line == null ? 0 : line.length();
        return line;
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        try {
            if (!printer.join(TO_DRAIN)) {
                abandon.run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
