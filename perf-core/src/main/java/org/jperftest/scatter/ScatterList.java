package org.jperftest.scatter;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jperftest.verbs.MemoryRegion;
import org.jspecify.annotations.Nullable;

/** The pieces of one message, in order. Once it has grown, refilling it allocates nothing. */
public final class ScatterList {
    private final List<Piece> pieces = new ArrayList<>();
    private int size;
    private long bytes;

    /** Adds registered memory. Empty pieces are left out. */
    public ScatterList add(MemoryRegion region, long offset, long length) {
        MemorySegment memory = region.segment();
        Objects.checkFromIndexSize(offset, length, memory.byteSize());
        append(region, memory, offset, length, true);
        return this;
    }

    /** Adds memory that is not registered: native, mapped or on the heap. */
    public ScatterList add(MemorySegment memory) {
        append(null, memory, 0, memory.byteSize(), false);
        return this;
    }

    public ScatterList clear() {
        size = 0;
        bytes = 0;
        return this;
    }

    public int size() {
        return size;
    }

    public long bytes() {
        return bytes;
    }

    Piece get(int index) {
        return pieces.get(index);
    }

    void append(
            @Nullable MemoryRegion region,
            MemorySegment memory,
            long offset,
            long length,
            boolean direct) {
        if (length == 0) {
            return;
        }
        if (size == pieces.size()) {
            pieces.add(new Piece());
        }
        Piece piece = pieces.get(size++);
        piece.region = region;
        piece.memory = memory;
        piece.offset = offset;
        piece.length = length;
        piece.direct = direct;
        bytes += length;
    }

    /** A range of {@code memory}, which is all of {@code region} if there is one. */
    static final class Piece {
        @Nullable MemoryRegion region;
        MemorySegment memory = MemorySegment.NULL;
        long offset;
        long length;

        /** Whether the device reaches it in place, if need be by a temporary registration. */
        boolean direct;
    }
}
