package org.jperftest.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.jperftest.connect.Failure;

/** A file that a command writes at its end, checked at its start so that no run is wasted. */
public final class OutputFile {
    private final Path path;

    private OutputFile(Path path) {
        this.path = path;
    }

    /** Refuses a path that cannot be written, and leaves an existing file as it is. */
    public static OutputFile checked(Path path) {
        Path folder = path.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(path)) {
            throw Failure.usage("Cannot write " + path + ": it is a folder.", "name a file.");
        }
        if (!Files.isDirectory(folder)) {
            throw Failure.usage(
                    "Cannot write " + path + ": the folder " + folder + " does not exist.",
                    "create it, or choose another path.");
        }
        if (!Files.isWritable(Files.exists(path) ? path : folder)) {
            throw Failure.usage(
                    "Cannot write " + path + ": permission denied.", "choose another path.");
        }
        return new OutputFile(path);
    }

    public Path path() {
        return path;
    }

    /** Replaces the file in one step, so that a reader never sees half of it. */
    public void write(String text) {
        try {
            if (Files.isSymbolicLink(path) || (Files.exists(path) && !Files.isRegularFile(path))) {
                Files.writeString(path, text); // Such as /dev/stdout, which must not be replaced.
                return;
            }
            Path draft =
                    path.resolveSibling(
                            "." + path.getFileName() + "." + ProcessHandle.current().pid());
            try {
                Files.writeString(draft, text);
                Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw Failure.broken(
                    "Cannot write " + path + ": " + e.getMessage() + ".",
                    "check the folder's permissions and free space.");
        }
    }
}
