package org.jperftest.plan.internal;

import static org.jperftest.plan.Flags.HUGE_PAGES;
import static org.jperftest.plan.Flags.REGION_PER_QP;
import static org.jperftest.plan.Flags.STRICT_ORDERING;

import org.jperftest.plan.Plan;
import org.jperftest.plan.TestKind;

/** How an end's pools are allocated and registered. */
public record MemoryOptions(
        boolean regionPerQueuePair, boolean hugePages, boolean relaxedOrdering) {
    public static MemoryOptions of(Plan plan) {
        // write-lat polls memory for the last byte, which relaxed ordering could deliver first.
        return new MemoryOptions(
                plan.get(REGION_PER_QP),
                plan.get(HUGE_PAGES),
                !plan.get(STRICT_ORDERING) && plan.kind() != TestKind.WRITE_LAT);
    }
}
