package org.jperftest.analysis.page;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jperftest.analysis.conclusion.Assessment;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Found.Rejected;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Cli;
import org.jperftest.result.Failure;

/** All that a report shows, in the order that it is shown. */
record Page(
        String title,
        String version,
        String threshold,
        Assessment conclusion,
        List<Changes.Loss> losses,
        List<FailedRun> failures,
        List<Timeline> timelines,
        List<Section> sections) {

    static Page of(String title, List<Source> sources, double threshold, Inputs inputs) {
        var changes = new Changes(sources, threshold);
        var findings = new ArrayList<>(changes.statements);
        List<Timeline> timelines =
                Timeline.joined(sources.stream().flatMap(one -> one.timelines().stream()).toList());
        for (Timeline timeline : timelines) {
            if (timeline.outageCount() == 0) {
                findings.add(
                        Statement.of(
                                Tone.GOOD,
                                "%s: no outage in %s."
                                        .formatted(
                                                timeline.name(),
                                                Text.duration(timeline.to() - timeline.from()))));
            }
        }
        var sections = new ArrayList<Section>();
        try {
            sources.stream()
                    .flatMap(source -> source.configurations().stream())
                    .collect(groupingBy(Configuration::kind, TreeMap::new, toList()))
                    .forEach((kind, some) -> sections.add(Section.of(kind, some, changes)));
        } catch (Failure undrawable) {
            findings.add(Statement.of(undrawable));
        }
        List<Rejected> rejected = sources.stream().flatMap(one -> one.rejected().stream()).toList();
        long runs = sources.stream().mapToLong(source -> source.runs().size()).sum();
        if (runs > 0
                && rejected.stream().allMatch(one -> one.kind() == UnusableFile.Kind.FOREIGN)) {
            findings.add(Statement.of(Tone.GOOD, Text.count(runs, "run") + ", and none failed."));
        }
        return new Page(
                title,
                Cli.version(),
                Text.threshold(threshold),
                inputs.conclude(findings, changes.notes),
                changes.losses(),
                rejected.stream().flatMap(one -> FailedRun.of(one).stream()).toList(),
                timelines,
                sections);
    }
}
