package org.jperftest.scatter;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import org.jperftest.scatter.ScatterList.Piece;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.VerbsException;

/** Gives the large unregistered pieces of one message a temporary registration. */
final class TemporaryRegistrations {
    private static final long PAGE = 4096;

    private final Device device;
    private final long smallest;
    private final Queue<MemoryRegion> made = new ArrayDeque<>();
    private long registeredBytes;

    TemporaryRegistrations(Device device, long smallest) {
        this.device = device;
        this.smallest = device.supports(Capability.REGISTER_MEMORY) ? smallest : Long.MAX_VALUE;
    }

    /**
     * Copies a list, marking as direct what is worth registering. That is only the whole pages
     * inside a piece: registration acts on pages, and those at its edges also hold other data.
     */
    void select(ScatterList from, ScatterList to) {
        to.clear();
        for (int i = 0; i < from.size(); i++) {
            Piece piece = from.get(i);
            MemorySegment memory = piece.memory;
            // Kernels refuse to pin most file mappings for writing, so they are never tried.
            if (piece.direct
                    || piece.length < smallest
                    || !memory.isNative()
                    || memory.isMapped()) {
                to.append(piece.region, memory, piece.offset, piece.length, piece.direct);
                continue;
            }
            long head = Math.min(-memory.address() & (PAGE - 1), piece.length);
            long pages = (piece.length - head) & -PAGE;
            to.append(null, memory, 0, head, false);
            to.append(null, memory, head, pages, true);
            to.append(null, memory, head + pages, piece.length - head - pages, false);
        }
    }

    /**
     * Registers the direct pieces that have no region. One that the device refuses, as it does past
     * the memlock limit, is left to be bounced.
     *
     * @return false if that happened
     */
    boolean register(ScatterList list, Set<Access> access) {
        boolean all = true;
        for (int i = 0; i < list.size(); i++) {
            Piece piece = list.get(i);
            if (piece.direct && piece.region == null) {
                try {
                    MemorySegment pages = piece.memory.asSlice(piece.offset, piece.length);
                    piece.region = device.register(pages, access);
                    piece.memory = pages;
                    piece.offset = 0;
                    made.add(piece.region);
                } catch (VerbsException refused) {
                    piece.direct = false;
                    all = false;
                }
            }
        }
        return all;
    }

    /** Has the registrations closed when the next work request completes. */
    void handOver(InFlight inFlight) {
        while (!made.isEmpty()) {
            MemoryRegion region = made.remove();
            registeredBytes += region.segment().byteSize();
            inFlight.release(region);
        }
    }

    long registeredBytes() {
        return registeredBytes;
    }

    /** Undoes the registrations of a message that was not posted. */
    void abandon() {
        while (!made.isEmpty()) {
            made.remove().close();
        }
    }
}
