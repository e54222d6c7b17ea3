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
        var file = new OutputFile(path);
        if (Files.exists(path) ? !Files.isWritable(path) : !file.canDraft()) {
            throw Failure.usage(
                    "Cannot write " + path + ": permission denied, or the name is too long.",
                    "choose another path.");
        }
        return file;
    }

    /** Tries it, because root has every permission and still cannot create a file everywhere. */
    private boolean canDraft() {
        try {
            Files.delete(Files.writeString(draft(), ""));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private Path draft() {
        return path.resolveSibling("." + path.getFileName() + "." + ProcessHandle.current().pid());
    }

    public Path path() {
        return path;
    }

    /** Whether it must be written in place: /dev/stdout, say, or a file in a read-only folder. */
    private boolean isFixed() {
        return Files.isSymbolicLink(path)
                || (Files.exists(path)
                        && !(Files.isRegularFile(path)
                                && Files.isWritable(path.toAbsolutePath().resolveSibling("."))));
    }

    /** Replaces the file in one step, so that a reader never sees half of it. */
    public void write(String text) {
        try {
            if (isFixed()) {
                Files.writeString(path, text);
                return;
            }
            Path draft = draft();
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
