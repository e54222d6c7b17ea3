package org.jperftest.analysis.trend;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.RunSetup;
import org.jperftest.analysis.text.Text;

/**
 * The runs that make one point of a history. Repeats within a night are not independent, so
 * counting each would turn one bad night into a lasting change.
 */
record Night(Instant date, List<Run> runs) {
    /** What a point is. */
    enum Per {
        NIGHT,
        FOLDER,
        RUN;

        String noun() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** The day in UTC, and the time too where a day may have many points. */
        String label(Instant date) {
            return this == NIGHT
                    ? LocalDate.ofInstant(date, ZoneOffset.UTC).toString()
                    : Text.time(date);
        }
    }

    /** Counted from its first run and not by the calendar, so that a job may pass midnight. */
    static final Duration LONGEST = Duration.ofHours(12);

    /** In the order of their dates. */
    static List<Night> of(List<Run> runs, Function<Run, Instant> dates, Per per) {
        record Dated(Run run, Instant date) {}
        List<Dated> ordered =
                runs.stream()
                        .map(run -> new Dated(run, dates.apply(run)))
                        .sorted(Comparator.comparing(Dated::date))
                        .toList();
        var nights = new LinkedHashMap<Object, Night>();
        Instant began = Instant.MIN;
        for (Dated one : ordered) {
            if (!one.date.isBefore(began.plus(LONGEST))) {
                began = one.date;
            }
            Run run = one.run;
            Object key =
                    switch (per) {
                        case NIGHT -> began;
                        case FOLDER -> run.file().toAbsolutePath().resolveSibling("");
                        // The forks of a suite are one run of it.
                        case RUN ->
                                "JMH".equals(run.setup().settings().get(RunSetup.SOURCE))
                                        ? run.file()
                                        : new Object();
                    };
            nights.computeIfAbsent(key, _ -> new Night(one.date, new ArrayList<>())).runs.add(run);
        }
        return List.copyOf(nights.values());
    }
}
