package org.jperftest.analysis.runs;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JacksonException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.report.Json;
import org.jperftest.result.Problem;
import org.jperftest.result.Problem.Phase;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a sweep's folder holds besides results: the plan, and for each failed run {@code
 * run-N.error} with what it printed and {@code run-N.partial} with what it wrote.
 */
public final class SweepRecords {
    public static final String PLAN = "sweep.plan";

    private static final Pattern RUN = Pattern.compile("run-(\\d{1,9})\\.(json|error)");

    /** The phases in which a device or a peer meets the options for the first time. */
    private static final Set<Phase> SETTING_UP =
            EnumSet.of(Phase.AGREEMENT, Phase.SETUP, Phase.CONNECTION, Phase.POOLS);

    private SweepRecords() {}

    /** Null if the run passed, or crashed before it wrote its file. */
    public static @Nullable Problem problemIn(Path resultFile) {
        try {
            return Json.mapper()
                    .readerFor(Problem.class)
                    .at("/problem")
                    .readValue(resultFile.toFile());
        } catch (IOException noFileOrNoProblem) {
            return null;
        }
    }

    /** Whether it may be the answer to a run's options, unlike a stall, a lost peer or a bug. */
    public static boolean mayBeRefusal(Problem problem) {
        return switch (problem.kind()) {
            case USAGE, UNSUPPORTED, NO_DEVICE -> true;
            case DEVICE, OTHER -> SETTING_UP.contains(problem.phase());
            case null, default -> false;
        };
    }

    static boolean isOne(Path file) {
        String name = String.valueOf(file.getFileName());
        return name.equals(PLAN) || (name.endsWith(".error") && RUN.matcher(name).matches());
    }

    /** Empty for the plan of a sweep that finished. */
    public static Optional<UnusableFile> read(Path file) {
        try {
            return file.endsWith(PLAN) ? unfinished(file) : Optional.of(failure(file));
        } catch (JacksonException e) {
            return Optional.of(UnusableFile.broken("is not a sweep's plan"));
        } catch (IOException e) {
            return Optional.of(UnusableFile.unreadable(e));
        }
    }

    /** The plans of earlier releases do not list their runs. */
    private static Optional<UnusableFile> unfinished(Path plan) throws IOException {
        long planned = 0;
        long missing = 0;
        for (var combination : Json.mapper().readTree(plan.toFile()).path("repeats").properties()) {
            Path folder = plan.resolveSibling(combination.getKey());
            int repeats = combination.getValue().asInt();
            Set<Integer> tried = repeatsIn(folder, "json");
            boolean ran = !tried.isEmpty();
            tried.addAll(repeatsIn(folder, "error"));
            planned += repeats;
            // A sweep gives up on a combination that only fails, and its errors say so.
            if (ran || tried.isEmpty()) {
                missing += repeats - tried.stream().filter(repeat -> repeat <= repeats).count();
            }
        }
        return missing == 0
                ? Optional.empty()
                : Optional.of(
                        new UnusableFile(
                                UnusableFile.Kind.UNFINISHED,
                                "plans %s, and the folder lacks %d of them"
                                        .formatted(Text.count(planned, "run"), missing)));
    }

    private static UnusableFile failure(Path error) throws IOException {
        String name = String.valueOf(error.getFileName());
        Path partial = error.resolveSibling(name.replace("error", "partial"));
        Problem problem = problemIn(partial);
        UnusableFile recorded =
                ResultFile.contents(partial, null).problems.stream().findFirst().orElse(null);
        String printed;
        try (var in = TextFile.open(error)) {
            printed = in.lines().limit(100).collect(joining("\n")).strip();
        }
        UnusableFile.Kind kind = UnusableFile.Kind.BROKEN;
        String what = "a run that failed";
        if ((problem != null && problem.kind() == Problem.Kind.DAMAGE)
                || (recorded != null && recorded.kind() == UnusableFile.Kind.DAMAGED)) {
            kind = UnusableFile.Kind.DAMAGED;
            what = "damaged data";
        } else if (Files.exists(error.resolveSibling(name.replace("error", "json")))) {
            kind = UnusableFile.Kind.REPEATED;
        } else if (problem != null
                && mayBeRefusal(problem)
                && repeatsIn(error.resolveSibling("."), "json").isEmpty()) {
            kind = UnusableFile.Kind.REFUSED;
            what = "a run that was refused";
        }
        String cause =
                (problem == null ? printed : String.valueOf(problem.cause()))
                        .lines()
                        .findFirst()
                        .orElse("no message");
        return new UnusableFile(kind, "records " + what + ": " + cause.replaceFirst("\\.$", ""))
                .about(recorded == null ? null : recorded.run().orElse(null), printed);
    }

    private static Set<Integer> repeatsIn(Path folder, String extension) throws IOException {
        var repeats = new HashSet<Integer>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                files.map(file -> RUN.matcher(String.valueOf(file.getFileName())))
                        .filter(run -> run.matches() && run.group(2).equals(extension))
                        .forEach(run -> repeats.add(Integer.valueOf(run.group(1))));
            }
        }
        return repeats;
    }
}
