package org.jperftest.analysis.compare;

import java.nio.file.Path;

/** A kind of result that is no set of repeated runs, and has a comparison of its own. */
public interface OtherResults {
    boolean recognises(Path path);

    /**
     * Compares two results, of which it {@link #recognises} at least one.
     *
     * @param threshold the smallest change that matters, as a fraction
     * @param force whether software devices may be compared with hardware
     * @param strict whether to fail if a regression is not ruled out
     */
    Compared compare(
            Path baseline, Path candidate, double threshold, boolean force, boolean strict);
}
