package org.jperftest.engine;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import org.jperftest.host.PlatformThread;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Resource;

/** Keeps threads on certain processors. */
public final class Affinity {
    private static final MethodHandle GET = link("sched_getaffinity");
    private static final MethodHandle SET = link("sched_setaffinity");

    private static final MethodHandle SET_POLICY = link("sched_setscheduler");
    private static final int SCHED_IDLE = 5;
    private static final int MOST_CPUS = 4096;
    private static final int MASK_BYTES = MOST_CPUS / Byte.SIZE;

    private Affinity() {}

    /** Pins the thread until the result is closed. Throws if it may not run there. */
    public static Resource pin(int cpu) {
        return set(List.of(cpu));
    }

    /**
     * Keeps the thread, and those that it starts, within these processors until the result is
     * closed. Does nothing for none, or on a virtual thread, whose carrier is not its own.
     */
    public static Resource confine(List<Integer> cpus) {
        return cpus.isEmpty() || Thread.currentThread().isVirtual() ? () -> {} : set(cpus);
    }

    /**
     * Runs a task of a thread that has called {@link #confine}. A virtual one borrows a platform
     * thread for it.
     */
    public static <T> T within(List<Integer> cpus, Supplier<T> task) {
        if (cpus.isEmpty() || !Thread.currentThread().isVirtual()) {
            return task.get();
        }
        return PlatformThread.call(
                "jperftest-set-up",
                () -> {
                    try (var _ = set(cpus)) {
                        return task.get();
                    }
                });
    }

    /** The processors that the calling thread may run on, ascending. */
    public static List<Integer> allowed() {
        MemorySegment mask = Arena.ofAuto().allocate(MASK_BYTES);
        return call(GET, mask) == 0
                ? BitSet.valueOf(mask.asByteBuffer()).stream().boxed().toList()
                : List.of();
    }

    /**
     * Has the calling thread give way to any other. Where a sandbox forbids that, it stays as it
     * is.
     */
    static void runOnlyWhenIdle() {
        int _ = call(SET_POLICY, SCHED_IDLE, Arena.ofAuto().allocate(ValueLayout.JAVA_INT));
    }

    private static Resource set(List<Integer> cpus) {
        var bits = new BitSet();
        cpus.forEach(bits::set);
        MemorySegment before = Arena.ofAuto().allocate(MASK_BYTES);
        MemorySegment only =
                Arena.ofAuto()
                        .allocate(MASK_BYTES)
                        .copyFrom(MemorySegment.ofArray(bits.toByteArray()));
        if (call(GET, before) != 0 || call(SET, only) != 0) {
            throw Failure.broken(
                    "Cannot run on processor " + cpus.getFirst() + ".",
                    "give --cpus only processors that are online and in this process's cpuset (see"
                            + " `lscpu`).");
        }
        return () -> call(SET, before);
    }

    private static int call(MethodHandle function, MemorySegment mask) {
        return call(function, mask.byteSize(), mask);
    }

    private static int call(MethodHandle function, long number, MemorySegment argument) {
        try {
            return (int) function.invokeExact(0, number, argument);
        } catch (Throwable e) {
            throw new AssertionError("a downcall does not throw", e);
        }
    }

    @SuppressWarnings("restricted")
    private static MethodHandle link(String name) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(
                linker.defaultLookup().findOrThrow(name),
                FunctionDescriptor.of(
                        ValueLayout.JAVA_INT,
                        ValueLayout.JAVA_INT,
                        ValueLayout.JAVA_LONG,
                        ValueLayout.ADDRESS));
    }
}
