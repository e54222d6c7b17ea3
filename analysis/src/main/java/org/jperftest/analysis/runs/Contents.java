package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.List;

/** What one file holds: runs that are samples, and the reason for each part that is not. */
final class Contents {
    final List<Run> runs = new ArrayList<>();
    final List<UnusableFile> problems = new ArrayList<>();

    void add(Run run) {
        if (run.points().isEmpty()
                || run.points().stream().anyMatch(point -> point.values().isEmpty())) {
            problems.add(
                    UnusableFile.broken("holds a run of " + run.test() + " that measured nothing")
                            .about(run, ""));
        } else {
            runs.add(run);
        }
    }

    /** Reads one part, so that its failure does not hide the parts after it. */
    void part(Runnable reader) {
        try {
            reader.run();
        } catch (UnusableFile e) {
            problems.add(e);
        }
    }
}
