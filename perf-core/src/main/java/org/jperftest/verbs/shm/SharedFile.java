package org.jperftest.verbs.shm;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.KernelFiles;
import org.jperftest.verbs.VerbsException;

/**
 * Memory that this process offers to its peers: a private file, unlinked as it is opened, so that
 * it lasts only as long as someone has it open or mapped.
 */
final class SharedFile {
    /** A container's /dev/shm is often too small for the pools. */
    static final List<Path> DIRECTORIES =
            List.of(Path.of("/dev/shm"), Path.of(System.getProperty("java.io.tmpdir")));

    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 18);
    private static final long BYTES_PER_MEMORY_CHECK = 32 << 20;

    final Mapping mapping;
    private final CloseStack owned;

    private SharedFile(Mapping mapping, CloseStack owned) {
        this.owned = owned;
        this.mapping = mapping;
    }

    /** Creates zeroed memory in the first directory that has room for it. */
    static SharedFile create(
            List<Path> directories,
            Mapping.Kind kind,
            long bytes,
            long domain,
            Set<Access> access) {
        String name =
                kind.namePrefix(Processes.SELF)
                        + Long.toHexString(ThreadLocalRandom.current().nextLong());
        var reasons = new StringJoiner("; ");
        for (Path directory : directories) {
            try {
                return create(directory.resolve(name), bytes, domain, access);
            } catch (IOException e) {
                reasons.add(directory + ": " + reason(e));
            }
        }
        throw new VerbsException(
                "shm0 cannot get " + bytes + " bytes of shared memory (" + reasons + ").",
                "ask for less (--size, --pool-memory, --qp), enlarge /dev/shm (a container's"
                        + " --shm-size), or if files ran out raise `ulimit -n`.");
    }

    private static SharedFile create(Path path, long bytes, long domain, Set<Access> access)
            throws IOException {
        long size = Mapping.fileBytes(bytes);
        long free = path.resolveSibling(".").toFile().getUsableSpace();
        if (size > free) {
            throw new IOException("only " + free + " bytes are free");
        }
        try (var undo = new CloseStack()) {
            FileChannel channel;
            int handle;
            synchronized (FileHandles.LOCK) {
                channel =
                        FileChannel.open(
                                path,
                                Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
                                PosixFilePermissions.asFileAttribute(
                                        PosixFilePermissions.fromString("rw-------")));
                undo.push(() -> close(channel));
                handle = FileHandles.newHandle(String.valueOf(path.getFileName()));
                undo.push(() -> FileHandles.free(handle));
            }
            reserve(channel, size);
            Mapping mapping = Mapping.publish(channel, handle, bytes, domain, access);
            undo.push(mapping::unmap);
            undo.push(mapping::withdraw);
            return new SharedFile(mapping, undo.transfer());
        }
    }

    /** Writes every page now: a hole that cannot be filled later would be a bus error. */
    private static void reserve(FileChannel channel, long size) throws IOException {
        long nextCheck = 0;
        for (long done = 0; done < size; ) {
            // /dev/shm may be larger than the memory behind it, and a peer may be filling it too.
            if (done >= nextCheck && size - done >= BYTES_PER_MEMORY_CHECK) {
                requireMemory(size - done);
                nextCheck += BYTES_PER_MEMORY_CHECK;
            }
            done += channel.write(ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), size - done)));
        }
    }

    private static void requireMemory(long bytes) {
        long available = KernelFiles.memoryInfo("MemAvailable").orElse(Long.MAX_VALUE);
        if (bytes > available) {
            throw new VerbsException(
                    "shm0 needs %d more bytes of memory, and this host has %d available."
                            .formatted(bytes, available),
                    "ask for less (--size, --pool-memory, --qp).");
        }
    }

    /** The cause in words. The name of our file would tell a user nothing. */
    static String reason(IOException e) {
        return switch (e) {
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException refused ->
                    requireNonNullElse(refused.getReason(), "not found");
            default -> requireNonNullElse(e.getMessage(), "interrupted");
        };
    }

    private static void close(FileChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void close() {
        owned.close();
    }
}
