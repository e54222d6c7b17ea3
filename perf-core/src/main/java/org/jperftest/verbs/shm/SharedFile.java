package org.jperftest.verbs.shm;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.VerbsException;

/**
 * Memory that this process offers to its peers: a private file, unlinked as it is opened, so that
 * it lasts only as long as someone has it open or mapped.
 */
final class SharedFile {
    /** A container's /dev/shm is often too small for the pools. */
    static final List<Path> DIRECTORIES =
            List.of(Path.of("/dev/shm"), Path.of(System.getProperty("java.io.tmpdir")));

    /** A handle has to fit a 24-bit queue pair number. */
    private static final int DESCRIPTORS = 1 << (24 - Mapping.SERIAL_BITS);

    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 18);
    private static final AtomicInteger serial = new AtomicInteger();
    private static volatile int lastDescriptor;

    final Mapping mapping;
    private final FileChannel channel;

    private SharedFile(FileChannel channel, Mapping mapping) {
        this.channel = channel;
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
                reasons.add(directory + ": " + e);
            }
        }
        throw new VerbsException(
                "shm0 cannot get " + bytes + " bytes of shared memory (" + reasons + ").",
                "ask for less (--size, --pool-memory, --qp), enlarge /dev/shm (a container's"
                        + " --shm-size), or if files ran out raise `ulimit -n`.");
    }

    private static SharedFile create(Path path, long bytes, long domain, Set<Access> access)
            throws IOException {
        var channel =
                FileChannel.open(
                        path,
                        Set.of(CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE),
                        PosixFilePermissions.asFileAttribute(
                                PosixFilePermissions.fromString("rw-------")));
        try {
            long size = Mapping.fileBytes(bytes);
            long free = path.resolveSibling(".").toFile().getUsableSpace();
            if (size > free) {
                throw new IOException("only " + free + " bytes are free");
            }
            reserve(channel, size);
            int handle =
                    findDescriptor(String.valueOf(path.getFileName())) << Mapping.SERIAL_BITS
                            | Math.floorMod(serial.incrementAndGet(), 1 << Mapping.SERIAL_BITS);
            return new SharedFile(channel, Mapping.publish(channel, handle, bytes, domain, access));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Writes every page now: a hole that cannot be filled later would be a bus error. */
    private static void reserve(FileChannel channel, long size) throws IOException {
        for (long done = 0; done < size; ) {
            done += channel.write(ZEROS.slice(0, (int) Math.min(ZEROS.capacity(), size - done)));
        }
    }

    /** Java does not tell a channel's descriptor. It is mostly the one after the last. */
    private static int findDescriptor(String name) throws IOException {
        int guess = lastDescriptor + 1;
        for (int tried = -1; tried < DESCRIPTORS; tried++) {
            int number = tried < 0 ? guess % DESCRIPTORS : tried;
            if (Processes.fileName(Processes.descriptor(Processes.SELF.low(), number))
                    .startsWith(name)) {
                lastDescriptor = number;
                return number;
            }
        }
        throw new IOException("/proc does not show it among the first 65536 open files");
    }

    void close() {
        mapping.withdraw();
        try (channel) {
            mapping.unmap();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
