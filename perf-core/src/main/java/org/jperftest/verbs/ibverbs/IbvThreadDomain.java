package org.jperftest.verbs.ibverbs;

import static org.jperftest.verbs.ibverbs.ExtendedVerb.ALLOC_PARENT_DOMAIN;
import static org.jperftest.verbs.ibverbs.ExtendedVerb.ALLOC_TD;
import static org.jperftest.verbs.ibverbs.ExtendedVerb.DEALLOC_TD;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;
import org.jperftest.bindings.ibv_parent_domain_init_attr;
import org.jperftest.bindings.ibv_td_init_attr;
import org.jperftest.verbs.ThreadDomain;
import org.jspecify.annotations.Nullable;

/** A parent domain, which joins the device's protection domain to an {@code ibv_td}. */
final class IbvThreadDomain extends DeviceResource implements ThreadDomain {
    private final long threadDomain;

    private IbvThreadDomain(IbvDevice device, long parentDomain, long threadDomain) {
        super(device, Kind.THREAD_DOMAIN, parentDomain);
        this.threadDomain = threadDomain;
    }

    /** Null if the provider has none, or has run out of doorbell pages. */
    static @Nullable IbvThreadDomain tryCreate(IbvDevice device) {
        long context = device.context;
        if (!Stream.of(ALLOC_TD, DEALLOC_TD, ALLOC_PARENT_DOMAIN)
                .allMatch(verb -> verb.existsOn(context))) {
            return null;
        }
        try (var arena = Arena.ofConfined()) {
            long threadDomain =
                    ALLOC_TD.call(context, context, ibv_td_init_attr.allocate(arena).address());
            if (threadDomain == 0) {
                return null;
            }
            MemorySegment init = ibv_parent_domain_init_attr.allocate(arena);
            ibv_parent_domain_init_attr.pd(init, MemorySegment.ofAddress(device.protectionDomain));
            ibv_parent_domain_init_attr.td(init, MemorySegment.ofAddress(threadDomain));
            long parent = ALLOC_PARENT_DOMAIN.call(context, context, init.address());
            if (parent == 0) {
                DEALLOC_TD.call(context, threadDomain);
                return null;
            }
            return new IbvThreadDomain(device, parent, threadDomain);
        }
    }

    @Override
    void release() {
        DEALLOC_TD.call(device.context, threadDomain);
    }
}
