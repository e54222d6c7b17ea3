package org.jperftest.cluster.report;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/** The files that rank 0 writes: cluster.json and report.html in a folder, and JUnit XML. */
public final class ResultFiles {

    private final @Nullable Path folder;
    private final Map<Path, Function<ClusterResult, String>> contents = new LinkedHashMap<>();
    private final long started = System.nanoTime();

    public ResultFiles(@Nullable Path folder, @Nullable Path junit) {
        this.folder = folder;
        if (folder != null) {
            contents.put(folder.resolve(ClusterFile.NAME), ClusterFile::json);
            contents.put(folder.resolve(ClusterPage.NAME), result -> ClusterPage.of(result).html());
        }
        if (junit != null) {
            OutputFile.requireDistinct(
                    Stream.concat(contents.keySet().stream(), Stream.of(junit)).toList(),
                    List.of());
            contents.put(
                    junit,
                    result ->
                            ClusterJUnit.xml(
                                    result, Duration.ofNanos(System.nanoTime() - started)));
        }
    }

    /** However this run ends, they must not pass for its result. */
    public void setEarlierAside() {
        for (Path file : contents.keySet()) {
            try {
                if (isReplaceable(file)) {
                    Files.move(
                            file,
                            file.resolveSibling(file.getFileName() + Inputs.SET_ASIDE),
                            StandardCopyOption.ATOMIC_MOVE);
                }
            } catch (IOException e) {
                throw Failure.usage(
                        "Cannot set an earlier run's " + file + " aside.",
                        "remove it, or choose a folder that rank 0 may write in.");
            }
        }
    }

    private static boolean isReplaceable(Path file) {
        return Files.isRegularFile(file)
                && !file.toAbsolutePath().toString().matches("/(dev/(std|fd/)|proc/).*");
    }

    /** Replaces the files with a result so far. A stream or a pipe gets only the final one. */
    public void rewrite(ClusterResult soFar) {
        contents.forEach(
                (file, content) -> {
                    if (isReplaceable(file) || Files.notExists(file)) {
                        OutputFile.checked(file).write(content.apply(soFar));
                    }
                });
    }

    /** Throws unless all can be written. */
    public void check() {
        try {
            if (folder != null) {
                Files.createDirectories(folder);
            }
        } catch (IOException e) {
            throw Failure.usage(
                    "Cannot make the folder " + folder + ".",
                    "give --out a folder that rank 0 may write in.");
        }
        contents.keySet().forEach(OutputFile::checked);
    }

    /** Returns what to tell the user. */
    public List<String> write(ClusterResult result) {
        contents.forEach((file, content) -> OutputFile.checked(file).write(content.apply(result)));
        var lines = new ArrayList<String>();
        if (!contents.isEmpty()) {
            lines.add(
                    contents.keySet().stream()
                            .map(Path::toString)
                            .collect(joining(" and ", "Wrote ", "")));
        }
        if (folder == null) {
            lines.add("With --out DIR, every pair is kept and drawn as a heat map.");
        }
        return lines;
    }
}
