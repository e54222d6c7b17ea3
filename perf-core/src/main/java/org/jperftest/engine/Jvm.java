package org.jperftest.engine;

import static java.util.Objects.requireNonNullElse;

import com.sun.management.ThreadMXBean;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jperftest.result.JvmActivity;
import org.jspecify.annotations.Nullable;

/** What this JVM does besides measuring: collecting, compiling and allocating. */
public final class Jvm {
    private static final @Nullable CompilationMXBean COMPILER =
            ManagementFactory.getCompilationMXBean();
    private static final List<GarbageCollectorMXBean> COLLECTORS =
            ManagementFactory.getGarbageCollectorMXBeans();
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final long LONGEST_WAIT_NANOS = 200_000_000;
    private static final long NAP_NANOS = 1_000_000;

    private Jvm() {}

    static boolean hasJit() {
        return COMPILER != null;
    }

    /** The time that the JIT has spent on finished compilations. */
    public static long compilationMillis() {
        return COMPILER == null ? 0 : COMPILER.getTotalCompilationTime();
    }

    /** The totals since the JVM started. */
    public static JvmActivity activity() {
        long pauses = 0;
        long millis = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) {
            // ZGC and Shenandoah report their concurrent cycles apart from their pauses.
            if (!collector.getName().endsWith("Cycles")) {
                pauses += collector.getCollectionCount();
                millis += collector.getCollectionTime();
            }
        }
        return new JvmActivity(pauses, millis, compilationMillis(), 0, 0);
    }

    public static JvmActivity activitySince(JvmActivity before, long allocatedBytes) {
        JvmActivity now = activity();
        return new JvmActivity(
                now.gcPauses() - before.gcPauses(),
                now.gcMillis() - before.gcMillis(),
                now.compilationMillis() - before.compilationMillis(),
                allocatedBytes,
                0);
    }

    public static long allocatedByThisThread() {
        return THREADS.getCurrentThreadAllocatedBytes();
    }

    static long cpuNanosOfThisThread() {
        return THREADS.getCurrentThreadCpuTime();
    }

    /** Sleeps while a compiler thread has work, which on one core is the only way it gets done. */
    public static void awaitCompilers() {
        awaitCompilers(LONGEST_WAIT_NANOS);
    }

    public static void awaitCompilers(long limitNanos) {
        long start = System.nanoTime();
        List<String> compilers = hasJit() ? compilerThreads() : List.of();
        for (String stat : compilers) {
            while (readStat(stat).contains(") R ") && System.nanoTime() - start < limitNanos) {
                LockSupport.parkNanos(NAP_NANOS);
            }
        }
    }

    /**
     * The /proc stat files of the JIT's threads. The JVM itself does not say whether a compilation
     * is under way.
     */
    private static List<String> compilerThreads() {
        var stats = new ArrayList<String>();
        for (String task : requireNonNullElse(new File("/proc/self/task").list(), new String[0])) {
            String stat = "/proc/self/task/" + task + "/stat";
            if (readStat(stat).contains(" CompilerThre")) {
                stats.add(stat);
            }
        }
        return stats;
    }

    private static String readStat(String path) {
        try (var stat = new FileInputStream(path)) {
            return new String(stat.readNBytes(48), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            return ""; // The thread has ended.
        }
    }
}
