package org.jperftest.verbs.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * One view of a {@link SharedFile}: its contents, and a trailer that says what they are.
 *
 * <p>A file never shrinks and is never reused, so its owner cannot pull memory from under a peer.
 * If another thread of this process unmaps the view, an access throws {@link
 * IllegalStateException}.
 */
@SuppressWarnings("EnumOrdinal") // Nothing outlives the processes that share it.
final class Mapping {
    /** What a file holds. */
    enum Kind {
        REGION,
        QUEUE_PAIR;

        String namePrefix(Gid owner) {
            return "jperftest-shm0-" + Long.toHexString(owner.high()) + "-" + ordinal() + "-";
        }
    }

    static final int CACHE_LINE = 64;

    /** A handle is a descriptor and a serial number, which tells a stale handle from a new one. */
    static final int SERIAL_BITS = 8;

    private static final VarHandle INT = JAVA_INT.varHandle();
    private static final long HANDLE = 0;
    private static final long RIGHTS = 4;
    private static final long DOMAIN = 8;
    private static final long ADDRESS = 16;
    private static final long BYTES = 24;
    private static final int WITHDRAWN = 0;

    final MemorySegment contents;
    final int handle;
    final long domain;

    /** Where the owner has the contents. */
    final long address;

    private final int rights;
    private final Arena arena;
    private final MemorySegment trailer;

    private Mapping(Arena arena, MemorySegment file, int handle) {
        this.arena = arena;
        this.handle = handle;
        trailer = trailerOf(file);
        contents = file.asSlice(0, trailer.get(JAVA_LONG, BYTES));
        domain = trailer.get(JAVA_LONG, DOMAIN);
        address = trailer.get(JAVA_LONG, ADDRESS);
        rights = trailer.get(JAVA_INT, RIGHTS);
    }

    static long fileBytes(long contentBytes) {
        return Math.ceilDiv(contentBytes, CACHE_LINE) * CACHE_LINE + CACHE_LINE;
    }

    /** Maps a new file of this process, and writes its trailer. */
    static Mapping publish(
            FileChannel channel, int handle, long bytes, long domain, Set<Access> access)
            throws IOException {
        var arena = newArena();
        var file = channel.map(FileChannel.MapMode.READ_WRITE, 0, fileBytes(bytes), arena);
        var trailer = trailerOf(file);
        int rights = 0;
        for (Access right : access) {
            rights |= 1 << right.ordinal();
        }
        trailer.set(JAVA_INT, RIGHTS, rights);
        trailer.set(JAVA_LONG, DOMAIN, domain);
        trailer.set(JAVA_LONG, ADDRESS, file.address());
        trailer.set(JAVA_LONG, BYTES, bytes);
        INT.setRelease(trailer, HANDLE, handle);
        return new Mapping(arena, file, handle);
    }

    /** Maps a file of any process; null if the handle names none of this kind. */
    static @Nullable Mapping open(Gid owner, Kind kind, int handle) {
        Path descriptor = Processes.descriptor(owner.low(), handle >>> SERIAL_BITS);
        String name = Processes.fileName(descriptor);
        if (handle == WITHDRAWN || !name.startsWith(kind.namePrefix(owner))) {
            return null;
        }
        try {
            synchronized (FileHandles.LOCK) {
                try (var channel = FileChannel.open(descriptor, READ, WRITE)) {
                    // The owner may have closed the descriptor and opened something else meanwhile.
                    return name.equals(Processes.fileName(descriptor))
                            ? map(channel, handle)
                            : null;
                }
            }
        } catch (IOException e) {
            if (!name.equals(Processes.fileName(descriptor))) {
                return null;
            }
            throw new VerbsException(
                    "shm0 cannot map the peer's memory: " + SharedFile.reason(e) + ".",
                    "raise the limits on open files and address space (`ulimit -n`, `ulimit -v`).");
        }
    }

    private static @Nullable Mapping map(FileChannel channel, int handle) throws IOException {
        long size = channel.size();
        if (size < CACHE_LINE || size % CACHE_LINE != 0) {
            return null;
        }
        var arena = newArena();
        var file = channel.map(FileChannel.MapMode.READ_WRITE, 0, size, arena);
        if ((int) INT.getAcquire(trailerOf(file), HANDLE) != handle) {
            arena.close();
            return null;
        }
        return new Mapping(arena, file, handle);
    }

    @SuppressWarnings("MustBeClosedChecker") // unmap closes it.
    private static Arena newArena() {
        return Arena.ofShared();
    }

    private static MemorySegment trailerOf(MemorySegment file) {
        return file.asSlice(file.byteSize() - CACHE_LINE);
    }

    boolean allows(Access right) {
        return (rights & (1 << right.ordinal())) != 0;
    }

    boolean contains(long offset, long length) {
        return offset >= 0 && length >= 0 && offset <= contents.byteSize() - length;
    }

    /** Whether the view is still mapped and the owner has not closed the file. */
    boolean isOpen() {
        try {
            return arena.scope().isAlive() && (int) INT.getAcquire(trailer, HANDLE) == handle;
        } catch (IllegalStateException unmappedMeanwhile) {
            return false;
        }
    }

    /** Tells every view that the owner has closed the file. */
    void withdraw() {
        INT.setVolatile(trailer, HANDLE, WITHDRAWN);
    }

    void unmap() {
        arena.close();
    }
}
