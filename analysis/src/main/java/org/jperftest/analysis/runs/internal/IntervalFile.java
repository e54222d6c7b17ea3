package org.jperftest.analysis.runs.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** A file with a line for each interval of a run. It makes a timeline, and is no sample. */
public record IntervalFile(Path path, Format format) {
    /** The flag that wrote it. */
    public enum Format {
        CSV,
        HLOG
    }

    private static final int HEAD_CHARACTERS = 1024;
    private static final Pattern CSV_HEADER =
            Pattern.compile("\\s*(?=.*\\btime\\b).*\\b(gigabits|messages)PerSecond\\b");
    private static final Pattern HLOG_HEADER =
            Pattern.compile("(?m)^(#\\[Histogram log format|\"StartTimestamp\",)");

    /** Tells it by its first lines. A pipe can be read only once, and so is never taken for one. */
    public static Optional<IntervalFile> of(Path path) {
        if (!Files.isRegularFile(path)) {
            return Optional.empty();
        }
        var buffer = new char[HEAD_CHARACTERS];
        try (var in = TextFile.open(path)) {
            String head = new String(buffer, 0, IOUtils.read(in, buffer));
            if (HLOG_HEADER.matcher(head).find()) {
                return Optional.of(new IntervalFile(path, Format.HLOG));
            }
            return !head.contains("{") && CSV_HEADER.matcher(head).lookingAt()
                    ? Optional.of(new IntervalFile(path, Format.CSV))
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty(); // It is read again as a result, which names the cause.
        }
    }
}
