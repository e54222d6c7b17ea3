package org.jperftest.verbs.ibverbs;

import java.lang.foreign.MemorySegment;
import org.jperftest.bindings.ibv_context;
import org.jperftest.bindings.verbs_context;

/**
 * The verbs that have no symbol. {@code verbs.h} reaches them inline, through a table that lies in
 * front of the {@code ibv_context} and has grown backwards with each release.
 */
enum ExtendedVerb {
    QUERY_DEVICE_EX(verbs_context.query_device_ex$offset()),
    CREATE_QP_EX(verbs_context.create_qp_ex$offset()),
    ALLOC_TD(verbs_context.alloc_td$offset()),
    DEALLOC_TD(verbs_context.dealloc_td$offset()),
    ALLOC_PARENT_DOMAIN(verbs_context.alloc_parent_domain$offset());

    /** An {@code ibv_context} embeds a pthread mutex, which is this much longer on aarch64. */
    private static final int MUTEX_GROWTH = "aarch64".equals(System.getProperty("os.arch")) ? 8 : 0;

    /** {@code __VERBS_ABI_IS_EXTENDED}. */
    private static final long HAS_TABLE = -1;

    private final long offset;

    ExtendedVerb(long offset) {
        this.offset = offset;
    }

    /** A provider may have the function and still answer EOPNOTSUPP. */
    boolean existsOn(long context) {
        if (NativeMemory.getLong(context + ibv_context.abi_compat$offset() + MUTEX_GROWTH)
                != HAS_TABLE) {
            return false;
        }
        long tableBytes = field(context, verbs_context.sz$offset());
        return tableBytes >= verbs_context.sizeof() + MUTEX_GROWTH - offset
                && field(context, offset) != 0;
    }

    /** Only where it {@link #existsOn exists}. Sets {@link Errno#last}. */
    long call(long context, long... arguments) {
        return NativeFunction.call(MemorySegment.ofAddress(field(context, offset)), arguments);
    }

    private static long field(long context, long offset) {
        return NativeMemory.getLong(context - verbs_context.context$offset() + offset);
    }
}
