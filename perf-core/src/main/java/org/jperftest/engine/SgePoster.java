package org.jperftest.engine;

import org.jperftest.channel.Key;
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
    private final Opcode opcode;
    private final int pieces;
    private final ScatterPoster poster;
    private final ScatterList list = new ScatterList();
    private int slot;

    SgePoster(Worker worker, RequestRing ring, Depths depths) {
        this.ring = ring;
        this.depths = depths;
        opcode = worker.plan.opcode();
        pieces = worker.queues.sges();
        poster =
                new ScatterPoster(
                        worker.device, ring.qp().queuePair, worker.geometry.bounceBytes());
        if (ring.qp().destination != null) {
            poster.destination(ring.qp().destination);
        }
    }

    @Override
    public void post(long first, long end, boolean announceLast) {
        Integer announce = depths.announce();
        for (long done = first + 1; done <= end; done++) {
            prepare(done - 1);
            boolean announces =
                    announce != null && (done % announce == 0 || (done == end && announceLast));
            boolean signalled = done == end || (done - first) % depths.cqMod() == 0;
            poster.immediate(CreditChannel.announcement(done));
            if (!poster.post(
                    announces ? Opcode.WRITE_WITH_IMMEDIATE : opcode,
                    list,
                    ring.qp().requestId(done),
                    signalled)) {
                throw new IllegalStateException(
                        "the queue and the bounce pool were sized for this depth");
            }
            slot = (slot + 1) % depths.txDepth();
        }
    }

    private void prepare(long sequence) {
        Slots slots = ring.slots();
        Key peer = ring.qp().peer;
        Payload payload = ring.payload();
        if (payload != null) {
            payload.prepare(slot, sequence);
        }
        poster.remote(payload != null ? payload.remoteAddress() : peer.address(), peer.remoteKey());
        list.clear();
        for (int piece = 1; piece <= pieces; piece++) {
            long end = (long) slots.bytes() * piece / pieces;
            list.add(slots.region(), slots.offset(slot) + list.bytes(), end - list.bytes());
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
