package org.jperftest.analysis.runs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;
import org.jperftest.report.Json;

/** Reads one file of any kind that we know, telling them apart by content. */
public final class ResultFile {
    private static final int LIMIT_BYTES = 64 << 20;

    // Not just any bracket: a shell prompt such as [root@node1 ~]# starts with one too.
    private static final Pattern JSON_START = Pattern.compile("\\s*(\\{|\\[\\s*([{\\]]|$))");

    private ResultFile() {}

    /**
     * Returns at least one run.
     *
     * @throws UnusableFile if it holds anything but runs that passed
     */
    public static List<Run> read(Path file) {
        List<Run> runs = parse(file, text(file));
        for (Run run : runs) {
            if (run.points().isEmpty()
                    || run.points().stream().anyMatch(point -> point.values().isEmpty())) {
                throw UnusableFile.broken(
                        "holds a run of " + run.test() + " that measured nothing");
            }
        }
        return runs;
    }

    private static List<Run> parse(Path file, String text) {
        if (text.isBlank()) {
            // An empty log is common beside results; an empty result is a run that was lost.
            throw file.toString().endsWith(".json")
                    ? UnusableFile.broken("is empty")
                    : UnusableFile.foreign("is empty");
        }
        if (!JSON_START.matcher(text).lookingAt()) {
            return PerftestTable.read(file, text);
        }
        if (PerftestJson.recognises(text)) {
            return List.of(PerftestJson.read(file, text));
        }
        JsonNode json = json(text);
        if (JmhJson.recognises(json)) {
            return JmhJson.read(file, json);
        }
        if (OwnJson.recognises(json)) {
            return List.of(OwnJson.read(file, json));
        }
        throw UnusableFile.foreign("is JSON, but not a result of jperftest, JMH or perftest");
    }

    private static JsonNode json(String text) {
        try {
            return Json.mapper().readTree(text);
        } catch (JsonProcessingException e) {
            if (e.getLocation() == null) {
                throw UnusableFile.broken("is not usable JSON: " + e.getOriginalMessage());
            }
            int line = e.getLocation().getLineNr();
            // For half a word such as true, the parser points to where the word begins.
            boolean atEnd =
                    text.substring(Math.clamp(e.getLocation().getCharOffset(), 0, text.length()))
                            .matches("[a-z]{0,4}\\s*");
            throw UnusableFile.broken(
                    atEnd
                            ? "is truncated: its JSON breaks off at line " + line
                            : "is not valid JSON at line " + line + ": " + e.getOriginalMessage());
        }
    }

    private static String text(Path file) {
        try (var in =
                BOMInputStream.builder()
                        .setInputStream(Files.newInputStream(file))
                        .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE)
                        .get()) {
            byte[] bytes = in.readNBytes(LIMIT_BYTES + 1);
            if (bytes.length > LIMIT_BYTES) {
                throw UnusableFile.foreign("is larger than the limit of 64 MiB for a result");
            }
            return new String(bytes, Charsets.toCharset(in.getBOMCharsetName(), UTF_8));
        } catch (AccessDeniedException e) {
            throw UnusableFile.broken("cannot be read: permission denied");
        } catch (IOException e) {
            throw UnusableFile.broken("cannot be read: " + e.getMessage());
        }
    }
}
