package org.jperftest.verbs.ibverbs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** One of the kernel's one-value files. */
final class SysfsFile {
    private SysfsFile() {}

    /** Empty if the file is missing or its driver refuses the read. */
    static Optional<String> read(Path file) {
        try {
            return Optional.of(Files.readString(file).strip());
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
