package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jspecify.annotations.Nullable;

/** Reads one file of any kind that we know, telling them apart by content. */
public final class ResultFile {
    private static final long LIMIT_BYTES = 64 << 20;
    private static final int HEAD_CHARACTERS = 4096;

    private static final Pattern COMPRESSED =
            Pattern.compile("(?s).*\\.(json|log|txt|out|csv|hlog)\\.(gz|bz2|xz|zst|zip)");

    // Not just any bracket: a shell prompt such as [root@node1 ~]# starts with one too.
    private static final Pattern JSON_START =
            Pattern.compile("[\\s\\uFEFF]*(\\{|\\[\\s*([{\\]]|$))");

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
        contents.part(
                () -> {
                    try {
                        if (Files.isRegularFile(file)) {
                            parse(file, file, untitledTest, contents);
                        } else {
                            parsePipe(file, untitledTest, contents);
                        }
                    } catch (IOException e) {
                        throw UnusableFile.unreadable(e);
                    }
                });
        return contents;
    }

    /** A log is read more than once, and a pipe cannot be. */
    private static void parsePipe(Path pipe, @Nullable String untitledTest, Contents contents)
            throws IOException {
        Path copy = Files.createTempFile("jperftest-", ".input");
        try (var in = Files.newInputStream(pipe);
                var out = Files.newOutputStream(copy)) {
            IOUtils.copyLarge(in, out, 0, LIMIT_BYTES + 1);
            parse(pipe, copy, untitledTest, contents);
        } finally {
            Files.delete(copy);
        }
    }

    private static void parse(
            Path name, Path file, @Nullable String untitledTest, Contents contents)
            throws IOException {
        if (Files.size(file) > LIMIT_BYTES) {
            throw UnusableFile.broken("is larger than the limit of 64 MiB for a result or a log");
        }
        if (COMPRESSED.matcher(name.toString()).matches()) {
            throw UnusableFile.broken("is compressed. Unpack it");
        }
        String head = TextFile.head(file, HEAD_CHARACTERS);
        if (JSON_START.matcher(head).lookingAt()) {
            try (var text = TextFile.open(file)) {
                JsonStream.read(name, text, contents);
            }
        } else {
            PerftestLog.read(name, file, untitledTest, contents);
        }
        if (contents.runs.isEmpty() && contents.problems.isEmpty()) {
            String cause =
                    head.isBlank() ? "is empty" : "is not a result of jperftest, JMH or perftest";
            // Other text is common beside results. A result without JSON is a run that was lost.
            throw name.toString().endsWith(".json") && !head.stripLeading().startsWith("[")
                    ? UnusableFile.broken(cause)
                    : UnusableFile.foreign(cause);
        }
    }
}
