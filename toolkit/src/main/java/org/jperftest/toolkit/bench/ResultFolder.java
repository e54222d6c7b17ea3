package org.jperftest.toolkit.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/** Where a suite's result goes. It is checked before the run, and holds a result only after it. */
final class ResultFolder implements AutoCloseable {
    private static final Path RESULTS = Path.of("results");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd-HHmmss").withZone(ZoneOffset.UTC);

    private final @Nullable Path named;
    private final Path draft;
    private final Path hosts;

    /** With null, the folder is named after the time and the device. */
    ResultFolder(@Nullable Path named) {
        this.named = named;
        Path parent = named == null ? RESULTS : named;
        try {
            Files.createDirectories(parent);
            if (named != null) {
                requireEmpty(named);
            }
            draft = Files.createTempFile(parent, ".jmh", ".partial");
            hosts = Files.createTempFile(parent, ".hosts", ".partial");
        } catch (IOException e) {
            throw Failure.usage(
                    "Cannot write into "
                            + parent
                            + (Files.isRegularFile(parent) ? ": it is a file." : "."),
                    "name a folder that you may write with --out.");
        }
    }

    private static void requireEmpty(Path folder) throws IOException {
        try (var files = Files.list(folder)) {
            if (files.anyMatch(file -> !file.toString().endsWith(".partial"))) {
                throw Failure.usage(
                        folder + " is not empty.", "remove it, or choose another folder.");
            }
        }
    }

    /** Where JMH writes. */
    Path draft() {
        return draft;
    }

    /** Where the forks describe their two ends. */
    Path hosts() {
        return hosts;
    }

    /** JMH's result, without the path of java and the server's name. */
    JsonNode readDraft() throws IOException {
        JsonNode results = Json.mapper().readTree(draft.toFile());
        if (results.isEmpty()) {
            throw Failure.usage(
                    "JMH ran no benchmark, so nothing was kept.", "check the options after --.");
        }
        for (JsonNode benchmark : results) {
            ((ObjectNode) benchmark).put("jvm", "java");
            if (!benchmark.at("/params/host").asText("loopback").equals("loopback")) {
                ((ObjectNode) benchmark.get("params")).put("host", BenchCommand.REMOTE);
            }
        }
        return results;
    }

    /** Writes the two files, and returns their folder. */
    Path keep(JsonNode results, Note note) throws IOException {
        Path folder =
                named != null
                        ? named
                        : Files.createDirectory(
                                RESULTS.resolve(
                                        TIME.format(note.time()) + "-" + note.devices("+")));
        JsonNode annotated = results.deepCopy();
        annotated.forEach(
                benchmark -> ((ObjectNode) benchmark).set("jperftest", note.recordOf(benchmark)));
        OutputFile.checked(folder.resolve("jmh.json")).write(Json.write(annotated));
        OutputFile.checked(folder.resolve("README.md")).write(note.markdown());
        return folder;
    }

    @Override
    public void close() throws IOException {
        Files.deleteIfExists(draft);
        Files.deleteIfExists(hosts);
    }
}
