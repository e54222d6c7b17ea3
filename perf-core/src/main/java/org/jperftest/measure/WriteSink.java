package org.jperftest.measure;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.connect.PeerTrouble;
import org.jperftest.plan.Flags;
import org.jperftest.pool.Ledger;
import org.jperftest.pool.Ledger.Fault;
import org.jperftest.pool.SequenceChecker;
import org.jperftest.pool.Stamps;
import org.jperftest.pool.Tally;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;

/** The target of a validated write test: checks each announced slot, then returns credit for it. */
final class WriteSink implements Sink {
    private final Lane lane;
    private final Signals signals;
    private final Ring[] rings;
    private final int slots;
    private final boolean reapsCredits;
    private final long delayNanos;
    private int ringsOwing;
    private long taken;

    /** One queue pair's slots, which the writer fills in turn. */
    private static final class Ring {
        final Rail rail;
        final Ledger ledger;
        final SequenceChecker checker;
        int slot;
        long credited;
        boolean owes;

        Ring(Rail rail, Stamps stamps, boolean reliable) {
            this.rail = rail;
            ledger = new Ledger(rail.received);
            checker = new SequenceChecker(stamps, ledger, reliable);
            credited = rail.received;
            stamps.wipeEach();
        }
    }

    WriteSink(Lane lane, Cut cut) {
        this.lane = lane;
        delayNanos = lane.plan.get(Flags.RECEIVE_DELAY);
        signals = lane.signals();
        slots = cut.depths().rxDepth();
        reapsCredits = !lane.plan.posts();
        rings = new Ring[lane.rails.size()];
        for (Rail rail : lane.rails) {
            var stamps =
                    new Stamps(
                            lane.cut(rail.exposed, cut.messageBytes(), slots),
                            lane.plan.get(Flags.VALIDATE),
                            rail.inboundSalt);
            rings[rail.index] = new Ring(rail, stamps, lane.plan.transport() == Transport.RC);
        }
    }

    @Override
    public void begin(Quota quota) {}

    @Override
    public int step() {
        int checked = signals.dispatch(this);
        if (reapsCredits) {
            lane.reapControls();
        }
        if (checked == 0 && ringsOwing > 0) {
            for (Ring ring : rings) {
                returnCredit(ring);
            }
        }
        return checked;
    }

    /** Takes an announcement, and returns how many messages it brought. */
    int announced(int rail, int immediate) {
        Ring ring = rings[rail];
        int count = Signals.ahead(immediate, ring.checker.next());
        boolean reminder = Signals.isReminder(immediate);
        if (count > slots) {
            throw PeerTrouble.garbled(
                    "an announcement of " + count + " writes to a ring of " + slots);
        }
        if (count > 0) {
            check(ring, count, !reminder);
        } else if (!reminder) {
            ring.ledger.arrived(1);
            ring.ledger.note(Fault.DUPLICATED, ring.checker.next() + count - 1);
        }
        ringsOwing += ring.owes ? 0 : 1;
        ring.owes = true;
        if (ring.checker.next() - ring.credited >= slots / 4) {
            returnCredit(ring);
        }
        return Math.max(count, 0);
    }

    private void check(Ring ring, int count, boolean lastCompleted) {
        int slot = ring.slot;
        for (int left = count; left > 0; left--) {
            if (delayNanos > 0) {
                Spin.during(delayNanos);
            }
            ring.checker.written(slot, lastCompleted && left == 1);
            slot = slot + 1 == slots ? 0 : slot + 1;
        }
        ring.slot = slot;
        taken += count;
    }

    private void returnCredit(Ring ring) {
        if (ring.owes
                && ring.rail.postControl(Opcode.SEND_WITH_IMMEDIATE, (int) ring.checker.next())) {
            ring.credited = ring.checker.next();
            ring.owes = false;
            ringsOwing--;
        }
    }

    @Override
    public boolean hasReached(long[] sent) {
        for (int i = 0; i < rings.length; i++) {
            if (rings[i].checker.next() < sent[i]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public List<Tally> settle(long[] sent) {
        var tallies = new ArrayList<Tally>();
        for (int i = 0; i < rings.length; i++) {
            Ring ring = rings[i];
            // Their announcement was lost, but the messages themselves may be there.
            check(ring, Math.clamp(sent[i] - ring.checker.next(), 0, slots), false);
            ring.rail.received = sent[i];
            tallies.add(ring.checker.settle(sent[i]));
        }
        return tallies;
    }

    @Override
    public long taken() {
        return taken;
    }
}
