package org.jperftest.analysis.runs;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.regex.Matcher;
import org.apache.commons.io.IOUtils;
import org.jperftest.report.Json;
import org.jspecify.annotations.Nullable;

/** Reads JSON results one at a time, as cat leaves them or from an array. */
final class JsonStream {
    /** One object's tree must fit a heap of 256 MB. */
    private static final int MOST_TOKENS = 2_000_000;

    /** More than the parser's buffer, and than any result of perftest. */
    private static final int LOOK_AHEAD = 8192;

    private static final ObjectReader TREES =
            Json.mapper()
                    .reader()
                    .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .without(JsonParser.Feature.AUTO_CLOSE_SOURCE);

    private final Path file;
    private final PushbackReader in;
    private final Contents contents;
    private final BenchRecord benchReadme;

    /** Where the document under way began. */
    private long line = 1;

    private int tokens;

    private JsonStream(Path file, Reader text, Contents contents) {
        this.file = file;
        this.in = new PushbackReader(text, 2 * LOOK_AHEAD);
        this.contents = contents;
        benchReadme = BenchRecord.beside(file);
    }

    static void read(Path file, Reader text, Contents contents) throws IOException {
        var stream = new JsonStream(file, text, contents);
        try {
            while (stream.skipSpace()) {
                if (!stream.readPerftests()) {
                    stream.readDocument();
                }
            }
        } finally {
            JmhJson.nameDefaults(contents.runs);
        }
    }

    /** False at the end. Files that were joined bring their byte-order marks along. */
    private boolean skipSpace() throws IOException {
        int c = in.read();
        for (; Character.isWhitespace(c) || c == '\uFEFF'; c = in.read()) {
            line += c == '\n' ? 1 : 0;
        }
        if (c >= 0) {
            in.unread(c);
        }
        return c >= 0;
    }

    /** False if something else comes next. No parser reads the JSON of its older releases. */
    private boolean readPerftests() throws IOException {
        if (!peek(64).contains("test_info")) {
            return false;
        }
        Matcher result = PerftestJson.DOCUMENT.matcher(peek(LOOK_AHEAD));
        if (!result.lookingAt()) {
            return false;
        }
        contents.part(() -> contents.add(PerftestJson.read(file, result.group())));
        line += result.group().chars().filter(c -> c == '\n').count();
        IOUtils.skipFully(in, result.end());
        return true;
    }

    private String peek(int characters) throws IOException {
        var buffer = new char[characters];
        int count = IOUtils.read(in, buffer);
        in.unread(buffer, 0, count);
        return new String(buffer, 0, count);
    }

    private void readDocument() throws IOException {
        try (JsonParser parser = new Bounded(TREES.createParser(in))) {
            try {
                parser.nextToken();
                value(parser);
            } catch (JsonProcessingException e) {
                throw malformed(parser, e);
            }
            line += parser.currentLocation().getLineNr() - 1;
            giveBack(parser);
        }
    }

    private void giveBack(JsonParser parser) throws IOException {
        var unused = new StringWriter();
        parser.releaseBuffered(unused);
        in.unread(unused.toString().toCharArray());
    }

    private void value(JsonParser parser) throws IOException {
        tokens = 0;
        if (!parser.isExpectedStartArrayToken()) {
            JsonNode json = TREES.readTree(parser);
            contents.part(() -> result(json));
        } else if (parser.nextToken() == JsonToken.END_ARRAY) {
            contents.add(
                    UnusableFile.broken(
                            "is an empty list, which JMH writes if every benchmark fails"));
        } else {
            do {
                value(parser);
            } while (parser.nextToken() != JsonToken.END_ARRAY);
        }
    }

    private void result(JsonNode json) {
        if (JmhJson.recognises(json)) {
            JmhJson.read(file, json, BenchRecord.of(json, benchReadme)).forEach(contents::add);
        } else if (OwnJson.recognises(json)) {
            contents.add(OwnJson.read(file, json));
        } else if (json.has("test_info")) {
            contents.add(PerftestJson.read(file, json.toString()));
        } else {
            contents.addForeign("is JSON, but not a result of jperftest, JMH or perftest");
        }
    }

    private UnusableFile malformed(JsonParser parser, JsonProcessingException e)
            throws IOException {
        if (e.getLocation() == null) {
            return UnusableFile.broken("is JSON with a value that is too long or too deep");
        }
        long at = line - 1 + e.getLocation().getLineNr();
        giveBack(parser);
        return UnusableFile.broken(
                skipSpace() || e.getOriginalMessage().startsWith("Unexpected character")
                        ? "is not valid JSON at line " + at + ": " + e.getOriginalMessage()
                        : "is truncated: its JSON breaks off at line " + at);
    }

    /** Counts the tokens of one object. Jackson's own limit counts those of the whole array. */
    private final class Bounded extends JsonParserDelegate {
        Bounded(JsonParser parser) {
            super(parser);
        }

        @Override
        public int releaseBuffered(Writer into) throws IOException {
            return delegate.releaseBuffered(into);
        }

        @Override
        public @Nullable JsonToken nextToken() throws IOException {
            if (++tokens > MOST_TOKENS) {
                throw UnusableFile.broken(
                        "has a JSON object past the limit of 2,000,000 names, values and brackets");
            }
            return super.nextToken();
        }
    }
}
