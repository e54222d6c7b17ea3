package org.jperftest.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Reads sysfs and /proc. A missing file and a driver that refuses the read are both common, so
 * either gives an empty answer.
 */
public final class KernelFiles {
    private KernelFiles() {}

    public static Optional<String> text(Path file) {
        try {
            // Not readString, which refuses a process's name that is not valid UTF-8.
            return Optional.of(new String(Files.readAllBytes(file), UTF_8).strip());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** The entries of a directory whose names match a regular expression. */
    public static List<Path> list(Path directory, String names) {
        try (var files = Files.list(directory)) {
            return files.filter(file -> String.valueOf(file.getFileName()).matches(names)).toList();
        } catch (IOException _) {
            return List.of();
        }
    }

    /** A size from /proc/meminfo in bytes, such as {@code MemAvailable}. */
    public static Optional<Long> memoryInfo(String field) {
        return bytesAfter(field + ":", Path.of("/proc/meminfo"));
    }

    /** The size on a line such as {@code VmPin: 1024 kB}. */
    static Optional<Long> bytesAfter(String label, Path file) {
        return wordAfter(label, file).map(kibibytes -> 1024 * Long.parseLong(kibibytes));
    }

    /** The next word on the line that starts with the label. */
    static Optional<String> wordAfter(String label, Path file) {
        return text(file)
                .orElse("")
                .lines()
                .filter(line -> line.startsWith(label))
                .findFirst()
                .map(line -> line.substring(label.length()).strip().split(" ", 2)[0]);
    }
}
