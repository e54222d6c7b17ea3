package org.jperftest.analysis.sweep;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jperftest.analysis.runs.ResultFile;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.SweepRecords;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.ProgressLine;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Problem.Kind;

/** Makes the runs that the folder still lacks, and saves each as it ends. */
final class Sweep {
    private static final Duration BUSY_PATIENCE = Duration.ofMinutes(1);
    private static final Duration BUSY_PAUSE = Duration.ofMillis(500);

    private record Slot(CombinationRuns tally, int repeat) {}

    private final Launcher launcher;
    private final SweepFolder folder;
    private final PrintWriter err;
    private volatile String progress = "";

    Sweep(Launcher launcher, PrintWriter err) {
        this.launcher = launcher;
        this.folder = launcher.folder();
        this.err = err;
    }

    /** Fills the tallies. Returns why it stopped, if it did not get to the end. */
    Optional<String> run(List<CombinationRuns> tallies, int repeats)
            throws IOException, InterruptedException {
        List<Slot> all = interleave(tallies, repeats);
        List<Slot> open = all.stream().filter(slot -> !loadSaved(slot)).toList();
        int saved = all.size() - open.size();
        if (saved > 0) {
            err.printf("Resuming: %d of %d runs are saved already.%n", saved, all.size());
        }
        long start = System.nanoTime();
        try (var line = new ProgressLine(err, () -> progress)) {
            for (int i = 0; i < open.size(); i++) {
                Slot slot = open.get(i);
                if (slot.tally().isHopeless()) {
                    continue;
                }
                progress =
                        ProgressLine.bar((double) (saved + i) / all.size())
                                + timeLeft(start, i, open.size());
                Attempt attempt = runWhenServerIsFree(slot, line);
                Optional<String> stop = reasonToStop(attempt);
                if (stop.isPresent()) {
                    return stop;
                }
                String outcome = save(slot, attempt);
                say(
                        line,
                        "[%d/%d] %s: %s"
                                .formatted(
                                        saved + i + 1,
                                        all.size(),
                                        slot.tally().combination.label(),
                                        outcome));
            }
        }
        return Optional.empty();
    }

    /** Whether one of the saved runs missed a limit. */
    static boolean missedLimit(SweepFolder folder, List<CombinationRuns> tallies, int repeats) {
        return interleave(tallies, repeats).stream()
                .map(
                        slot ->
                                SweepRecords.problemIn(
                                        folder.result(slot.tally().combination, slot.repeat())))
                .anyMatch(problem -> problem != null && problem.kind() == Kind.LIMIT);
    }

    /**
     * Each round runs every combination once, so that drift falls on all alike. The rounds start at
     * different places, so that none always runs first.
     */
    private static List<Slot> interleave(List<CombinationRuns> tallies, int repeats) {
        var slots = new ArrayList<Slot>();
        var order = new ArrayList<>(tallies);
        for (int repeat = 1; repeat <= repeats; repeat++) {
            for (CombinationRuns tally : order) {
                slots.add(new Slot(tally, repeat));
            }
            Collections.rotate(order, -1);
        }
        return slots;
    }

    private boolean loadSaved(Slot slot) {
        Path file = folder.result(slot.tally().combination, slot.repeat());
        Optional<UnusableFile> failure = folder.failure(slot.tally().combination, slot.repeat());
        // Damage is not run again, since a pass would not make up for it.
        if (failure.isPresent() && failure.get().kind() == UnusableFile.Kind.DAMAGED) {
            return slot.tally()
                    .damage
                    .add(Text.plain("An earlier run " + failure.get().getMessage() + "."));
        }
        failure.ifPresent(earlier -> slot.tally().earlierFailures.add(earlier.getMessage() + "."));
        if (!Files.exists(file)) {
            return false;
        }
        try {
            return slot.tally().passed.addAll(ResultFile.read(file));
        } catch (UnusableFile e) {
            String problem = Text.plain(file + " " + e.getMessage() + ".");
            if (e.kind() == UnusableFile.Kind.DAMAGED) {
                return slot.tally().damage.add(problem);
            }
            err.println(problem + " It will be run again.");
            return false;
        }
    }

    private Attempt runWhenServerIsFree(Slot slot, ProgressLine line)
            throws IOException, InterruptedException {
        long deadline = System.nanoTime() + BUSY_PATIENCE.toNanos();
        Attempt attempt = launcher.run(slot.tally().combination);
        if (attempt.is(Kind.BUSY)) {
            say(line, "The server is busy. Trying again for up to a minute.");
        }
        while (attempt.is(Kind.BUSY) && System.nanoTime() - deadline < 0 && !isInterrupted()) {
            Thread.sleep(BUSY_PAUSE);
            attempt = launcher.run(slot.tally().combination);
        }
        return attempt;
    }

    private Optional<String> reasonToStop(Attempt attempt) {
        // Ctrl-C reaches the children too, so a failure then says nothing of the combination.
        if (isInterrupted() && !attempt.is(ExitStatus.DAMAGED)) {
            return Optional.of("Interrupted.");
        }
        boolean serverIsAway =
                attempt.is(Kind.BUSY)
                        || (attempt.is(Kind.UNREACHABLE) && launcher.plan().host() != null);
        return serverIsAway ? Optional.of(attempt.cause()) : Optional.empty();
    }

    /** Returns how the run went, in a few words. */
    private String save(Slot slot, Attempt attempt) throws IOException {
        CombinationRuns tally = slot.tally();
        if (attempt.is(ExitStatus.DAMAGED)) {
            tally.damage.add(attempt.cause());
            if (Files.exists(folder.draft()) && draftRecordsDamage()) {
                folder.keep(tally.combination, slot.repeat());
            } else {
                folder.keepFailure(tally.combination, slot.repeat(), attempt);
            }
            return "DAMAGED. " + attempt.cause();
        }
        // A run that missed a limit has measured as soundly as one that met it.
        if (!attempt.is(ExitStatus.PASSED) && !attempt.is(ExitStatus.LIMIT_MISSED)) {
            return saveFailure(slot, attempt);
        }
        try {
            List<Run> runs = ResultFile.read(folder.draft());
            folder.keep(tally.combination, slot.repeat());
            tally.passed.addAll(runs);
            return Ranking.glance(runs) + (attempt.is(Kind.LIMIT) ? ". " + attempt.cause() : "");
        } catch (UnusableFile e) {
            return saveFailure(slot, Attempt.broken("The result " + e.getMessage() + "."));
        }
    }

    private boolean draftRecordsDamage() {
        try {
            ResultFile.read(folder.draft());
            return false;
        } catch (UnusableFile e) {
            return e.kind() == UnusableFile.Kind.DAMAGED;
        }
    }

    private String saveFailure(Slot slot, Attempt attempt) throws IOException {
        slot.tally().failures.add(attempt);
        folder.keepFailure(slot.tally().combination, slot.repeat(), attempt);
        return attempt.cause();
    }

    private boolean isInterrupted() {
        return launcher.interrupted().getAsBoolean();
    }

    private void say(ProgressLine line, String text) {
        line.above(() -> err.println(Text.plain(text)));
    }

    private static String timeLeft(long start, int done, int total) {
        if (done == 0) {
            return "";
        }
        Duration left =
                Duration.ofNanos((System.nanoTime() - start) / done).multipliedBy(total - done);
        return "  about %d:%02d left".formatted(left.toMinutes(), left.toSecondsPart());
    }
}
