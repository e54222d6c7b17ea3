package org.jperftest.session;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Plan;
import org.jperftest.pool.Tally;
import org.jperftest.result.Depths;
import org.jperftest.result.Measurement;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** What a session has found so far: its rows, its counts and whether they show damage. */
final class Findings {
    /** --run_infinitely has no last row. */
    private static final int ROWS_KEPT = 1000;

    private final Observer observer;
    private final Deque<Measurement> rows = new ArrayDeque<>();
    private final List<String> notices = new ArrayList<>();
    private Tally total = Tally.EMPTY;
    private boolean damaged;
    private boolean shrinkingNoticed;

    Findings(Observer observer) {
        this.observer = observer;
    }

    void notice(String text) {
        notices.add(text);
        observer.notice(text);
    }

    void add(Measurement row, long[] samples) {
        Depths depths = row.depths();
        if (depths != null && depths.shrunk() && !shrinkingNoticed) {
            shrinkingNoticed = true;
            notice(
                    "At %d bytes the pools hold fewer slots than the depths ask for: tx-depth %d, rx-depth %d. Raise --pool-memory or the memlock limit for more."
                            .formatted(row.messageBytes(), depths.txDepth(), depths.rxDepth()));
        }
        if (rows.size() == ROWS_KEPT) {
            rows.removeFirst();
        }
        rows.add(row);
        observer.measured(row, samples);
    }

    /** Counts one queue pair's run toward the verdict. */
    void count(Tally tally, Transport transport) {
        boolean harms = tally.isDamaged(transport);
        // The first bad message that matters is that of the first damage, not of a mere loss
        // before.
        total = harms && !damaged ? tally.plus(total) : total.plus(tally);
        damaged |= harms;
    }

    Measurement lastRow() {
        return rows.getLast();
    }

    List<Measurement> rows() {
        return List.copyOf(rows);
    }

    List<String> notices() {
        return List.copyOf(notices);
    }

    Tally total() {
        return total;
    }

    boolean isDamaged() {
        return damaged;
    }

    /** Which of -w and -y no row has reached, if any. */
    @Nullable String missedLimit(Plan plan) {
        boolean gigabits = plan.get(Flags.GIGABITS);
        double bandwidth = 0;
        double millions = 0;
        for (Measurement row : rows) {
            bandwidth =
                    Math.max(
                            bandwidth,
                            gigabits
                                    ? row.gigabitsPerSecond()
                                    : row.messagesPerSecond() * row.messageBytes() / (1 << 20));
            millions = Math.max(millions, row.messagesPerSecond() / 1e6);
        }
        if (bandwidth < plan.get(Flags.LEAST_BANDWIDTH)) {
            return "The average of %.2f %s is below the limit of %s (-w)."
                    .formatted(
                            bandwidth,
                            gigabits ? "Gb/s" : "MiB/s",
                            plan.get(Flags.LEAST_BANDWIDTH));
        }
        if (millions < plan.get(Flags.LEAST_MESSAGE_RATE)) {
            return "The rate of %.6f Mpps is below the limit of %s (-y)."
                    .formatted(millions, plan.get(Flags.LEAST_MESSAGE_RATE));
        }
        return null;
    }
}
