package org.jperftest.verbs;

/**
 * An array of work requests that is laid out once and posted many times. It belongs to one queue
 * and is freed with it. A request may be changed as soon as it has been posted; the memory that it
 * names, only after its completion. A piece is a scatter/gather entry (SGE). A new request has id 0
 * and no pieces.
 */
public interface Requests {
    /** The number that the request's completion will carry. */
    void id(int request, long id);

    /** Sets one scatter/gather entry. */
    void piece(int request, int piece, MemoryRegion region, long offset, int length);

    /** Sets how many entries count; 0 makes an empty message. */
    void pieceCount(int request, int count);

    /** Posts {@code count} neighbouring requests in one call. Throws if the queue has no room. */
    void post(int first, int count);

    /** Posts {@code count} neighbouring requests, each in a call of its own. */
    default void postEach(int first, int count) {
        for (int i = 0; i < count; i++) {
            post(first + i, 1);
        }
    }

    /** Gives the request exactly one piece. */
    default void buffer(int request, MemoryRegion region, long offset, int length) {
        piece(request, 0, region, offset, length);
        pieceCount(request, 1);
    }
}
