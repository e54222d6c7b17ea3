package org.jperftest.verbs;

/** What only some devices do. */
public enum Capability {
    /** {@link Device#register} takes a caller's own memory. */
    REGISTER_MEMORY,
    /** {@link Device#allocateHugePages} works, if the host has huge pages free. */
    HUGE_PAGES,
    SHARED_RECEIVE_QUEUE,
    /** {@link Device#createCompletionChannel} works. */
    EVENTS,
    /** Memory regions count against the memlock limit. */
    PINS_MEMORY,
    /** {@link Access#ON_DEMAND} works, for the requests of {@link Device#supportsOnDemand}. */
    ON_DEMAND_PAGING
}
