package org.jperftest.scatter;

import java.util.Arrays;
import org.jperftest.scatter.ScatterList.Piece;

/**
 * Chooses which pieces of a send to bounce, so that the fewest bytes are copied. A direct piece
 * takes one scatter/gather entry, and so does a whole run of bounced neighbours.
 */
final class SendPlanner {
    private static final long IMPOSSIBLE = Long.MAX_VALUE / 2;
    private static final int DIRECT_FOLLOWS_BOUNCED = 1;
    private static final int BOUNCED_FOLLOWS_BOUNCED = 2;

    private final int limit;

    // By entries used: the fewest bytes bounced so far, if the last piece is direct or bounced.
    private final long[] endsDirect;
    private final long[] endsBounced;
    private byte[] choices = new byte[0];

    // Messages tend to repeat their shape, so the last plan is kept.
    private long[] shape = new long[0];
    private boolean[] stays = new boolean[0];
    private int shapeSize;

    SendPlanner(int limit) {
        this.limit = limit;
        endsDirect = new long[limit + 1];
        endsBounced = new long[limit + 1];
    }

    /**
     * Clears {@code direct} on the pieces that must be bounced to fit max_sge, and returns the
     * bytes to bounce.
     */
    long fit(ScatterList list) {
        boolean tooMany = list.size() > limit;
        if (tooMany && recordShape(list)) {
            solve(list);
        }
        long bounced = 0;
        for (int i = 0; i < list.size(); i++) {
            Piece piece = list.get(i);
            piece.direct &= !tooMany || stays[i];
            bounced += piece.direct ? 0 : piece.length;
        }
        return bounced;
    }

    /** Returns whether the shape differs from the last one. */
    private boolean recordShape(ScatterList list) {
        int size = list.size();
        boolean changed = size != shapeSize;
        if (size > shape.length) {
            choices = new byte[Math.multiplyExact(size, limit + 1)];
            shape = new long[size];
            stays = new boolean[size];
        }
        shapeSize = size;
        for (int i = 0; i < size; i++) {
            Piece piece = list.get(i);
            long signature = piece.direct ? piece.length : -piece.length;
            changed |= shape[i] != signature;
            shape[i] = signature;
        }
        return changed;
    }

    private void solve(ScatterList list) {
        // Entry counts are upper bounds, so every count starts out possible.
        Arrays.fill(endsDirect, 0);
        Arrays.fill(endsBounced, IMPOSSIBLE);
        for (int i = 0; i < list.size(); i++) {
            extend(list.get(i), i * (limit + 1));
        }
        int entries = limit;
        boolean bounced = endsBounced[limit] < endsDirect[limit];
        for (int i = list.size() - 1; i >= 0; i--) {
            stays[i] = !bounced;
            int question = bounced ? BOUNCED_FOLLOWS_BOUNCED : DIRECT_FOLLOWS_BOUNCED;
            boolean previousBounced = (choices[i * (limit + 1) + entries] & question) != 0;
            entries -= bounced && previousBounced ? 0 : 1;
            bounced = previousBounced;
        }
    }

    private void extend(Piece piece, int row) {
        for (int entries = limit; entries > 0; entries--) {
            long afterDirect = endsDirect[entries - 1];
            long afterBounced = endsBounced[entries - 1];
            long sameRun = endsBounced[entries];
            choices[row + entries] =
                    (byte)
                            ((afterBounced < afterDirect ? DIRECT_FOLLOWS_BOUNCED : 0)
                                    | (sameRun <= afterDirect ? BOUNCED_FOLLOWS_BOUNCED : 0));
            endsDirect[entries] = piece.direct ? Math.min(afterDirect, afterBounced) : IMPOSSIBLE;
            endsBounced[entries] = Math.min(sameRun, afterDirect) + piece.length;
        }
        endsDirect[0] = IMPOSSIBLE;
    }
}
