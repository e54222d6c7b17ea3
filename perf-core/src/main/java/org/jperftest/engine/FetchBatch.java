package org.jperftest.engine;

import org.jperftest.pool.PendingBodies;
import org.jperftest.pool.PoolMemory;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Slots.Part;
import org.jperftest.result.Level;
import org.jspecify.annotations.Nullable;

/**
 * The arrivals in one pool that the CPU sees only through copies. A driver call takes longer than a
 * message, so they are fetched together, checked in order, wiped together, and only then released.
 */
final class FetchBatch {
    /** A part batch is checked once nothing has joined it for this long. */
    private static final long QUIET_NANOS = 500_000;

    /**
     * With -b, fetched bodies leave the GPU by the link that its own messages need. They are held
     * to 16 Gb/s, less than a GPU's link has to spare beside an adapter of its generation.
     */
    private static final int BODY_BYTES_PER_NANO = 2;

    /**
     * Checks a fetched slot and wipes it. Returns its sequence number, or {@link
     * SequenceChecker#FAILED}.
     */
    interface Check {
        long check(int slot, long id, int detail);
    }

    /** Frees a slot, or lets it wait for its body to be compared unless the sequence is FAILED. */
    interface Release {
        void release(int slot, long id, int detail, long sequence);
    }

    private final Workload work;
    private final Slots pool;
    private final Part wiped;
    private final Check check;
    private final Release release;
    private final int[] slots;
    private final long[] ids;
    private final int[] details;
    private final long[] sequences;
    private int count;
    private int countAtLastLook;
    private long quietSince;

    private FetchBatch(
            Workload work, Slots pool, int size, Part wiped, Check check, Release release) {
        this.work = work;
        this.pool = pool;
        this.wiped = wiped;
        this.check = check;
        this.release = release;
        slots = new int[size];
        ids = new long[size];
        details = new int[size];
        sequences = new long[size];
    }

    /**
     * Null where the CPU reaches the pool itself. The workload finishes part batches.
     *
     * @param wiped what a check changes in its slot
     */
    static @Nullable FetchBatch of(
            Workload work, Slots pool, int size, Part wiped, Check check, Release release) {
        if (!work.plan.copiesSlots()) {
            return null;
        }
        var batch = new FetchBatch(work, pool, Math.max(size, 1), wiped, check, release);
        work.batches.add(batch);
        return batch;
    }

    /** Takes a slot whose message has completed. The id and the detail are the caller's own. */
    void add(int slot, long id, int detail) {
        slots[count] = slot;
        ids[count] = id;
        details[count] = detail;
        if (++count == slots.length) {
            finish();
        }
    }

    /** How many messages have arrived and are not checked yet. */
    int waiting() {
        return count;
    }

    /** Called after each step in which nothing moved. */
    void idle(long now) {
        if (count != countAtLastLook) {
            countAtLastLook = count;
            quietSince = now;
        } else if (now - quietSince > QUIET_NANOS) {
            finish();
        }
    }

    /** Checks and releases all that waits. */
    void finish() {
        if (count == 0) {
            return;
        }
        boolean withBodies = takesBodies();
        PoolMemory memory = pool.memory();
        memory.flushWrites();
        copy(withBodies ? Part.WHOLE : Part.ENDS, false);
        for (int i = 0; i < count; i++) {
            sequences[i] = check.check(slots[i], ids[i], details[i]);
        }
        copy(wiped, true);
        int checked = count;
        count = 0;
        countAtLastLook = 0;
        for (int i = 0; i < checked; i++) {
            release.release(
                    slots[i],
                    ids[i],
                    details[i],
                    withBodies ? sequences[i] : SequenceChecker.FAILED);
        }
    }

    /** Under auto, a stream's bodies are fetched only while their comparison keeps up. */
    private boolean takesBodies() {
        PendingBodies bodies = work.bodies;
        if (bodies == null || bodies.comparesAll()) {
            return work.plan.validation() != Level.SEQUENCE;
        }
        if (!bodies.hasRoomFor(count)) {
            return false;
        }
        if (work.plan.bidirectional()) {
            long now = work.clock.getAsLong();
            if (now - work.bodiesAllowedAt < 0) {
                return false;
            }
            work.bodiesAllowedAt =
                    now
                            + (long) count
                                    * pool.bytes()
                                    / BODY_BYTES_PER_NANO
                                    * work.plan.queues().threads();
        }
        return true;
    }

    /**
     * One copy for each run of neighbouring slots, which is one or two unless the pool is shared.
     */
    private void copy(Part part, boolean publishes) {
        for (int from = 0, to = 1; from < count; to++) {
            if (to == count || slots[to] != slots[to - 1] + 1) {
                if (publishes) {
                    pool.publish(slots[from], to - from, part);
                } else {
                    pool.fetch(slots[from], to - from, part);
                }
                from = to;
            }
        }
        pool.memory().awaitCopies();
    }
}
