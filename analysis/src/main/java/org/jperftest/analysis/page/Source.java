package org.jperftest.analysis.page;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.Found;
import org.jperftest.analysis.runs.Found.Rejected;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.Run;

/** What one of the report's paths holds. */
record Source(
        String label,
        Map<String, List<Run>> tests,
        List<Configuration> configurations,
        List<Rejected> rejected,
        List<Timeline> timelines) {
    static Source read(String label, Path path, Inputs inputs) {
        var timelines = new ArrayList<Timeline>();
        Found found =
                inputs.find(
                        List.of(path), (file, series) -> timelines.add(Timeline.of(file, series)));
        Map<String, List<Run>> tests = inputs.samples(found, true);
        return new Source(
                label, tests, Configuration.split(label, tests), found.rejected(), timelines);
    }

    List<Run> runs() {
        return tests.values().stream().flatMap(List::stream).toList();
    }
}
