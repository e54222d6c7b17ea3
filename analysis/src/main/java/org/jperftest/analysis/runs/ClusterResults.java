package org.jperftest.analysis.runs;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** What trend and report need of a cluster's results, whose records this module does not know. */
public interface ClusterResults {
    /**
     * A run for each result and test of the whole fabric, and for each switch, node and port whose
     * figure changed by itself. A large cluster has too many to keep them all.
     *
     * @param files in the order of their dates
     * @param threshold the smallest change that matters, as a fraction
     * @param unreadable hears of each file that is left out
     */
    List<Run> runs(List<Path> files, double threshold, Consumer<Path> unreadable);

    /** The page that {@code cluster --out} writes. */
    String page(Path file, String title);
}
