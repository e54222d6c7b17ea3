package org.jperftest.engine;

import org.jperftest.pool.Slots;
import org.jperftest.result.Depths;
import org.jperftest.scatter.ScatterList;
import org.jperftest.scatter.ScatterPoster;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Resource;

/**
 * Posts each message as a list of {@code --sge} SGEs, fitted to the device by a {@link
 * ScatterPoster}.
 */
final class SgePoster implements Poster, Resource {
    private final RequestRing ring;
    private final Depths depths;
    private final int announce;
    private final Opcode opcode;
    private final int sges;
    private final ScatterPoster poster;
    private final ScatterList list = new ScatterList();
    private int slot;

    SgePoster(Workload work, RequestRing ring, int announce) {
        this.ring = ring;
        this.announce = announce;
        Worker worker = work.worker;
        depths = work.depths;
        opcode = worker.plan.opcode();
        sges = work.plan.queues().sges();
        poster = new ScatterPoster(worker.device, ring.qp.queuePair, worker.geometry.bounceBytes());
        if (ring.qp.destination != null) {
            poster.destination(ring.qp.destination);
        }
    }

    @Override
    public void post(long first, long end, boolean announceLast) {

        for (long done = first + 1; done <= end; done++) {
            prepare(done - 1);
            boolean announces =
                    announce > 0 && (done % announce == 0 || (done == end && announceLast));
            boolean signalled = done == end || (done - first) % depths.cqMod() == 0;
            poster.immediate(CreditChannel.announcement(done));
            if (!poster.post(
                    announces ? Opcode.WRITE_WITH_IMMEDIATE : opcode,
                    list,
                    ring.qp.requestId(done),
                    signalled)) {
                throw new IllegalStateException(
                        "the queue and the bounce pool were sized for this depth");
            }
            slot = (slot + 1) % depths.txDepth();
        }
    }

    private void prepare(long sequence) {
        Slots slots = ring.slots;
        ring.prepare(slot, 1, sequence);
        poster.remote(ring.remoteAddress(), ring.qp.peer.remoteKey());
        list.clear();
        for (int sge = 1; sge <= sges; sge++) {
            long end = (long) slots.bytes() * sge / sges;
            list.add(
                    slots.memory().region(), slots.offset(slot) + list.bytes(), end - list.bytes());
        }
    }

    @Override
    public boolean completed() {
        return poster.completed();
    }

    @Override
    public long bouncedBytes() {
        return poster.bouncedBytes();
    }

    @Override
    public void close() {
        poster.close();
    }
}
