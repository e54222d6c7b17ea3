package org.jperftest.spec;

import org.jspecify.annotations.Nullable;

/**
 * How an end's pools are allocated, registered and filled.
 *
 * @param file what they are mapped from, at {@code fileOffset}; null for ordinary memory
 * @param payloadFile what the messages are filled from; null for noise
 */
public record MemoryOptions(
        long mostBytes,
        boolean regionPerQueuePair,
        boolean hugePages,
        boolean relaxedOrdering,
        boolean onDemand,
        @Nullable String file,
        long fileOffset,
        @Nullable String payloadFile) {
    static MemoryOptions of(Settings test) {
        // write-lat polls memory for the last byte, which relaxed ordering could deliver first.
        return new MemoryOptions(
                test.get(Flags.POOL_MEMORY),
                test.get(Flags.REGION_PER_QP) || test.has(Flags.MAPPED_FILE),
                test.get(Flags.HUGE_PAGES),
                !test.get(Flags.STRICT_ORDERING) && test.kind() != TestKind.WRITE_LAT,
                test.get(Flags.ON_DEMAND),
                test.find(Flags.MAPPED_FILE),
                test.get(Flags.MAPPED_OFFSET),
                test.find(Flags.PAYLOAD_FILE));
    }
}
