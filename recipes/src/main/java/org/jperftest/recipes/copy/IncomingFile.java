package org.jperftest.recipes.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Resource;

/**
 * A file being received. It has a temporary name until {@link #commit}, and none after a failure.
 */
final class IncomingFile implements Resource {
    private static final int LONGEST_NAME = 255;
    private static final long SYNC_EVERY_BYTES = 64 << 20;

    private final Path folder;
    private final Path target;
    private final Path draft;
    private final boolean replace;
    private final FileChannel channel;
    private CompletableFuture<Void> syncing = CompletableFuture.completedFuture(null);
    private long unsynced;

    IncomingFile(Path folder, String name, long bytes, boolean replace) {
        this.folder = folder;
        this.replace = replace;
        target = resolve(folder, name);
        draft =
                folder.resolve(
                        "jperftest-"
                                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong())
                                + ".part");
        if (Files.isDirectory(target, NOFOLLOW_LINKS)) {
            throw Failure.of(
                    Kind.OUTPUT,
                    "The receiver has a folder at " + target + ".",
                    "rename the file, or the folder.");
        }
        if (!replace && Files.exists(target, NOFOLLOW_LINKS)) {
            throw exists();
        }
        requireReplaceable(target, List.of());
        try {
            requireSpace(bytes);
            channel = FileChannel.open(draft, CREATE_NEW, WRITE);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    /** Refuses to replace an input or this process's log. A link to one is only a name. */
    static void requireReplaceable(Path target, List<Path> inputs) {
        if (Files.isRegularFile(target, NOFOLLOW_LINKS)) {
            OutputFile.requireDistinct(List.of(target), inputs);
        }
    }

    /** Refuses a name that could lead elsewhere or disturb a terminal, without repeating it. */
    static void requirePlainName(String name) {
        if (Set.of("", ".", "..").contains(name)
                || name.chars().anyMatch(c -> c == '/' || Character.isISOControl(c))
                || name.getBytes(StandardCharsets.UTF_8).length > LONGEST_NAME) {
            throw Failure.broken(
                    "The file's name is not a plain name.",
                    "use 1 to "
                            + LONGEST_NAME
                            + " bytes with no slash or control character, other than . and ..");
        }
    }

    Path target() {
        return target;
    }

    void append(ByteBuffer chunk) {
        unsynced += chunk.remaining();
        try {
            while (chunk.hasRemaining()) {
                channel.write(chunk);
            }
        } catch (IOException e) {
            throw unwritable(e);
        }
        // Flushing along the way keeps the disk busy from the start, and the last sync short.
        if (unsynced >= SYNC_EVERY_BYTES && syncing.isDone()) {
            awaitSync();
            unsynced = 0;
            syncing =
                    CompletableFuture.runAsync(
                            this::sync,
                            task -> Thread.ofPlatform().daemon().name("copy-sync").start(task));
        }
    }

    /** Syncs the file, gives it its name, and syncs that too. */
    void commit() {
        awaitSync();
        sync();
        try (var directory = FileChannel.open(folder)) {
            if (replace) {
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } else {
                renameUnlessTaken();
            }
            directory.force(true);
        } catch (FileAlreadyExistsException _) {
            throw exists();
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    @Override
    public void close() {
        try (channel) {
            Files.deleteIfExists(draft);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    // A rename would replace a file that appeared meanwhile; a link fails instead.
    private void renameUnlessTaken() throws IOException {
        try {
            Files.createLink(target, draft);
        } catch (FileSystemException _) {
            Files.move(
                    draft, target); // No hard links here, or the name is taken, which this checks.
            return;
        }
        Files.delete(draft);
    }

    private void requireSpace(long bytes) throws IOException {
        var disk = Files.getFileStore(folder);
        long free = disk.getUsableSpace();
        // Some network file systems report no size at all.
        if (bytes > free && disk.getTotalSpace() > 0) {
            throw Failure.of(
                    Kind.OUTPUT,
                    "The receiver's disk is too full: the file has %d bytes, and %s has %d free."
                            .formatted(bytes, folder, free),
                    "free some space there, or choose another --dir.");
        }
    }

    private void sync() {
        try {
            channel.force(true);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private void awaitSync() {
        try {
            syncing.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof Failure failure ? failure : e;
        }
    }

    private static Path resolve(Path folder, String name) {
        requirePlainName(name);
        try {
            return folder.resolve(name);
        } catch (InvalidPathException _) {
            throw Failure.of(
                    Kind.OUTPUT,
                    "The receiver's locale cannot spell the name " + name + ".",
                    "start the receiver with LC_ALL=C.UTF-8.");
        }
    }

    private Failure exists() {
        return Failure.of(
                Kind.OUTPUT,
                "The receiver already has " + target + ", and keeps it.",
                "start the receiver with --force to replace it.");
    }

    private Failure unwritable(IOException e) {
        return Failure.of(
                Kind.OUTPUT,
                "The receiver cannot write " + target + ". " + Failure.of(e).problem().cause(),
                "check the free space and permissions of its folder, or choose another --dir.");
    }
}
