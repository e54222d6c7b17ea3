package org.jperftest.analysis.page;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Found.Rejected;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.analysis.runs.Setups;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.text.Text;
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
        Tone tone,
        String heading,
        String sentence,
        String words,
        boolean software,
        Map<String, String> origin,
        List<Counts> counts,
        @Nullable Map<String, Long> counters,
        Map<String, String> setup) {

    /** What was seen at one size, on one queue pair or on all. */
    record Counts(long bytes, String queuePair, Validation seen, String compared) {
        Counts(long bytes, String queuePair, Validation seen) {
            this(
                    bytes,
                    queuePair,
                    seen,
                    seen.bytesCheckedPercent() == null
                            ? ""
                            : Text.share(seen.bytesCheckedPercent()));
        }
    }

    /** Empty if the file says no more than the verdict does. */
    static Optional<FailedRun> of(Rejected rejected) {
        String words = rejected.reason().evidence();
        List<Run> runs = rejected.reason().run().stream().toList();
        if (rejected.kind() == UnusableFile.Kind.FOREIGN || (words.isEmpty() && runs.isEmpty())) {
            return Optional.empty();
        }
        Map<String, String> setup = Setups.summary(runs);
        return Optional.of(
                new FailedRun(
                        rejected.kind().tone(),
                        switch (rejected.kind()) {
                            case DAMAGED -> "Damaged data";
                            case MISSED_LIMIT -> "Missed limit";
                            case REFUSED -> "Refused run";
                            default -> "Failed run";
                        },
                        rejected.sentence(),
                        words,
                        Setups.anyOn(RunSetup.DeviceKind.SOFTWARE, runs),
                        Origin.of(runs),
                        counts(
                                runs.stream()
                                        .flatMap(run -> run.points().stream())
                                        .flatMap(point -> point.rows().stream())
                                        .toList()),
                        "jperftest".equals(setup.get(RunSetup.SOURCE))
                                ? Origin.counters(runs)
                                : null,
                        setup));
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
