package org.jperftest.recipes.mcast;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;

/**
 * A mapped file that holds the newest message of a group, for one writer and any number of readers.
 * A version that is odd during a write keeps readers from seeing a torn message, and no reader
 * holds up the writer.
 */
public final class SegmentFile implements Resource {
    /** The longest message, which is the largest MTU. */
    public static final int CAPACITY = 4096;

    /** What {@link #readNewer} returns when there is nothing to read. */
    public static final int NOTHING = -1;

    private static final MemorySegment MAGIC =
            MemorySegment.ofArray("JPTSEG01".getBytes(StandardCharsets.US_ASCII));
    private static final long VERSION = 8;
    private static final long LENGTH = 16;
    private static final long PAYLOAD = 64;
    private static final long FILE_BYTES = PAYLOAD + CAPACITY;
    private static final ValueLayout.OfLong NUMBER =
            ValueLayout.JAVA_LONG.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle ORDERED = NUMBER.varHandle();

    private final Path path;
    private final boolean writer;
    private final MemorySegment memory;
    private final CloseStack owned;
    private long versionRead;

    @SuppressWarnings("MustBeClosedChecker") // The close stack owns the arena.
    private SegmentFile(Path path, boolean writer) {
        this.path = path;
        this.writer = writer;
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            throw notASegment();
        }
        boolean mayWrite = writer || Files.notExists(path) || Files.isWritable(path);
        try (var opened = new CloseStack()) {
            FileChannel file =
                    mayWrite ? FileChannel.open(path, CREATE, READ, WRITE) : FileChannel.open(path);
            opened.push(() -> close(file));
            if (file.size() != 0 && file.size() != FILE_BYTES) {
                throw notASegment();
            }
            if (writer) {
                lock(file);
            }
            var arena = Arena.ofShared();
            opened.push(arena::close);
            memory =
                    file.map(
                            mayWrite ? MapMode.READ_WRITE : MapMode.READ_ONLY,
                            0,
                            FILE_BYTES,
                            arena);
            requireMagic();
            owned = opened.transfer();
        } catch (IOException e) {
            throw Failure.of(
                    Kind.OUTPUT,
                    "Cannot open the segment " + path + ". " + Failure.of(e).problem().cause(),
                    "check that its folder exists and may be written.");
        }
    }

    /** Opens or creates the file as its one writer. Any other kind of file is left alone. */
    public static SegmentFile forWriting(Path path) {
        return new SegmentFile(path, true);
    }

    /** Opens the file, or creates it empty, so that a reader may start before the writer. */
    public static SegmentFile forReading(Path path) {
        return new SegmentFile(path, false);
    }

    /** Replaces the message. */
    public void publish(MemorySegment message) {
        if (!writer) {
            throw new IllegalStateException(path + " was opened for reading");
        }
        MemorySegment target = memory.asSlice(PAYLOAD, message.byteSize());
        long odd = memory.get(NUMBER, VERSION) | 1; // Already odd if a writer died halfway.
        ORDERED.setOpaque(memory, VERSION, odd);
        VarHandle.storeStoreFence();
        memory.set(NUMBER, LENGTH, message.byteSize());
        target.copyFrom(message);
        ORDERED.setRelease(memory, VERSION, odd + 1);
    }

    /**
     * Copies the message, if it is whole and was not read before. Never waits.
     *
     * @param into {@link #CAPACITY} bytes, which mean nothing after {@link #NOTHING}
     * @return its length, or {@link #NOTHING}
     */
    public int readNewer(MemorySegment into) {
        long version = (long) ORDERED.getAcquire(memory, VERSION);
        if (version == versionRead || (version & 1) != 0) {
            return NOTHING;
        }
        long length = memory.get(NUMBER, LENGTH);
        int copied = Math.clamp(length, 0, CAPACITY);
        MemorySegment.copy(memory, PAYLOAD, into, 0, copied);
        VarHandle.loadLoadFence();
        if ((long) ORDERED.getOpaque(memory, VERSION) != version) {
            return NOTHING;
        }
        if (copied != length) {
            throw Failure.broken(
                    "The segment %s claims a message of %d bytes, and holds at most %d."
                            .formatted(path, length, CAPACITY),
                    "mend the program that writes it; docs/mcast.md has the format.");
        }
        versionRead = version;
        return copied;
    }

    @Override
    public void close() {
        owned.close();
    }

    private void lock(FileChannel file) throws IOException {
        try {
            if (file.tryLock() != null) {
                return;
            }
        } catch (OverlappingFileLockException _) {
            // Held by this process, which is the same mistake.
        }
        throw Failure.broken(
                "The segment " + path + " already has a writer.",
                "give each group of each receiver its own file.");
    }

    private void requireMagic() {
        MemorySegment magic = memory.asSlice(0, MAGIC.byteSize());
        // Blank is tested first, since another process may be creating the file just now.
        if (memory.mismatch(MemorySegment.ofArray(new byte[(int) FILE_BYTES])) >= 0) {
            if (magic.mismatch(MAGIC) >= 0) {
                throw notASegment();
            }
        } else if (!memory.isReadOnly()) {
            magic.copyFrom(MAGIC);
        }
    }

    private Failure notASegment() {
        return Failure.usage(
                path + " exists and is not a segment file.",
                "name a new file, or remove this one.");
    }

    private static void close(FileChannel file) {
        try {
            file.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
