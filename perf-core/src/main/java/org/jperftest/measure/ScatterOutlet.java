package org.jperftest.measure;

import org.jperftest.connect.Key;
import org.jperftest.plan.Flags;
import org.jperftest.pool.Slots;
import org.jperftest.result.Depths;
import org.jperftest.scatter.ScatterList;
import org.jperftest.scatter.ScatterPoster;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Resource;

/** Posts each message as a list of {@code --sge} pieces, which the packer fits to the device. */
final class ScatterOutlet implements Outlet, Resource {
    private final Source source;
    private final Depths depths;
    private final Opcode opcode;
    private final int pieces;
    private final ScatterPoster poster;
    private final ScatterList list = new ScatterList();
    private int slot;

    ScatterOutlet(Lane lane, Source source, Depths depths) {
        this.source = source;
        this.depths = depths;
        opcode = lane.plan.opcode();
        pieces = lane.plan.get(Flags.PIECES);
        poster =
                new ScatterPoster(
                        lane.device, source.rail().queuePair, lane.geometry.bounceBytes());
        if (source.rail().destination != null) {
            poster.destination(source.rail().destination);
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
            poster.immediate(Signals.announcement(done));
            if (!poster.post(
                    announces ? Opcode.WRITE_WITH_IMMEDIATE : opcode,
                    list,
                    source.rail().requestId(done),
                    signalled)) {
                throw new IllegalStateException(
                        "the queue and the bounce pool were sized for this depth");
            }
            slot = (slot + 1) % depths.txDepth();
        }
    }

    private void prepare(long sequence) {
        Slots slots = source.slots();
        Key peer = source.rail().peer;
        Payload payload = source.payload();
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
