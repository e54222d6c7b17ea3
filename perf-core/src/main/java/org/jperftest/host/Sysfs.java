package org.jperftest.host;

import java.nio.file.Path;
import java.util.Optional;
import org.jperftest.verbs.KernelFiles;

/** Where sysfs has a device's files, and the numbers in them. */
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

    /** An unsigned number; empty for such answers as {@code -1} and {@code N/A (no PMA)}. */
    static Optional<Long> number(Path file) {
        try {
            return KernelFiles.text(file).map(Long::parseUnsignedLong);
        } catch (NumberFormatException _) {
            return Optional.empty();
        }
    }
}
