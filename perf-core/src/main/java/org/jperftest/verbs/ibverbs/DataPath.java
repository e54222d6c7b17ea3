package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Calls a provider's post and poll functions. They have no symbol, only a slot in the context's ops
 * table, and they never block, so the call is critical: it skips the thread's state transition.
 */
final class DataPath {
    @SuppressWarnings("restricted")
    private static final MethodHandle CALL =
            Linker.nativeLinker()
                    .downcallHandle(
                            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG),
                            Linker.Option.critical(false));

    private DataPath() {}

    static int call(MemorySegment function, long queue, long second, long third) {
        try {
            return (int) CALL.invokeExact(function, queue, second, third);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a downcall throws no checked exception", e);
        }
    }
}
