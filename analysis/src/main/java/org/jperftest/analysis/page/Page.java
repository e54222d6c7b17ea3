package org.jperftest.analysis.page;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jperftest.analysis.page.internal.Statement;
import org.jperftest.analysis.page.internal.Statement.Tone;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Cli;

/** All that a report shows, in the order that it is shown. */
record Page(
        String title,
        String version,
        String threshold,
        List<Statement> verdict,
        List<Changes.Loss> losses,
        List<String> notes,
        List<FailedRun> failures,
        List<Timeline> timelines,
        List<Section> sections) {

    static Page of(String title, List<Source> sources, double threshold, List<String> inputNotes) {
        var changes = new Changes(sources, threshold);
        List<FailedRun> failures =
                sources.stream().flatMap(one -> one.failures().stream()).toList();
        List<Timeline> timelines =
                Timeline.joined(sources.stream().flatMap(one -> one.timelines().stream()).toList());
        List<Section> sections =
                sources.stream()
                        .flatMap(source -> source.configurations().stream())
                        .collect(groupingBy(Configuration::kind, TreeMap::new, toList()))
                        .entrySet()
                        .stream()
                        .map(kind -> Section.of(kind.getKey(), kind.getValue(), changes))
                        .toList();

        var verdict = new ArrayList<>(FailedRun.statements(failures));
        verdict.addAll(changes.statements);
        timelines.forEach(timeline -> verdict.addAll(timeline.verdict()));
        if (verdict.isEmpty()) {
            long runs = sources.stream().mapToLong(source -> source.runs().size()).sum();
            verdict.add(new Statement(Tone.GOOD, Text.count(runs, "run") + ", and none failed."));
        }
        verdict.sort(Comparator.comparing(Statement::tone));
        return new Page(
                title,
                Cli.version(),
                Text.threshold(threshold),
                verdict,
                changes.losses(),
                Stream.of(
                                inputNotes.stream(),
                                changes.notes.stream(),
                                timelines.stream().flatMap(one -> one.notes().stream()))
                        .flatMap(notes -> notes)
                        .toList(),
                failures,
                timelines,
                sections);
    }
}
