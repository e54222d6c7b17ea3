package org.jperftest.cluster.report;

import static java.util.Objects.requireNonNullElse;

import org.jperftest.cluster.result.Grade;
import org.jperftest.cluster.result.PairResult;
import org.jperftest.cluster.result.Suspect;

/** The colours of the page's map, worst first. Each grade has one, and so has what lacks a test. */
enum Shade {
    DAMAGED("damaged data", "#7a1fa2", true),
    FAILED("failed", "#1b2430", true),
    MISSING("missing", "#6b7480", true),
    LOST("lost messages", "#8a4b0f", true),
    LIMIT("missed a limit", "#e0700d", true),
    BAD("a suspect's", "#c01818", true),
    SHORT("fell short, no suspect", "#f3c84b", false),
    GOOD("as expected", "#9cc3ec", false),
    UNJUDGED("not judged", "#d3dae3", false),
    UNTESTED("not tested", "#f7f8fa", false);

    /**
     * What the script needs of it.
     *
     * @param dark whether text on it must be white
     */
    record Look(String label, String colour, boolean dark) {}

    @SuppressWarnings("ImmutableEnumChecker") // A record of strings.
    final Look look;

    Shade(String label, String colour, boolean dark) {
        look = new Look(label, colour, dark);
    }

    static Shade of(PairResult pair) {
        return valueOf(requireNonNullElse(pair.grade(), Grade.UNJUDGED).name());
    }

    static Shade of(Suspect.Symptom symptom) {
        return switch (symptom) {
            case DAMAGE -> DAMAGED;
            case MISSING -> MISSING;
            case UNREACHABLE -> FAILED;
            case LOSS -> LOST;
            case SLOW, LATENCY, INTERMITTENT, ERRORS, CABLING -> BAD;
        };
    }

    boolean isTrouble() {
        return compareTo(SHORT) < 0;
    }
}
