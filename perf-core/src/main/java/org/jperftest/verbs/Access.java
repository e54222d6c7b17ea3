package org.jperftest.verbs;

/** Rights on a memory region; the remote ones also apply to a queue pair. */
public enum Access {
    LOCAL_WRITE,
    REMOTE_WRITE,
    REMOTE_READ,
    REMOTE_ATOMIC,
    /** Lets the adapter reorder its PCIe writes. Never for memory that is polled. */
    RELAXED_ORDERING,
    /** Pins nothing: the adapter faults pages in. Needs {@link Capability#ON_DEMAND_PAGING}. */
    ON_DEMAND
}
