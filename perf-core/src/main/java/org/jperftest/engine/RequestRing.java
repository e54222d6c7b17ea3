package org.jperftest.engine;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jperftest.pool.Slots;
import org.jperftest.result.Tally;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair's local pool divided into slots of a message size, with a work request for each.
 *
 * @param inline whether messages of this size are posted inline
 */
record RequestRing(QueuePairContext qp, Slots slots, @Nullable Payload payload, boolean inline) {
    static RequestRing layOut(
            Worker worker, QueuePairContext qp, SizeLayout layout, boolean signalled) {
        Plan plan = worker.plan;
        int spare = plan.kind().fetches() ? requireNonNullElse(layout.depths().spareSlots(), 0) : 0;
        Slots slots =
                worker.slots(qp.local, layout.messageBytes(), layout.depths().txDepth() + spare);
        // Stock's write-lat polls for a byte that must start as zero.
        if (!plan.kind().fetches() && (plan.validates() || plan.kind() != TestKind.WRITE_LAT)) {
            worker.outbound.fill(slots);
        }
        // A device may grant a larger inline size than -I asked for, which must not be used.
        boolean inline =
                layout.messageBytes()
                        <= Math.min(worker.queues.inlineBytes(), qp.queuePair.inlineBytes());
        SendRequests requests = qp.requests;
        for (int slot = 0; slot < slots.count(); slot++) {
            requests.opcode(slot, plan.opcode());
            requests.buffer(slot, slots.region(), slots.offset(slot), slots.bytes());
            requests.id(slot, qp.requestId(0));
            requests.flags(slot, signalled, inline);
            long target =
                    qp.peer.address() + (plan.validates() ? 0 : slots.offset(slot) - slots.start());
            switch (plan.kind().operation()) {
                case WRITE, READ -> requests.remote(slot, target, qp.peer.remoteKey());
                case ATOMIC ->
                        requests.atomic(
                                slot,
                                target,
                                qp.peer.remoteKey(),
                                plan.opcode() == Opcode.FETCH_AND_ADD ? 1 : 0,
                                0);
                case SEND -> {
                    if (qp.destination != null) {
                        requests.destination(slot, qp.destination);
                    }
                }
            }
        }
        return new RequestRing(
                qp, slots, Payload.of(worker, qp, slots, layout.peerSlots()), inline);
    }

    /** What this end checked of a run, as a list of at most one. */
    List<Tally> settle(long end) {
        qp.sent = end;
        Tally tally = payload == null ? null : payload.settle(end);
        return tally == null ? List.of() : List.of(tally);
    }
}
