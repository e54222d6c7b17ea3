package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import org.jperftest.bindings.libc_h;

/** C error numbers. */
final class Errno {
    private static final StructLayout STATE = Linker.Option.captureStateLayout();
    private static final long OFFSET = STATE.byteOffset(groupElement("errno"));
    private static final ThreadLocal<MemorySegment> CAPTURED =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(STATE));

    private Errno() {}

    static MemorySegment captureState() {
        return CAPTURED.get();
    }

    /** What this thread's latest {@link NativeFunction} left in errno. */
    static int last() {
        return CAPTURED.get().get(JAVA_INT, OFFSET);
    }

    /** Some providers and all rdma_cm events negate the number. */
    static String text(int errno) {
        return NativeMemory.string(NativeFunction.STRERROR.call(Math.abs(errno)));
    }

    static String remedy(int errno) {
        if (errno == libc_h.EACCES() || errno == libc_h.EPERM()) {
            return "give this user, or this container, access to the files in /dev/infiniband.";
        }
        if (errno == libc_h.EMFILE()) {
            return "raise the limit on open files (ulimit -n).";
        }
        if (errno == libc_h.EOPNOTSUPP()) {
            return "use a device that has this feature (see `jperftest devices`).";
        }
        return "check the device with `jperftest devices`, and read the kernel log (dmesg).";
    }
}
