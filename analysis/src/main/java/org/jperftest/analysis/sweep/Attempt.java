package org.jperftest.analysis.sweep;

import org.jperftest.analysis.runs.SweepRecords;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Problem;
import org.jperftest.result.Problem.Kind;
import org.jspecify.annotations.Nullable;

/**
 * How one run ended.
 *
 * @param stderr for people to read; nothing is decided by it
 * @param problem from its result file; null if it passed, or crashed before it wrote one
 */
record Attempt(int exit, String stderr, @Nullable Problem problem) {
    /** A run that passed, and left a result that is no sample. */
    static Attempt broken(String cause) {
        var problem = new Problem(Kind.OUTPUT, null, null, cause, "run it again.");
        return new Attempt(ExitStatus.BROKEN.code(), "Error: " + cause + "\n", problem);
    }

    boolean is(ExitStatus status) {
        return exit == status.code();
    }

    boolean is(Kind kind) {
        return problem != null && problem.kind() == kind;
    }

    boolean mayBeRefusal() {
        return problem == null ? is(ExitStatus.BAD_USAGE) : SweepRecords.mayBeRefusal(problem);
    }

    /** The problem's first line, or else the last thing said. */
    String cause() {
        if (problem != null) {
            return Text.plain(problem.cause().lines().findFirst().orElse(""));
        }
        String last = stderr.strip().lines().reduce("No message", (_, later) -> later);
        return Text.plain(last) + " (exit " + exit + ")";
    }
}
