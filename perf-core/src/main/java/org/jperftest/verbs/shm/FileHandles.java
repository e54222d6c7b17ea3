package org.jperftest.verbs.shm;

import java.io.IOException;
import java.util.BitSet;

/**
 * The file descriptors of this process's shared files. Java does not tell a channel's descriptor,
 * so it is looked for in /proc.
 */
final class FileHandles {
    /**
     * Held from the creation of a file until its descriptor is found, and while a peer's file is
     * open. Otherwise the search could find a second, short-lived descriptor of the same file.
     */
    static final Object LOCK = new Object();

    /** A handle has to fit a 24-bit queue pair number. */
    private static final int MOST = 1 << (24 - Mapping.SERIAL_BITS);

    private static final BitSet taken = new BitSet();

    /** Counted for each descriptor, so that a stale handle stays invalid for as long as it can. */
    private static final byte[] serials = new byte[MOST];

    private FileHandles() {}

    /** The handle for a new file. Skipping the known files keeps the search short. */
    static int newHandle(String name) throws IOException {
        synchronized (LOCK) {
            for (int fd = taken.nextClearBit(0); fd < MOST; fd = taken.nextClearBit(fd + 1)) {
                if (Processes.fileName(Processes.descriptor(Processes.SELF.low(), fd))
                        .startsWith(name)) {
                    taken.set(fd);
                    return fd << Mapping.SERIAL_BITS | Byte.toUnsignedInt(++serials[fd]);
                }
            }
        }
        throw new IOException("/proc does not show it among the first 65536 open files");
    }

    /** Call it before closing the file, since the kernel hands the descriptor out again at once. */
    static void free(int handle) {
        synchronized (LOCK) {
            taken.clear(handle >>> Mapping.SERIAL_BITS);
        }
    }
}
