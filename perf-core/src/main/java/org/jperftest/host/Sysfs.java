package org.jperftest.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The kernel's one-value files. */
final class Sysfs {
    private Sysfs() {}

    /** A device's directory, which shm0 lacks. {@code SYSFS_PATH} moves it, as for libibverbs. */
    static Path device(String name) {
        return root().resolve("class/infiniband", name);
    }

    static Path port(String device, int port) {
        return device(device).resolve("ports", Integer.toString(port));
    }

    static Path root() {
        return Path.of(System.getenv().getOrDefault("SYSFS_PATH", "/sys"));
    }

    /** Empty if the file is missing or its driver refuses the read, both of which are common. */
    static Optional<String> text(Path file) {
        try {
            return Optional.of(Files.readString(file).strip());
        } catch (IOException _) {
            return Optional.empty();
        }
    }

    /** An unsigned number; empty for such answers as {@code -1} and {@code N/A (no PMA)}. */
    static Optional<Long> number(Path file) {
        try {
            return text(file).map(Long::parseUnsignedLong);
        } catch (NumberFormatException _) {
            return Optional.empty();
        }
    }
}
