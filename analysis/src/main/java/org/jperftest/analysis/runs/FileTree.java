package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Found.Rejected;

/** The files at and below some paths, each once however many links lead to it. */
final class FileTree {
    final List<Path> files = new ArrayList<>();
    final List<Rejected> unreadable = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    private final Map<Object, Path> seen = new HashMap<>();
    private final Deque<Path> links = new ArrayDeque<>();

    FileTree(List<Path> roots) {
        roots.forEach(this::meet);
        // Links come last, so that a folder keeps its own name and "latest" is the duplicate.
        while (!links.isEmpty()) {
            visit(links.removeFirst());
        }
        files.sort(null);
    }

    private void meet(Path path) {
        if (Files.isSymbolicLink(path)) {
            links.addLast(path);
        } else {
            visit(path);
        }
    }

    private void visit(Path path) {
        try {
            var attributes = Files.readAttributes(path, BasicFileAttributes.class);
            Path first =
                    seen.putIfAbsent(Objects.requireNonNullElse(attributes.fileKey(), path), path);
            if (first != null) {
                notes.add(path + " is the same as " + first + ", which counts once.");
            } else if (attributes.isDirectory()) {
                children(path).forEach(this::meet);
            } else {
                files.add(path);
            }
        } catch (IOException e) {
            boolean dangling = Files.isSymbolicLink(path) && !Files.exists(path);
            unreadable.add(
                    new Rejected(
                            path,
                            dangling
                                    ? UnusableFile.broken("is a link that leads nowhere")
                                    : UnusableFile.unreadable(e)));
        }
    }

    /** Without hidden files, and without pipes and devices, where a read might never end. */
    private static List<Path> children(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.filter(path -> !String.valueOf(path.getFileName()).startsWith("."))
                    .filter(
                            path ->
                                    Files.isRegularFile(path)
                                            || Files.isDirectory(path)
                                            || !Files.exists(path))
                    .sorted()
                    .toList();
        }
    }
}
