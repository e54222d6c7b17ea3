package org.jperftest.cluster.diagnosis;

import org.jperftest.api.TestSpec;
import org.jperftest.cluster.result.Suspect.Symptom;

/** What can be found wrong, gravest first, with the words that follow the suspect's name. */
enum Fault {
    DAMAGE(Symptom.DAMAGE, "damages data"),
    MISSING(Symptom.MISSING, "is missing"),
    NO_DEVICE(Symptom.UNREACHABLE, "has no usable device"),
    UNUSABLE(Symptom.UNREACHABLE, "cannot be used"),
    FAILURE(Symptom.UNREACHABLE, "cannot finish a test"),
    LOSS(Symptom.LOSS, "loses messages"),
    TRAINED_LOW(Symptom.SLOW, "has trained low"),
    UPLINK_TRAINED_LOW(Symptom.SLOW, "has an uplink that trained low"),
    FEWER_UPLINKS(Symptom.SLOW, "lacks an uplink"),
    SLOW_UPLINK(Symptom.SLOW, "has slow uplinks"),
    SLOW(Symptom.SLOW, "is slow"),
    SLOW_WHEN_BUSY(Symptom.SLOW, "is slow only with all ports busy"),
    BELOW_PORT(Symptom.SLOW, "is far below what the port allows"),
    RATE_LIMIT(Symptom.SLOW, "misses a limit"),
    LATENCY(Symptom.LATENCY, "has high latency"),
    LATENCY_LIMIT(Symptom.LATENCY, "misses a limit"),
    INTERMITTENT(Symptom.INTERMITTENT, "is slow at times"),
    ERRORS(Symptom.ERRORS, "counts errors"),
    WRONG_RAIL(Symptom.CABLING, "is cabled to another rail's leaf");

    final Symptom symptom;
    final String verb;

    Fault(Symptom symptom, String verb) {
        this.symptom = symptom;
        this.verb = verb;
    }

    /** The fault of a test whose figure falls short. */
    static Fault ofFigure(TestSpec test) {
        return test.kind().isLatency() ? LATENCY : SLOW;
    }

    /** Whether it is a matter of degree, which needs a figure to compare with. */
    boolean comparesFigures() {
        return this == SLOW || this == SLOW_WHEN_BUSY || this == LATENCY;
    }

    /** Whether one sighting makes a suspect, even if it never recurs. */
    boolean needsNoRetest() {
        return this == DAMAGE || this == LOSS || this == RATE_LIMIT || this == LATENCY_LIMIT;
    }
}
