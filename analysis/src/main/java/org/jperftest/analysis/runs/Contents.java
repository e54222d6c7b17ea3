package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.analysis.runs.UnusableFile.Kind;

/** What one file holds: runs that are samples, and the reason for each part that is not. */
final class Contents {
    private static final int MOST_PROBLEMS = 1000;

    final List<Run> runs = new ArrayList<>();
    final List<UnusableFile> problems = new ArrayList<>();

    /** A long log repeats a few set-ups, each of which is larger than a run's figures. */
    private final Map<RunSetup, RunSetup> setups = new HashMap<>();

    private final Set<String> foreign = new HashSet<>();
    private final int[] problemsByKind = new int[Kind.values().length];

    void add(Run run) {
        if (run.points().isEmpty()
                || run.points().stream().anyMatch(point -> point.values().isEmpty())) {
            add(
                    UnusableFile.broken("holds a run of " + run.test() + " that measured nothing")
                            .about(run, ""));
        } else {
            runs.add(shared(run));
        }
    }

    /** Makes runs on different hosts count as repeats. */
    void poolHosts() {
        runs.replaceAll(run -> shared(run.withHostsPooled()));
    }

    private Run shared(Run run) {
        return run.with(setups.computeIfAbsent(run.setup(), first -> first));
    }

    /** Keeps the first thousand of each kind, so that damage is never crowded out. */
    @SuppressWarnings("EnumOrdinal")
    void add(UnusableFile problem) {
        int count = ++problemsByKind[problem.kind().ordinal()];
        if (count <= MOST_PROBLEMS) {
            problems.add(problem);
        } else if (count == MOST_PROBLEMS + 1) {
            problems.add(
                    new UnusableFile(
                            problem.kind(), "has more such parts than the 1,000 that are named"));
        }
    }

    /** Names it once, however many parts it holds for. */
    void addForeign(String cause) {
        if (foreign.add(cause)) {
            add(UnusableFile.foreign(cause));
        }
    }

    /** Reads one part, so that its failure does not hide the parts after it. */
    void part(Runnable reader) {
        try {
            reader.run();
        } catch (UnusableFile e) {
            add(e);
        }
    }
}
