package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.internal.Found;
import org.jperftest.connect.ExitStatus;

/**
 * What one of the report's paths holds.
 *
 * @param status what its failures make the exit code
 */
record Source(
        String label,
        Map<String, List<Run>> tests,
        List<Configuration> configurations,
        List<FailedRun> failures,
        List<Timeline> timelines,
        ExitStatus status) {

    /** In a report of several failures, the first of these is the exit code. */
    private static final List<ExitStatus> GRAVEST_FIRST =
            List.of(ExitStatus.DAMAGED, ExitStatus.BROKEN, ExitStatus.LIMIT_MISSED);

    /** Throws if there is nothing to show, not even a failure. */
    static Source of(String label, Found found, Inputs inputs) {
        var failures = new ArrayList<FailedRun>();
        found.failed().forEach(rejected -> failures.add(FailedRun.of(rejected)));
        boolean hasFigures = !found.runs().isEmpty() || !found.intervalFiles().isEmpty();
        if (!hasFigures && failures.stream().noneMatch(FailedRun::saysMore)) {
            throw inputs.nothingIn(found);
        }
        Map<String, List<Run>> tests = inputs.samplesBesideFailures(found);
        tests.values().stream()
                .flatMap(List::stream)
                .filter(run -> run.provenance().missedLimit() != null)
                .forEach(run -> failures.add(FailedRun.missedLimit(run)));
        List<Timeline> timelines = found.intervalFiles().stream().map(Timeline::read).toList();

        var statuses = new ArrayList<ExitStatus>();
        failures.forEach(failure -> statuses.add(failure.status()));
        timelines.forEach(timeline -> statuses.add(timeline.status()));
        if (inputs.skipsBad() && hasFigures) {
            statuses.removeIf(status -> status != ExitStatus.DAMAGED);
        }
        return new Source(
                label,
                tests,
                Configuration.split(label, tests),
                failures,
                timelines,
                gravest(statuses));
    }

    static ExitStatus gravest(List<ExitStatus> statuses) {
        return GRAVEST_FIRST.stream()
                .filter(statuses::contains)
                .findFirst()
                .orElse(ExitStatus.PASSED);
    }

    List<Run> runs() {
        return tests.values().stream().flatMap(List::stream).toList();
    }
}
