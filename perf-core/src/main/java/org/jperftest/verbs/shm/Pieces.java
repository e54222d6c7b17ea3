package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import org.jperftest.verbs.Access;
import org.jspecify.annotations.Nullable;

/** A scatter/gather list. */
final class Pieces {
    /** One stretch of memory. Private memory, such as inline data, has no region. */
    static final class Piece {
        @Nullable Mapping region;
        MemorySegment memory = MemorySegment.NULL;
        long offset;
        int length;
    }

    private final Piece[] pieces;
    int count;

    Pieces(int capacity) {
        pieces = new Piece[capacity];
        for (int i = 0; i < capacity; i++) {
            pieces[i] = new Piece();
        }
    }

    static Pieces of(MemorySegment memory) {
        var whole = new Pieces(1);
        whole.setPrivate(memory, 0, (int) memory.byteSize());
        return whole;
    }

    int capacity() {
        return pieces.length;
    }

    Piece get(int index) {
        return pieces[index];
    }

    void set(int index, Mapping region, long offset, int length) {
        set(index, region, region.contents, offset, length);
    }

    /** Makes it one piece of memory that needs no key. */
    void setPrivate(MemorySegment memory, long offset, int length) {
        set(0, null, memory, offset, length);
        count = 1;
    }

    void setAll(Pieces other) {
        count = other.count;
        for (int i = 0; i < count; i++) {
            Piece piece = other.pieces[i];
            set(i, piece.region, piece.memory, piece.offset, piece.length);
        }
    }

    private void set(
            int index, @Nullable Mapping region, MemorySegment memory, long offset, int length) {
        Piece piece = pieces[index];
        piece.region = region;
        piece.memory = memory;
        piece.offset = offset;
        piece.length = length;
    }

    long bytes() {
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += pieces[i].length;
        }
        return bytes;
    }

    /** Whether the device may read them, or write them too. */
    boolean areUsable(boolean written) {
        for (int i = 0; i < count; i++) {
            Mapping region = pieces[i].region;
            if (region != null
                    && (!region.isOpen() || (written && !region.allows(Access.LOCAL_WRITE)))) {
                return false;
            }
        }
        return true;
    }

    /** Copies between positions in two lists, each taken as one run of bytes. */
    static void copy(Pieces from, long fromPosition, Pieces to, long toPosition, long bytes) {
        int source = 0;
        int target = 0;
        while (bytes > 0) {
            while (fromPosition >= from.pieces[source].length) {
                fromPosition -= from.pieces[source++].length;
            }
            while (toPosition >= to.pieces[target].length) {
                toPosition -= to.pieces[target++].length;
            }
            Piece in = from.pieces[source];
            Piece out = to.pieces[target];
            long step =
                    Math.min(bytes, Math.min(in.length - fromPosition, out.length - toPosition));
            MemorySegment.copy(
                    in.memory, in.offset + fromPosition, out.memory, out.offset + toPosition, step);
            fromPosition += step;
            toPosition += step;
            bytes -= step;
        }
    }
}
