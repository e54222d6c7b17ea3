package org.jperftest.analysis.runs;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.CharSequenceReader;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.analysis.runs.internal.TextFile;
import org.jperftest.report.Json;
import org.jspecify.annotations.Nullable;

/** Reads one file of any kind that we know, telling them apart by content. */
public final class ResultFile {
    private static final int LIMIT_CHARACTERS = 64 << 20;

    // Not just any bracket: a shell prompt such as [root@node1 ~]# starts with one too.
    private static final Pattern JSON_START = Pattern.compile("\\s*(\\{|\\[\\s*([{\\]]|$))");

    private static final ObjectReader DOCUMENTS =
            Json.mapper().reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    private ResultFile() {}

    /**
     * Returns at least one run.
     *
     * @throws UnusableFile if it holds anything but runs that passed
     */
    public static List<Run> read(Path file) {
        Contents contents = contents(file, null);
        Optional<UnusableFile> worst =
                contents.problems.stream().max(Comparator.comparing(UnusableFile::kind));
        if (worst.isPresent() && (worst.get().kind() != Kind.FOREIGN || contents.runs.isEmpty())) {
            throw worst.get();
        }
        return contents.runs;
    }

    /** Holds at least one run or one problem. */
    static Contents contents(Path file, @Nullable String untitledTest) {
        var contents = new Contents();
        contents.part(() -> parse(file, text(file), untitledTest, contents));
        if (contents.runs.isEmpty() && contents.problems.isEmpty()) {
            contents.problems.add(
                    UnusableFile.foreign("is not a result of jperftest, JMH or perftest"));
        }
        return contents;
    }

    private static void parse(
            Path file, String text, @Nullable String untitledTest, Contents contents) {
        if (text.isBlank()) {
            // An empty log is common beside results; an empty result is a run that was lost.
            throw file.toString().endsWith(".json")
                    ? UnusableFile.broken("is empty")
                    : UnusableFile.foreign("is empty");
        }
        if (file.toString().endsWith(".error")) {
            // The sweep that wrote it has reported it, and its folder must stay usable.
            throw UnusableFile.foreign("is a sweep's record of a run that was refused or failed");
        }
        if (JSON_START.matcher(text).lookingAt()) {
            documents(file, text, contents);
        } else {
            Log.split(text).forEach(log -> PerftestLog.read(file, log, untitledTest, contents));
        }
    }

    /** Reads one JSON document after another, as cat leaves them. */
    private static void documents(Path file, String text, Contents contents) {
        Matcher perftest = PerftestJson.DOCUMENT.matcher(text);
        for (int at = skipSpace(text, 0); at < text.length(); at = skipSpace(text, at)) {
            if (perftest.region(at, text.length()).lookingAt()) {
                contents.part(() -> contents.add(PerftestJson.read(file, perftest.group())));
                at = perftest.end();
                continue;
            }
            try (var parser = DOCUMENTS.createParser(new CharSequenceReader(text, at))) {
                document(file, DOCUMENTS.readTree(parser), contents);
                at += (int) parser.currentLocation().getCharOffset();
            } catch (IOException e) {
                throw malformed(text, at, e);
            }
        }
    }

    private static void document(Path file, JsonNode json, Contents contents) {
        contents.part(
                () -> {
                    if (JmhJson.recognises(json)) {
                        JmhJson.read(file, json).forEach(contents::add);
                    } else if (json.isArray()) {
                        json.forEach(element -> document(file, element, contents));
                    } else if (OwnJson.recognises(json)) {
                        contents.add(OwnJson.read(file, json));
                    } else if (json.has("test_info")) {
                        contents.add(PerftestJson.read(file, json.toString()));
                    } else {
                        throw UnusableFile.foreign(
                                "is JSON, but not a result of jperftest, JMH or perftest");
                    }
                });
    }

    private static int skipSpace(String text, int from) {
        int at = from;
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at;
    }

    private static UnusableFile malformed(String text, int start, IOException thrown) {
        if (!(thrown instanceof JsonProcessingException e) || e.getLocation() == null) {
            return UnusableFile.broken("is JSON with a value that is too long or too deep");
        }
        long line =
                text.substring(0, start).chars().filter(c -> c == '\n').count()
                        + e.getLocation().getLineNr();
        // For half a word such as true, the parser points to where the word begins.
        boolean atEnd =
                text.substring(
                                Math.clamp(
                                        start + e.getLocation().getCharOffset(), 0, text.length()))
                        .matches("[a-z]{0,4}\\s*");
        return UnusableFile.broken(
                atEnd
                        ? "is truncated: its JSON breaks off at line " + line
                        : "is not valid JSON at line " + line + ": " + e.getOriginalMessage());
    }

    private static String text(Path file) {
        try (var in = TextFile.open(file)) {
            var text = new StringWriter();
            if (IOUtils.copyLarge(in, text, 0, LIMIT_CHARACTERS + 1L) > LIMIT_CHARACTERS) {
                throw UnusableFile.foreign("is larger than the limit of 64 MiB for a result");
            }
            // Files that were joined bring their byte-order marks along.
            return text.toString().replace("\uFEFF", "");
        } catch (IOException e) {
            throw UnusableFile.unreadable(e);
        }
    }
}
