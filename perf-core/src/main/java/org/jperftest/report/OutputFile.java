package org.jperftest.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jspecify.annotations.Nullable;

/**
 * A file that a command writes, checked at its start so that no run is wasted. A name for one of
 * the process's own streams, such as /dev/stdout or /dev/fd/3, is added to and never replaced.
 */
public final class OutputFile {
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");
    private static final Path STDOUT = DESCRIPTORS.resolve("1");
    private static final Path STDERR = DESCRIPTORS.resolve("2");

    /** The kernel's own limit. */
    private static final int MOST_LINKS = 40;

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
        if (file.standardStream() == null
                && (Files.exists(path) ? !Files.isWritable(path) : !file.canDraft())) {
            throw Failure.usage(
                    "Cannot write " + path + ": permission denied, or the name is too long.",
                    "choose another path.");
        }
        return file;
    }

    /** {@link #requireDistinct(List, List)} for a command without input files. Skips nulls. */
    public static void requireDistinct(@Nullable OutputFile... outputs) {
        requireDistinct(
                Arrays.stream(outputs).filter(Objects::nonNull).map(OutputFile::path).toList(),
                List.of());
    }

    /**
     * Refuses an output that is the same regular file as another output, as an input, or as the one
     * that stdout or stderr is redirected to, since one would overwrite the other. Any number of
     * outputs may go to /dev/null or /dev/stdout.
     */
    public static void requireDistinct(List<Path> outputs, List<Path> inputs) {
        var uses = new HashMap<@Nullable Object, String>();
        uses.put(identity(STDERR), "stderr is redirected to it");
        uses.put(identity(STDOUT), "stdout is redirected to it");
        inputs.forEach(input -> uses.put(identity(input), "it is also the input " + input));
        for (Path output : outputs) {
            Object identity = namesDescriptor(output) ? null : identity(output);
            String use = uses.put(identity, "it is also the output " + output);
            if (identity != null && use != null) {
                throw Failure.usage(
                        "Cannot write " + output + ": " + use + ".",
                        "give each a file of its own.");
            }
        }
    }

    /** What all names of a regular file, or of one yet to be made, share. Otherwise null. */
    private static @Nullable Object identity(Path path) {
        try {
            var attributes = Files.readAttributes(path, BasicFileAttributes.class);
            return attributes.isRegularFile() ? attributes.fileKey() : null;
        } catch (IOException absent) {
            return followLinks(path);
        }
    }

    /** Unlike toRealPath, it takes a file that does not exist, and stops at a descriptor. */
    private static Path followLinks(Path path) {
        Path at = path.toAbsolutePath();
        try {
            for (int links = 0; links < MOST_LINKS; links++) {
                at = at.resolveSibling(".").toRealPath().resolve(String.valueOf(at.getFileName()));
                if (at.startsWith("/proc") || !Files.isSymbolicLink(at)) {
                    break;
                }
                at = at.resolveSibling(Files.readSymbolicLink(at));
            }
        } catch (IOException _) {
            // A folder on the way is missing, which opening the file will report.
        }
        return at;
    }

    private static boolean namesDescriptor(Path path) {
        return followLinks(path).resolveSibling("0").equals(followLinks(DESCRIPTORS.resolve("0")));
    }

    /** The one of stdout and stderr that goes to this file, if any. */
    private @Nullable FileDescriptor standardStream() {
        if (isSameFile(STDOUT)) {
            return FileDescriptor.out;
        }
        return isSameFile(STDERR) ? FileDescriptor.err : null;
    }

    private boolean isSameFile(Path other) {
        try {
            return Files.isSameFile(path, other);
        } catch (IOException absent) {
            return false;
        }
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
        return standardStream() != null
                || Files.isSymbolicLink(path)
                || (Files.exists(path)
                        && !(Files.isRegularFile(path)
                                && Files.isWritable(path.toAbsolutePath().resolveSibling("."))));
    }

    /** Empties the file and opens it, unbuffered, for output that is written as a run goes. */
    public OutputStream open() {
        FileDescriptor stream = standardStream();
        if (stream != null) {
            // Opened again by name, it would have an offset of its own and overwrite other lines.
            return new FileOutputStream(stream) {
                @Override
                public void close() {
                    // The rest of the command still prints there.
                }
            };
        }
        try {
            return namesDescriptor(path)
                    ? Files.newOutputStream(path, APPEND)
                    : Files.newOutputStream(path);
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    /** Replaces the file in one step, so that a reader never sees half of it. */
    public void write(String text) {
        try {
            if (isFixed()) {
                try (OutputStream out = open()) {
                    out.write(text.getBytes(UTF_8));
                }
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
            throw cannotWrite(e);
        }
    }

    private Failure cannotWrite(IOException e) {
        return Failure.of(
                Problem.Kind.OUTPUT,
                "Cannot write " + path + ". " + Failure.of(e).problem().cause(),
                "check the folder's permissions and free space.");
    }
}
