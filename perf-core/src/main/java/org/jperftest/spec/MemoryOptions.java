package org.jperftest.spec;

import org.jperftest.result.Level;
import org.jspecify.annotations.Nullable;

/**
 * How an end's pools are allocated, registered and filled.
 *
 * @param file what they are mapped from, at {@code fileOffset}; null for ordinary memory
 * @param payloadFile what the messages are filled from; null for noise
 * @param gpu null for host memory
 * @param peerOnGpu whether the other end checks its messages through copies from a GPU
 */
public record MemoryOptions(
        long mostBytes,
        boolean regionPerQueuePair,
        boolean hugePages,
        boolean relaxedOrdering,
        boolean onDemand,
        @Nullable String file,
        long fileOffset,
        @Nullable String payloadFile,
        @Nullable GpuOptions gpu,
        boolean peerOnGpu) {
    static MemoryOptions of(Settings test) {
        // write-lat polls memory for the last byte, which relaxed ordering could deliver first.
        // On a GPU, no flush is known to order such writes before the copy that is checked.
        boolean ordered =
                test.get(Flags.STRICT_ORDERING)
                        || test.kind() == TestKind.WRITE_LAT
                        || (test.usesGpu() && test.get(Flags.VALIDATE) != Level.OFF);
        return new MemoryOptions(
                test.get(Flags.POOL_MEMORY),
                test.get(Flags.REGION_PER_QP) || test.has(Flags.MAPPED_FILE),
                test.get(Flags.HUGE_PAGES),
                !ordered,
                test.get(Flags.ON_DEMAND),
                test.find(Flags.MAPPED_FILE),
                test.get(Flags.MAPPED_OFFSET),
                test.find(Flags.PAYLOAD_FILE),
                GpuOptions.of(test),
                false);
    }

    MemoryOptions facingGpu() {
        return new MemoryOptions(
                mostBytes,
                regionPerQueuePair,
                hugePages,
                relaxedOrdering,
                onDemand,
                file,
                fileOffset,
                payloadFile,
                gpu,
                true);
    }
}
