package org.jperftest.analysis.runs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.ObjIntConsumer;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Opens a file as UTF-8, or as its byte-order mark says. */
public final class TextFile {
    private TextFile() {}

    static BufferedReader open(Path file) throws IOException {
        var in =
                BOMInputStream.builder()
                        .setInputStream(Files.newInputStream(file))
                        .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE)
                        .get();
        return new BufferedReader(
                new InputStreamReader(in, Charsets.toCharset(in.getBOMCharsetName(), UTF_8)));
    }

    /** The start of a file, by which to tell what it is. */
    static String head(Path file, int characters) throws IOException {
        try (Reader in = open(file)) {
            var buffer = new char[characters];
            return new String(buffer, 0, IOUtils.read(in, buffer));
        }
    }

    /**
     * Passes on each line with its number. A line past {@code longest} characters comes in pieces,
     * where {@code readLine} would fill the heap with it.
     */
    public static void forEachLine(Path file, int longest, ObjIntConsumer<String> action)
            throws IOException {
        try (Reader in = open(file)) {
            var buffer = new char[longest];
            int number = 1;
            int filled = 0;
            char previous = 0;
            for (int count; (count = in.read(buffer, filled, longest - filled)) > 0; ) {
                int start = 0;
                for (int at = filled; at < filled + count; at++) {
                    char c = buffer[at];
                    if (c == '\n' || c == '\r') {
                        if (c == '\r' || previous != '\r') {
                            action.accept(new String(buffer, start, at - start), number++);
                        }
                        start = at + 1;
                    }
                    previous = c;
                }
                filled += count - start;
                System.arraycopy(buffer, start, buffer, 0, filled);
                if (filled == longest) {
                    action.accept(new String(buffer), number);
                    filled = 0;
                }
            }
            if (filled > 0) {
                action.accept(new String(buffer, 0, filled), number);
            }
        }
    }
}
