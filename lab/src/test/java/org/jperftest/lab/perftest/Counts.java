package org.jperftest.lab.perftest;

import static java.util.Objects.requireNonNull;

import org.jperftest.result.Validation;

/** The numbers of a {@link Validation}, to compare at once. */
record Counts(long checked, long lost, long duplicated, long reordered, long corrupt) {
    static Counts of(Validation validation) {
        return new Counts(
                requireNonNull(validation.checked()),
                requireNonNull(validation.lost()),
                requireNonNull(validation.duplicated()),
                requireNonNull(validation.reordered()),
                requireNonNull(validation.corrupt()));
    }
}
