package org.jperftest.session;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.engine.EndReport;
import org.jperftest.engine.RunLimit;
import org.jperftest.result.Failure;
import org.jperftest.result.Tally;
import org.jperftest.result.Validation;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jspecify.annotations.Nullable;

/** Adds up, for each queue pair, what both ends checked in the runs of one row. */
final class RowCounts {
    private final Plan plan;
    private final Findings findings;
    private final Tally[] byQueuePair;
    private final Map<String, Tally> byChecker = new LinkedHashMap<>();

    RowCounts(Plan plan, Findings findings) {
        this.plan = plan;
        this.findings = findings;
        byQueuePair = new Tally[plan.get(Flags.QUEUE_PAIRS)];
        clear();
    }

    /**
     * Counts one run. Both ends do it in the same order, so that they name the same first bad
     * message.
     */
    void add(EndReport mine, EndReport theirs, int messageBytes, RunLimit.Use use) {
        EndReport client = plan.client() ? mine : theirs;
        EndReport server = plan.client() ? theirs : mine;
        addLaps(server, messageBytes, "server");
        addLaps(client, messageBytes, "client");
        add(server.tallies(), messageBytes, use, "server");
        add(client.tallies(), messageBytes, use, "client");
    }

    /** Counts a run that broke off, of which the peer has told only the sum. */
    void addBroken(EndReport mine, Tally theirs, int messageBytes, RunLimit.Use use) {
        String me = plan.client() ? "client" : "server";
        String peer = plan.client() ? "server" : "client";
        addLaps(mine, messageBytes, me);
        add(mine.tallies(), messageBytes, use, me);
        count(theirs.at(where(messageBytes, use) + ", on the " + peer), peer);
    }

    /** Clean laps are left out, so that a row's counts are those of the messages asked for. */
    private void addLaps(EndReport report, int messageBytes, String checker) {
        if (Tally.sum(report.lapTallies()).violates(plan.transport())) {
            add(report.lapTallies(), messageBytes, RunLimit.Use.NONE, checker);
        }
    }

    private static String where(int messageBytes, RunLimit.Use use) {
        return "at "
                + messageBytes
                + " bytes"
                + (use == RunLimit.Use.MEASURED ? "" : ", in an unmeasured run");
    }

    private void add(List<Tally> tallies, int messageBytes, RunLimit.Use use, String checker) {
        if (!tallies.isEmpty() && tallies.size() != byQueuePair.length) {
            throw Failure.garbled("counts for " + tallies.size() + " queue pairs");
        }
        for (int i = 0; i < tallies.size(); i++) {
            Tally tally =
                    (use == RunLimit.Use.NONE ? tallies.get(i).withoutBytes() : tallies.get(i))
                            .at(
                                    where(messageBytes, use)
                                            + ", on the "
                                            + checker
                                            + "'s queue pair "
                                            + i);
            count(tally, checker);
            byQueuePair[i] = byQueuePair[i].plus(tally);
        }
    }

    private void count(Tally tally, String checker) {
        findings.count(tally, plan.transport());
        byChecker.merge(checker, tally, Tally::plus);
    }

    /** Once the row is whole: fails the test if an end got none of what was sent to it. */
    void requireArrivals() {
        byChecker.values().forEach(findings::requireArrivals);
    }

    boolean isDamaged() {
        return total().violates(plan.transport());
    }

    private Tally total() {
        return Tally.sum(List.copyOf(byChecker.values()));
    }

    Validation validation() {
        return validation(
                plan,
                total(),
                byQueuePair.length == 1
                        ? null
                        : Arrays.stream(byQueuePair)
                                .map(tally -> validation(plan, tally, null))
                                .toList());
    }

    static Validation validation(Plan plan, Tally tally, @Nullable List<Validation> each) {
        return !plan.validates()
                ? Validation.OFF
                : new Validation(
                        plan.get(Flags.VALIDATE).toString(),
                        tally.checked(),
                        tally.lost(),
                        tally.duplicated(),
                        tally.reordered(),
                        tally.corrupt(),
                        tally.firstBad(),
                        each,
                        tally.bytesCheckedPercent());
    }

    void clear() {
        Arrays.fill(byQueuePair, Tally.EMPTY);
        byChecker.clear();
    }
}
