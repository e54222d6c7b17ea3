package org.jperftest.measure;

import org.jspecify.annotations.Nullable;

/** What one lane needs of the same lane on another jperftest end. */
interface Partner {
    /** Says that this lane is about to poll. */
    void announceReady();

    void awaitReady();

    /** Reports each queue pair's next sequence number, after the last completion. */
    void reportSent(long[] sent);

    /** The partner's report, if it has come. */
    long @Nullable [] pollSent();

    long[] awaitSent();
}
