package org.jperftest.session;

import java.util.Arrays;
import java.util.List;
import org.jperftest.connect.PeerTrouble;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/** Adds up, for each queue pair, what both ends checked in the runs of one row. */
final class RowCounts {
    private final Plan plan;
    private final Findings findings;
    private final Tally[] byQueuePair;

    RowCounts(Plan plan, Findings findings) {
        this.plan = plan;
        this.findings = findings;
        byQueuePair = new Tally[plan.get(Flags.QUEUE_PAIRS)];
        clear();
    }

    /** Counts one end's tallies of one run; unless {@code always}, only if they show damage. */
    void add(List<Tally> tallies, String where, String checker, boolean always) {
        if (!tallies.isEmpty() && tallies.size() != byQueuePair.length) {
            throw PeerTrouble.garbled("counts for " + tallies.size() + " queue pairs");
        }
        if (!always && tallies.stream().noneMatch(tally -> tally.isDamaged(plan.transport()))) {
            return;
        }
        for (int i = 0; i < tallies.size(); i++) {
            Tally tally = tallies.get(i).at(where + ", on the " + checker + "'s queue pair " + i);
            findings.count(tally, plan.transport());
            byQueuePair[i] = byQueuePair[i].plus(tally);
        }
    }

    Validation validation() {
        if (!plan.validates()) {
            return Validation.OFF;
        }
        List<Validation> each =
                byQueuePair.length == 1
                        ? null
                        : Arrays.stream(byQueuePair).map(tally -> validation(tally, null)).toList();
        return validation(Arrays.stream(byQueuePair).reduce(Tally.EMPTY, Tally::plus), each);
    }

    private Validation validation(Tally tally, @Nullable List<Validation> each) {
        return new Validation(
                plan.get(Flags.VALIDATE).toString(),
                tally.checked(),
                tally.lost(),
                tally.duplicated(),
                tally.reordered(),
                tally.corrupt(),
                tally.firstBad(),
                each);
    }

    void clear() {
        Arrays.fill(byQueuePair, Tally.EMPTY);
    }
}
