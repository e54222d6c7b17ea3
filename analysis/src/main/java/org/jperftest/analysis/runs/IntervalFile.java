package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** A file with a line for each interval of a run. It makes a timeline, and is no sample. */
public record IntervalFile(Path path, Format format) {
    /** The flag that wrote it. */
    public enum Format {
        CSV,
        HLOG
    }

    private static final int HEAD_CHARACTERS = 1024;
    private static final Pattern CSV_HEADER =
            Pattern.compile("(?mi)^(?=.*\\btime\\b).*\\b(gigabits|messages)[ _]?Per[ _]?Second\\b");
    private static final Pattern HLOG_HEADER =
            Pattern.compile("(?m)^(#\\[Histogram log format|\"StartTimestamp\",)");

    /** Tells it by its first lines. A pipe can be read only once, and so is never taken for one. */
    static Optional<IntervalFile> of(Path path) {
        if (!Files.isRegularFile(path)) {
            return Optional.empty();
        }
        try {
            String head = TextFile.head(path, HEAD_CHARACTERS);
            if (HLOG_HEADER.matcher(head).find()) {
                return Optional.of(new IntervalFile(path, Format.HLOG));
            }
            return !head.contains("{") && CSV_HEADER.matcher(head).find()
                    ? Optional.of(new IntervalFile(path, Format.CSV))
                    : Optional.empty();
        } catch (IOException e) {
            // Whoever reads it again names the cause.
            for (Format format : Format.values()) {
                if (path.toString().endsWith("." + format.name().toLowerCase(Locale.ROOT))) {
                    return Optional.of(new IntervalFile(path, format));
                }
            }
            return Optional.empty();
        }
    }
}
