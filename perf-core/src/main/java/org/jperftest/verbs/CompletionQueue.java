package org.jperftest.verbs;

import java.lang.foreign.MemorySegment;

/**
 * Reports finished requests. {@link #poll} fetches a batch, and the accessors read its entries in
 * place until the next poll. Of an entry that did not succeed, only the id, status and queue pair
 * mean anything.
 */
public interface CompletionQueue extends Resource {
    /** Never blocks. Returns the number of entries in the new batch. */
    int poll();

    /** Asks for one event on the channel, at the next completion. */
    void arm();

    long id(int entry);

    boolean succeeded(int entry);

    CompletionStatus status(int entry);

    int vendorError(int entry);

    int queuePair(int entry);

    /** The bytes received; on UD that includes {@link Transport#GRH_BYTES}. */
    int byteCount(int entry);

    boolean hasImmediate(int entry);

    /** The immediate data, in host order. */
    int immediate(int entry);

    /** Whether a write with immediate data, not a send, consumed this receive. */
    boolean announcesWrite(int entry);

    /** The sender of a datagram. */
    int sourceQueuePair(int entry);

    /** Whether the first 40 bytes of a datagram's buffer hold its GRH or IP header. */
    boolean hasGrh(int entry);

    /** A handle that reaches the sender of a datagram whose buffer starts with {@code grh}. */
    AddressHandle createReplyAddress(int entry, MemorySegment grh, int port);

    /** Throws with the status's cause and remedy unless the entry succeeded. */
    default void requireSuccess(int entry) {
        if (!succeeded(entry)) {
            throw status(entry).toException(queuePair(entry), vendorError(entry));
        }
    }
}
