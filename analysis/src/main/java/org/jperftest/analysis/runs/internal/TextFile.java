package org.jperftest.analysis.runs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;

/** Opens a file as UTF-8, or as its byte-order mark says. */
public final class TextFile {
    private TextFile() {}

    public static BufferedReader open(Path file) throws IOException {
        var in =
                BOMInputStream.builder()
                        .setInputStream(Files.newInputStream(file))
                        .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE)
                        .get();
        return new BufferedReader(
                new InputStreamReader(in, Charsets.toCharset(in.getBOMCharsetName(), UTF_8)));
    }
}
