package org.jperftest.cluster.result;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What the verdict makes of one test, worst first. */
public enum Grade {
    DAMAGED,
    FAILED,
    LOST,
    LIMIT,
    /** It fell short, and a suspect accounts for that. */
    BAD,
    /** It fell short, and made no suspect. */
    SHORT,
    GOOD,
    /** It has no figure, or none to be held to. */
    UNJUDGED;

    @JsonValue
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
