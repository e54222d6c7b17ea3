package org.jperftest.engine;

import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;

/**
 * Stamps the outgoing slots of a pool that the CPU reaches only through copies. They are used in
 * turn. While one batch is being posted, the next is on its way to the pool, so a post seldom
 * waits.
 */
final class StampBatches {
    private final Slots slots;
    private final Stamps stamps;

    /** The slots beyond the send depth, which no request in flight can name. */
    private final int spare;

    private final int batch;

    /**
     * The first message that has no stamp, its slot, and the first whose stamp may not be there
     * yet.
     */
    private long stamped;

    private int slot;
    private long published;

    StampBatches(Slots slots, Stamps stamps, int sendDepth, long firstSequence) {
        this.slots = slots;
        this.stamps = stamps;
        spare = slots.count() - sendDepth;
        batch = Math.max(1, spare / 2);
        stamped = firstSequence;
        published = firstSequence;
    }

    /**
     * Returns when the adapter can see this message's stamps. The send queue must have room for it.
     */
    void await(long sequence) {
        while (published <= sequence) {
            if (published < stamped) {
                slots.memory().awaitCopies();
                published = stamped;
            }
            int count = (int) Math.min(batch, sequence + 1 + spare - stamped);
            int beforeWrap = Math.min(count, slots.count() - slot);
            stampInRow(beforeWrap);
            stampInRow(count - beforeWrap);
        }
    }

    private void stampInRow(int count) {
        if (count > 0) {
            for (int i = 0; i < count; i++) {
                stamps.write(slot + i, stamped++);
            }
            slots.publish(slot, count, stamps.stampedPart());
            slot = (slot + count) % slots.count();
        }
    }
}
