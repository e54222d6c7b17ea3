package org.jperftest.analysis.trend;

import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.Found.Rejected;
import org.jperftest.analysis.runs.Run;
import org.jspecify.annotations.Nullable;

/** Dates a run: by what it records, or else by its path, or else by its file's time. */
final class RunDates {
    private static final Pattern IN_A_NAME =
            Pattern.compile(
                    "(?<!\\d)(20\\d\\d)([-_./]?)(\\d\\d)\\2(\\d\\d)(?:[-_T"
                            + " ]?([01]\\d|2[0-3])[-:]?([0-5]\\d)(?:[-:]?([0-5]\\d))?)?(?!\\d)");

    private final List<Path> roots;
    private final SequencedSet<Path> guessed = new LinkedHashSet<>();

    RunDates(List<Path> roots) {
        this.roots = roots;
    }

    Instant of(Run run) {
        Instant recorded = run.provenance().date();
        return recorded != null ? recorded : of(run.file());
    }

    Instant of(Rejected rejected) {
        Instant recorded = rejected.date();
        return recorded != null ? recorded : of(rejected.file());
    }

    private Instant of(Path file) {
        return inName(file).orElseGet(() -> modified(file));
    }

    /** Says which dates cannot be trusted, since a copy or a checkout changes a file's time. */
    List<String> notes() {
        if (guessed.isEmpty()) {
            return List.of();
        }
        String more = guessed.size() > 1 ? " and " + (guessed.size() - 1) + " more" : "";
        return List.of(
                "Dated by the time of the last change, for want of a date in the file or its name: %s%s."
                        .formatted(guessed.getFirst(), more));
    }

    /** The last date in its path, but not in the folders above those given. */
    private Optional<Instant> inName(Path file) {
        int above =
                roots.stream().filter(file::startsWith).mapToInt(Path::getNameCount).min().orElse(1)
                        - 1;
        return IN_A_NAME
                .matcher(file.subpath(Math.max(above, 0), file.getNameCount()).toString())
                .results()
                .flatMap(match -> instant(match).stream())
                .reduce((_, later) -> later);
    }

    private static Optional<Instant> instant(MatchResult match) {
        try {
            return Optional.of(
                    LocalDateTime.of(
                                    number(match.group(1)),
                                    number(match.group(3)),
                                    number(match.group(4)),
                                    number(match.group(5)),
                                    number(match.group(6)),
                                    number(match.group(7)))
                            .toInstant(ZoneOffset.UTC));
        } catch (DateTimeException e) {
            return Optional.empty(); // Eight digits of a job's number, say.
        }
    }

    private static int number(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private Instant modified(Path file) {
        guessed.add(file);
        return Instant.ofEpochMilli(file.toFile().lastModified());
    }
}
