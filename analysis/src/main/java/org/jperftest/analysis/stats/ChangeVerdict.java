package org.jperftest.analysis.stats;

import java.util.Locale;

/** What a change amounts to. */
public enum ChangeVerdict {
    BETTER,
    WORSE,
    /** The whole interval lies within the threshold, and the change is noise or negligible. */
    SAME,
    /** The interval holds both no change and a change beyond the threshold. */
    INCONCLUSIVE;

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
