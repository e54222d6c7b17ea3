package org.jperftest.session;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongFunction;
import org.jperftest.engine.Geometry;
import org.jperftest.result.Failure;
import org.jperftest.verbs.CloseStack;

/** The memory that a node's tests may hold together. */
public final class MemoryBudget {
    /** A test below this is not worth the time that asking the kernel and the cgroup takes. */
    private static final long SURELY_THERE = 320L << 20;

    private long left;

    MemoryBudget(long bytes) {
        left = bytes;
    }

    /**
     * Reserves one end's pools and queues until {@code user} closes.
     *
     * @param fitting fits the end into so many bytes, or throws
     * @param endsOnHost 2 if the peer takes its memory from this host too
     */
    public synchronized Geometry reserve(
            LongFunction<Geometry> fitting, int endsOnHost, CloseStack user) {
        Geometry geometry = fitting.apply(left);
        long bytes = geometry.totalBytes();
        long needed = bytes * endsOnHost;
        long available = needed > SURELY_THERE ? availableOnHost() : Long.MAX_VALUE;
        if (needed > available) {
            throw Failure.unsupported(
                    "The test needs "
                            + (needed >> 20)
                            + " MiB of memory on this host, and "
                            + (available >> 20)
                            + " MiB are available.",
                    "lower -s, -q, the depths or --pool-memory.");
        }
        left -= bytes;
        user.push(() -> release(bytes));
        return geometry;
    }

    private synchronized void release(long bytes) {
        left += bytes;
    }

    /**
     * Free memory leaves out the page cache, which the kernel would give up, so MemAvailable is
     * read.
     */
    private static long availableOnHost() {
        long container =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                        .getTotalMemorySize();
        try (var lines = Files.lines(Path.of("/proc/meminfo"))) {
            return lines.filter(line -> line.startsWith("MemAvailable:"))
                    .mapToLong(
                            line ->
                                    Math.min(
                                            container,
                                            1024 * Long.parseLong(line.replaceAll("\\D", ""))))
                    .findFirst()
                    .orElse(container);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
