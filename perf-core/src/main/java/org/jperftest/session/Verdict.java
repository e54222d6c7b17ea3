package org.jperftest.session;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.session.ControlMessages.Closing;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jspecify.annotations.Nullable;

/**
 * How a test ended. Damage outranks everything else, so that it never hides behind another failure.
 *
 * @param partial whether it ended before its plan did
 */
record Verdict(@Nullable Failure failure, boolean partial) {
    static Verdict of(
            Plan plan, Findings findings, List<Closing> closings, @Nullable Failure breakdown) {
        boolean interrupted = false;
        String missedLimit = null;
        for (Closing closing : closings) {
            interrupted |= closing.interrupted() && !plan.get(Flags.INFINITE);
            missedLimit = missedLimit != null ? missedLimit : closing.missedLimit();
        }
        boolean partial = interrupted || breakdown != null;
        if (findings.isDamaged()) {
            return new Verdict(damage(findings.total()), partial);
        }
        if (breakdown != null) {
            return new Verdict(breakdown, true);
        }
        if (interrupted) {
            return new Verdict(Failure.interrupted(), true);
        }
        if (findings.movedNothing(plan)) {
            return new Verdict(
                    Failure.of(
                            Problem.Kind.STALL,
                            "No message got through in the measured time, so there is no figure.",
                            "give the run more time with -D, or raise its rate limit."),
                    false);
        }
        return new Verdict(
                missedLimit == null
                        ? null
                        : new Failure(
                                ExitStatus.LIMIT_MISSED,
                                Failure.printable(missedLimit),
                                "see `jperftest devices` for what may hold the link back."),
                false);
    }

    /** The misses of -w or -y and of each limit, in words; null if there are none. */
    static @Nullable String missed(@Nullable String ofPerftest, List<LimitCheck> checks) {
        var misses = new ArrayList<String>();
        if (ofPerftest != null) {
            misses.add(ofPerftest);
        }
        for (LimitCheck check : checks) {
            if (!check.met()) {
                misses.add("Missed " + check.limit() + ". " + check.finding());
            }
        }
        return misses.isEmpty() ? null : String.join(" ", misses);
    }

    static Failure damage(Tally total) {
        return new Failure(
                ExitStatus.DAMAGED,
                "Messages were damaged or lost. The first: "
                        + Failure.printable(String.valueOf(total.firstBad()))
                        + ".",
                "suspect the adapter, its firmware, the cable or the host's memory; --json has the"
                        + " port counters and each queue pair's counts.");
    }

    ExitStatus status() {
        return failure == null ? ExitStatus.PASSED : failure.status();
    }
}
