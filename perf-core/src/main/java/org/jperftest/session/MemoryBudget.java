package org.jperftest.session;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.engine.Geometry;
import org.jperftest.result.Failure;
import org.jperftest.spec.Plan;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Memlock;

/** The memory that a node's tests may hold together. */
public final class MemoryBudget {
    /** A test below this is not worth the time that asking the kernel and the cgroup takes. */
    private static final long SURELY_THERE = 320L << 20;

    private final long whole;
    private long left;

    MemoryBudget(long bytes) {
        whole = bytes;
        left = bytes;
    }

    /**
     * Fits one end's pools and queues into its share, and reserves them until {@code user} closes.
     *
     * @param ends how many share this budget and the process's memlock limit
     * @param peerOnHost whether the peer takes its memory from this host too
     */
    synchronized Geometry reserve(
            Plan plan,
            Device device,
            int largestSize,
            int pageBytes,
            int ends,
            boolean peerOnHost,
            CloseStack user) {
        long lockable = Long.MAX_VALUE;
        // The GPU's driver pins a pool and its view, and that does not count against the limit.
        if (device.supports(Capability.PINS_MEMORY) && plan.memory().gpu() == null) {
            lockable =
                    Math.min(
                            Memlock.remaining().orElse(lockable),
                            Memlock.limit().orElse(lockable) / ends);
        }
        var limits = new Geometry.MemoryLimits(lockable, Math.min(whole / ends, left));
        Geometry geometry = Geometry.fit(plan, device.info(), largestSize, pageBytes, limits);
        long bytes = geometry.totalBytes();
        long needed = peerOnHost ? 2 * bytes : bytes;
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
