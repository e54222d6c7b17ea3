package org.jperftest.spec;

import static org.jperftest.spec.Flags.HUGE_PAGES;
import static org.jperftest.spec.Flags.MAPPED_FILE;
import static org.jperftest.spec.Flags.MAPPED_OFFSET;
import static org.jperftest.spec.Flags.ON_DEMAND;
import static org.jperftest.spec.Flags.PAYLOAD_FILE;
import static org.jperftest.spec.Flags.REGION_PER_QP;
import static org.jperftest.spec.Flags.STRICT_ORDERING;

import org.jspecify.annotations.Nullable;

/**
 * How an end's pools are allocated, registered and filled.
 *
 * @param file what they are mapped from, at {@code fileOffset}; null for ordinary memory
 * @param payloadFile what the messages are filled from; null for noise
 */
public record MemoryOptions(
        boolean regionPerQueuePair,
        boolean hugePages,
        boolean relaxedOrdering,
        boolean onDemand,
        @Nullable String file,
        long fileOffset,
        @Nullable String payloadFile) {
    public static MemoryOptions of(Plan plan) {
        // write-lat polls memory for the last byte, which relaxed ordering could deliver first.
        return new MemoryOptions(
                plan.get(REGION_PER_QP) || plan.settings().has(MAPPED_FILE),
                plan.get(HUGE_PAGES),
                !plan.get(STRICT_ORDERING) && plan.kind() != TestKind.WRITE_LAT,
                plan.get(ON_DEMAND),
                plan.settings().find(MAPPED_FILE),
                plan.get(MAPPED_OFFSET),
                plan.settings().find(PAYLOAD_FILE));
    }
}
