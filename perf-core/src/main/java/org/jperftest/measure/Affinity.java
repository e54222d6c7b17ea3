package org.jperftest.measure;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import org.jperftest.connect.Failure;
import org.jperftest.plan.Syntax;
import org.jperftest.verbs.Resource;

/** Pins the calling thread to one processor. */
public final class Affinity {
    private static final MethodHandle GET = link("sched_getaffinity");
    private static final MethodHandle SET = link("sched_setaffinity");
    private static final int MASK_BYTES = Syntax.Cpus.MOST / Byte.SIZE;

    private Affinity() {}

    /** Pins the thread until the result is closed. Throws if it may not run there. */
    public static Resource pin(int cpu) {
        MemorySegment before = Arena.ofAuto().allocate(MASK_BYTES);
        MemorySegment only = Arena.ofAuto().allocate(MASK_BYTES);
        only.set(ValueLayout.JAVA_BYTE, cpu / Byte.SIZE, (byte) (1 << (cpu % Byte.SIZE)));
        if (!call(GET, before) || !call(SET, only)) {
            throw Failure.broken(
                    "Cannot run on processor " + cpu + ".",
                    "give --cpus only processors that are online and in this process's cpuset (see"
                            + " `lscpu`).");
        }
        return () -> call(SET, before);
    }

    private static boolean call(MethodHandle function, MemorySegment mask) {
        try {
            return (int) function.invokeExact(0, mask.byteSize(), mask) == 0;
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
