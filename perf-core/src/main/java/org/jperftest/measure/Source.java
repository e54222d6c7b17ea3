package org.jperftest.measure;

import java.util.List;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Flags.AtomicType;
import org.jperftest.plan.Plan;
import org.jperftest.plan.TestKind;
import org.jperftest.pool.Slots;
import org.jperftest.pool.Stamps;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.SendRequests;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair's local pool cut for a message size, with one request laid out for each slot.
 *
 * @param inline whether messages of this size are posted inline
 */
record Source(Rail rail, Slots slots, @Nullable Payload payload, boolean inline) {
    static Source layOut(Lane lane, Rail rail, Cut cut, boolean signalled) {
        Plan plan = lane.plan;
        Slots slots = lane.cut(rail.local, cut.messageBytes(), cut.depths().txDepth());
        // Stock's write-lat polls for a byte that must start as zero.
        if (!plan.kind().fetches() && (plan.validates() || plan.kind() != TestKind.WRITE_LAT)) {
            Stamps.fill(slots);
        }
        // A device may grant more than was asked for.
        boolean inline =
                cut.messageBytes()
                        <= Math.min(plan.get(Flags.INLINE), rail.queuePair.inlineBytes());
        SendRequests requests = rail.requests;
        for (int slot = 0; slot < slots.count(); slot++) {
            requests.opcode(slot, plan.opcode());
            requests.buffer(slot, slots.region(), slots.offset(slot), slots.bytes());
            requests.id(slot, rail.requestId(0));
            requests.flags(slot, signalled, inline);
            long target =
                    rail.peer.address()
                            + (plan.validates() ? 0 : slots.offset(slot) - slots.start());
            switch (plan.operation()) {
                case WRITE, READ -> requests.remote(slot, target, rail.peer.remoteKey());
                case ATOMIC ->
                        requests.atomic(
                                slot,
                                target,
                                rail.peer.remoteKey(),
                                plan.get(Flags.ATOMIC_TYPE) == AtomicType.FETCH_AND_ADD ? 1 : 0,
                                0);
                case SEND -> {
                    if (rail.destination != null) {
                        requests.destination(slot, rail.destination);
                    }
                }
            }
        }
        return new Source(rail, slots, Payload.of(lane, rail, slots, cut.peerSlots()), inline);
    }

    /** What this end checked of a run, as a list of at most one. */
    List<Tally> settle(long end) {
        rail.sent = end;
        Tally tally = payload == null ? null : payload.settle(end);
        return tally == null ? List.of() : List.of(tally);
    }
}
