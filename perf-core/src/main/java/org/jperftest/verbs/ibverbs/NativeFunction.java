package org.jperftest.verbs.ibverbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.Locale;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * The C functions of the control path, each looked up at its first call.
 *
 * <p>The generated wrappers lose errno, and each of their shapes takes milliseconds to link. All of
 * these functions take at most six integers or pointers, which travel in the same registers
 * whatever their width, so one handle serves them all. A test holds this table against the
 * generated descriptors.
 */
enum NativeFunction {
    MMAP(6),
    MUNMAP(2),
    MADVISE(3),
    POLL(3),
    FCNTL(3),
    STRERROR(1),
    IF_INDEXTONAME(2),

    IBV_GET_DEVICE_LIST(1),
    IBV_FREE_DEVICE_LIST(1),
    IBV_OPEN_DEVICE(1),
    IBV_CLOSE_DEVICE(1),
    IBV_GET_ASYNC_EVENT(2),
    IBV_ACK_ASYNC_EVENT(1),
    IBV_QUERY_DEVICE(2),
    IBV_QUERY_PORT(3),
    IBV_QUERY_GID(4),
    _IBV_QUERY_GID_EX(6),
    IBV_ALLOC_PD(1),
    IBV_DEALLOC_PD(1),
    IBV_REG_MR_IOVA2(5),
    IBV_REG_DMABUF_MR(6),
    IBV_DEREG_MR(1),
    IBV_CREATE_COMP_CHANNEL(1),
    IBV_DESTROY_COMP_CHANNEL(1),
    IBV_CREATE_CQ(5),
    IBV_DESTROY_CQ(1),
    IBV_GET_CQ_EVENT(3),
    IBV_ACK_CQ_EVENTS(2),
    IBV_CREATE_SRQ(2),
    IBV_DESTROY_SRQ(1),
    IBV_CREATE_QP(2),
    IBV_MODIFY_QP(3),
    IBV_QUERY_QP(4),
    IBV_DESTROY_QP(1),
    IBV_CREATE_AH(2),
    IBV_CREATE_AH_FROM_WC(4),
    IBV_DESTROY_AH(1),

    RDMA_CREATE_EVENT_CHANNEL(0),
    RDMA_DESTROY_EVENT_CHANNEL(1),
    RDMA_GET_CM_EVENT(2),
    RDMA_ACK_CM_EVENT(1),
    RDMA_EVENT_STR(1),
    RDMA_CREATE_ID(4),
    RDMA_DESTROY_ID(1),
    RDMA_MIGRATE_ID(2),
    RDMA_SET_OPTION(5),
    RDMA_BIND_ADDR(2),
    RDMA_LISTEN(2),
    RDMA_RESOLVE_ADDR(4),
    RDMA_RESOLVE_ROUTE(2),
    RDMA_CREATE_QP(3),
    RDMA_CREATE_QP_EX(2),
    RDMA_DESTROY_QP(1),
    RDMA_INIT_QP_ATTR(3),
    RDMA_CONNECT(2),
    RDMA_ESTABLISH(1),
    RDMA_ACCEPT(2),
    RDMA_REJECT(3),
    RDMA_DISCONNECT(1),
    RDMA_JOIN_MULTICAST(3),
    RDMA_LEAVE_MULTICAST(2);

    private static final int REGISTERS = 6;

    /** Links on first use, so that a host without the libraries pays nothing. */
    private static final class Downcall {
        @SuppressWarnings("restricted")
        static final MethodHandle HANDLE =
                Linker.nativeLinker()
                        .downcallHandle(
                                FunctionDescriptor.of(
                                        JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
                                        JAVA_LONG, JAVA_LONG),
                                Linker.Option.captureCallState("errno"));
    }

    final int arity;

    @SuppressWarnings("ImmutableEnumChecker") // a cache of what the process has linked
    private volatile @Nullable MemorySegment address;

    NativeFunction(int arity) {
        this.arity = arity;
    }

    String symbol() {
        return name().toLowerCase(Locale.ROOT);
    }

    NativeLibrary library() {
        if (name().startsWith("RDMA_")) {
            return NativeLibrary.RDMACM;
        }
        return name().contains("IBV_") ? NativeLibrary.IBVERBS : NativeLibrary.LIBC;
    }

    /** Whether the installed library is recent enough to have it. */
    boolean exists() {
        return address != null || library().load().find(symbol()).isPresent();
    }

    /** Calls a function that returns a pointer, or nothing. Sets {@link Errno#last}. */
    long call(long... arguments) {
        if (arguments.length != arity) {
            throw new IllegalArgumentException(symbol() + " takes " + arity + " arguments");
        }
        MemorySegment function = address;
        if (function == null) {
            function = library().find(symbol());
            address = function;
        }
        return call(function, arguments);
    }

    /** Calls a function that returns an {@code int}. */
    int callInt(long... arguments) {
        return (int) call(arguments);
    }

    /** Calls a function that returns 0, and on failure -1 or the error number itself. */
    void require(String action, long... arguments) {
        int result = callInt(arguments);
        if (result != 0) {
            throw failure(action, result == -1 ? Errno.last() : result);
        }
    }

    /** Calls a function that returns a new object, and on failure NULL. */
    long create(String action, long... arguments) {
        long pointer = call(arguments);
        if (pointer == 0) {
            throw failure(action, Errno.last());
        }
        return pointer;
    }

    /** Calls through a pointer, which may block. */
    static long call(MemorySegment function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, REGISTERS);
        try {
            return (long)
                    Downcall.HANDLE.invokeExact(
                            function, Errno.captureState(), a[0], a[1], a[2], a[3], a[4], a[5]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a downcall throws no checked exception", e);
        }
    }

    /** For example {@code Cannot open mlx5_0 (ibv_open_device: Permission denied).} */
    String describe(String action, int errno) {
        return "Cannot " + action + " (" + symbol() + ": " + Errno.text(errno) + ").";
    }

    /** A failure with the remedy that the error number alone suggests. */
    VerbsException failure(String action, int errno) {
        return new VerbsException(describe(action, errno), Errno.remedy(errno));
    }
}
