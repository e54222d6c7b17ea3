package org.jperftest.analysis.sweep;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.core.JacksonException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jperftest.analysis.runs.SweepRecords;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.text.Text;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;

/**
 * A sweep on disk: its plan, a result for each run that is done, and a record of each that failed.
 */
final class SweepFolder implements Closeable {
    private final Path root;
    private final FileChannel lock;

    private SweepFolder(Path root, FileChannel lock) {
        this.root = root;
        this.lock = lock;
    }

    /** Takes the folder for this process, if it is new or holds the same sweep. */
    static SweepFolder open(Path root, SweepPlan plan) throws IOException {
        FileChannel lock;
        try {
            lock = FileChannel.open(Files.createDirectories(root).resolve(".lock"), CREATE, WRITE);
        } catch (IOException e) {
            throw Failure.usage(
                    "Cannot use "
                            + root
                            + " as the sweep's folder"
                            + (Files.isRegularFile(root)
                                    ? ": it is a file."
                                    : ". " + Failure.of(e).problem().cause()),
                    "give --out a folder that you can write to.");
        }
        try {
            if (lock.tryLock() == null) {
                throw Failure.broken(
                        "Another sweep is running in " + root + ".",
                        "wait for it, or choose another --out.");
            }
            recordOrCheck(root, plan);
            return new SweepFolder(root, lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    private static void recordOrCheck(Path root, SweepPlan plan) throws IOException {
        Path file = root.resolve(SweepRecords.PLAN);
        // A sweep that saved nothing, for a mistyped host say, may be replaced by another.
        if (!Files.exists(file) || !holdsResults(root)) {
            OutputFile.checked(file).write(Json.write(plan));
            return;
        }
        try {
            SweepPlan saved = Json.mapper().readValue(file.toFile(), SweepPlan.class);
            if (!plan.resumes(saved)) {
                throw Failure.usage(
                        Text.plain(root + " holds another sweep: " + saved.describe() + "."),
                        "resume it with those options, or choose another --out.");
            }
            OutputFile.checked(file).write(Json.write(plan.after(saved)));
        } catch (JacksonException e) {
            throw Failure.broken(
                    file + " is not a sweep's plan.",
                    "delete it to resume unchecked, or choose another --out.");
        }
    }

    private static boolean holdsResults(Path root) throws IOException {
        try (var results =
                Files.find(
                        root,
                        2,
                        (file, _) ->
                                String.valueOf(file.getFileName()).matches("run-\\d+\\.json"))) {
            return results.findAny().isPresent();
        }
    }

    Path result(Combination combination, int repeat) {
        return file(combination, repeat, "json");
    }

    /** Where a run writes its result before it is known to be whole. */
    Path draft() {
        return root.resolve(".draft").toAbsolutePath();
    }

    void discardDraft() throws IOException {
        Files.deleteIfExists(draft());
    }

    /** What is on record of a run that failed, even if it passed when it was repeated. */
    Optional<UnusableFile> failure(Combination combination, int repeat) {
        Path error = file(combination, repeat, "error");
        return Files.exists(error) ? SweepRecords.read(error) : Optional.empty();
    }

    /** Saves the draft as a run that is done. The record of an earlier failure stays beside it. */
    void keep(Combination combination, int repeat) throws IOException {
        Files.createDirectories(root.resolve(combination.folderName()));
        Files.move(draft(), result(combination, repeat), ATOMIC_MOVE);
    }

    /** Saves what a failed run said and measured, under names that are never read as samples. */
    void keepFailure(Combination combination, int repeat, Attempt attempt) throws IOException {
        Files.createDirectories(root.resolve(combination.folderName()));
        Path partial = file(combination, repeat, "partial");
        Files.deleteIfExists(partial);
        Files.writeString(file(combination, repeat, "error"), attempt.stderr());
        if (Files.exists(draft())) {
            Files.move(draft(), partial, ATOMIC_MOVE);
        }
    }

    private Path file(Combination combination, int repeat, String extension) {
        return root.resolve(combination.folderName()).resolve("run-" + repeat + "." + extension);
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            discardDraft();
        }
    }
}
