package org.jperftest.scatter;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Resource;

/**
 * The bounce space and temporary registrations that the outstanding work requests of one send queue
 * hold. Requests complete in the order of posting.
 */
final class InFlight implements Resource {
    private record CopyBack(long request, MemorySegment from, MemorySegment to) {}

    private record Registration(long request, MemoryRegion region) {}

    private final BouncePool bounce;
    private final int depth;
    private final Queue<CopyBack> copyBacks = new ArrayDeque<>();
    private final Queue<Registration> registrations = new ArrayDeque<>();

    // A ring with one entry for each signalled request.
    private final long[] postedAtSignal;
    private final long[] bounceAtSignal;
    private final boolean[] wantedSignal;
    private int oldestSignal;
    private int signals;

    private long posted;
    private long completed;
    private int unsignalled;
    private long bounceAtLastRequest;
    private boolean holdsRegistration;

    InFlight(BouncePool bounce, int depth) {
        this.bounce = bounce;
        this.depth = depth;
        postedAtSignal = new long[depth];
        bounceAtSignal = new long[depth];
        wantedSignal = new boolean[depth];
    }

    boolean hasRoom() {
        return posted - completed < depth;
    }

    boolean awaitsCompletion() {
        return signals > 0;
    }

    /** Copies a bounced read to its target once the next request has completed. */
    void copyBack(MemorySegment from, MemorySegment to) {
        copyBacks.add(new CopyBack(posted, from, to));
    }

    /** Closes the region once the next request has completed. */
    void release(MemoryRegion region) {
        registrations.add(new Registration(posted, region));
        holdsRegistration = true;
    }

    /**
     * Counts the next request, and returns whether to signal it. Its resources are freed only with
     * a completion, so a request may be signalled although the caller did not want that.
     */
    boolean add(boolean wanted) {
        posted++;
        boolean borrows = holdsRegistration || bounce.mark() != bounceAtLastRequest;
        if (!wanted && !borrows && ++unsignalled * 2 < depth) {
            return false;
        }
        unsignalled = 0;
        holdsRegistration = false;
        bounceAtLastRequest = bounce.mark();
        int entry = (oldestSignal + signals++) % depth;
        postedAtSignal[entry] = posted;
        bounceAtSignal[entry] = bounceAtLastRequest;
        wantedSignal[entry] = wanted;
        return true;
    }

    /**
     * Retires requests up to the oldest signalled one, and returns whether the caller wanted it.
     */
    boolean complete() {
        if (signals == 0) {
            throw new IllegalStateException("The poster has no signalled request outstanding");
        }
        int entry = oldestSignal;
        oldestSignal = (entry + 1) % depth;
        signals--;
        completed = postedAtSignal[entry];
        while (!copyBacks.isEmpty() && copyBacks.element().request() < completed) {
            CopyBack copy = copyBacks.remove();
            copy.to().copyFrom(copy.from());
        }
        while (!registrations.isEmpty() && registrations.element().request() < completed) {
            registrations.remove().region().close();
        }
        bounce.returnUpTo(bounceAtSignal[entry]);
        return wantedSignal[entry];
    }

    @Override
    public void close() {
        try (var regions = new CloseStack()) {
            while (!registrations.isEmpty()) {
                regions.push(registrations.remove().region());
            }
        }
    }
}
