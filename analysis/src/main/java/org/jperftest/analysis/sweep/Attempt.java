package org.jperftest.analysis.sweep;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.report.Json;
import org.jperftest.result.Problem;
import org.jperftest.result.Problem.Kind;
import org.jperftest.result.Problem.Phase;
import org.jspecify.annotations.Nullable;

/**
 * How one run ended.
 *
 * @param stderr for people to read; nothing is decided by it
 * @param problem from its result file; null if it passed, or crashed before it wrote one
 */
record Attempt(int exit, String stderr, @Nullable Problem problem) {
    /** The phases in which a device or a peer meets the options for the first time. */
    private static final Set<Phase> SETTING_UP =
            EnumSet.of(Phase.AGREEMENT, Phase.SETUP, Phase.CONNECTION, Phase.POOLS);

    /** A run that passed, and left a result that is no sample. */
    static Attempt broken(String cause) {
        var problem = new Problem(Kind.OUTPUT, null, null, cause, "run it again.");
        return new Attempt(ExitStatus.BROKEN.code(), "Error: " + cause + "\n", problem);
    }

    static @Nullable Problem problemIn(Path resultFile) {
        try {
            return Json.mapper()
                    .readerFor(Problem.class)
                    .at("/problem")
                    .readValue(resultFile.toFile());
        } catch (IOException noFileOrNoProblem) {
            return null;
        }
    }

    boolean is(ExitStatus status) {
        return exit == status.code();
    }

    boolean is(Kind kind) {
        return problem != null && problem.kind() == kind;
    }

    /** Whether it may be the answer to these options, unlike a stall, a lost peer or a bug. */
    boolean mayBeRefusal() {
        if (problem == null) {
            return is(ExitStatus.BAD_USAGE);
        }
        return switch (problem.kind()) {
            case USAGE, UNSUPPORTED, NO_DEVICE -> true;
            // OTHER is all that an older server's refusal can be.
            case DEVICE, OTHER -> SETTING_UP.contains(problem.phase());
            default -> false;
        };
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
