package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.page.internal.Statement;
import org.jperftest.analysis.page.internal.Statement.Tone;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.Setup;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.runs.internal.Found.Rejected;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.result.Measurement;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/**
 * The evidence of a run that did not pass.
 *
 * @param words what the run itself said
 * @param counts what its checker saw
 * @param counters absent if the file does not record them
 */
record FailedRun(
        ExitStatus status,
        String sentence,
        String words,
        boolean software,
        Map<String, String> origin,
        List<Counts> counts,
        @Nullable Map<String, Long> counters,
        Map<String, String> setup) {

    /** What was seen at one size, on one queue pair or on all. */
    record Counts(long bytes, String queuePair, Validation seen) {}

    static FailedRun of(Rejected rejected) {
        ExitStatus status = rejected.isDamage() ? ExitStatus.DAMAGED : ExitStatus.BROKEN;
        String words = rejected.reason().evidence();
        return rejected.reason()
                .run()
                .map(run -> of(status, rejected.sentence(), words, run))
                .orElseGet(
                        () ->
                                new FailedRun(
                                        status,
                                        rejected.sentence(),
                                        words,
                                        false,
                                        Map.of(),
                                        List.of(),
                                        null,
                                        Map.of()));
    }

    static FailedRun missedLimit(Run run) {
        return of(
                ExitStatus.LIMIT_MISSED,
                Text.plain(run.file() + " records a run that missed a limit."),
                String.valueOf(run.provenance().missedLimit()),
                run);
    }

    /** A sentence for each kind of failure among them. */
    static List<Statement> statements(List<FailedRun> failures) {
        var statements = new ArrayList<Statement>();
        for (var kind :
                List.of(
                        Map.entry(ExitStatus.DAMAGED, " found damaged data."),
                        Map.entry(ExitStatus.BROKEN, " failed or left no whole result."),
                        Map.entry(ExitStatus.LIMIT_MISSED, " missed a limit."))) {
            long runs = failures.stream().filter(one -> one.status == kind.getKey()).count();
            if (runs > 0) {
                statements.add(new Statement(Tone.BAD, Text.count(runs, "run") + kind.getValue()));
            }
        }
        return statements;
    }

    /** Whether a page would show more of it than an error message does. */
    boolean saysMore() {
        return !words.isEmpty() || !setup.isEmpty();
    }

    private static FailedRun of(ExitStatus status, String sentence, String words, Run run) {
        List<Measurement> rows =
                run.points().stream().flatMap(point -> point.rows().stream()).toList();
        Map<String, String> setup = Setups.summary(List.of(run));
        return new FailedRun(
                status,
                sentence,
                words,
                run.setup().fabric() == Setup.Fabric.SOFTWARE,
                Origin.of(List.of(run)),
                counts(rows),
                "jperftest".equals(setup.get(Setup.SOURCE)) ? run.provenance().counters() : null,
                setup);
    }

    /** The rows in which something went wrong, or else the last, which shows how far it came. */
    private static List<Counts> counts(List<Measurement> rows) {
        var counts = new ArrayList<Counts>();
        for (Measurement row : rows) {
            Validation seen = row.validation();
            if (seen.firstBad() != null || (counts.isEmpty() && row.equals(rows.getLast()))) {
                List<Validation> each = seen.queuePairs() == null ? List.of() : seen.queuePairs();
                counts.add(new Counts(row.messageBytes(), each.isEmpty() ? "" : "all", seen));
                for (int index = 0; index < each.size(); index++) {
                    if (each.get(index).firstBad() != null) {
                        counts.add(new Counts(row.messageBytes(), "" + index, each.get(index)));
                    }
                }
            }
        }
        return counts;
    }
}
