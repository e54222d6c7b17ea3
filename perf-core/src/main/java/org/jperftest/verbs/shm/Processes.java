package org.jperftest.verbs.shm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/**
 * Names processes by GID. The low half is the pid. The high half is random, so that the same pid on
 * another host, in another container or at a later time is not mistaken for the peer.
 */
final class Processes {
    static final int PID_BITS = 22;

    /** Makes the GID read as a private IPv6 address. */
    private static final long PREFIX = 0xfd;

    static final Gid SELF =
            new Gid(
                    PREFIX << 56 | ThreadLocalRandom.current().nextLong() >>> 8,
                    ProcessHandle.current().pid());

    private Processes() {}

    static Path descriptor(long pid, int number) {
        return Path.of("/proc/" + pid + "/fd/" + number);
    }

    /** The name of the file behind a descriptor; empty if there is none. */
    static String fileName(Path descriptor) {
        try {
            return String.valueOf(Files.readSymbolicLink(descriptor).getFileName());
        } catch (IOException closed) {
            return "";
        }
    }

    /** False for a zombie too, which keeps its pid but not its program. */
    static boolean isRunning(long pid) {
        return !fileName(Path.of("/proc/" + pid + "/exe")).isEmpty();
    }

    static Gid requireReachable(@Nullable Gid gid) {
        if (gid == null || gid.high() >>> 56 != PREFIX || gid.low() >>> PID_BITS != 0) {
            throw new VerbsException(
                    "The peer's address (GID " + gid + ") is not one of shm0's.",
                    "use shm0 on both ends or on neither, and address the peer by its GID.");
        }
        if (!gid.equals(SELF) && !(isRunning(gid.low()) && isOurs(gid.low()))) {
            throw unreachable(gid);
        }
        return gid;
    }

    static VerbsException unreachable(Gid gid) {
        return new VerbsException(
                "shm0 cannot reach the peer (process "
                        + gid.low()
                        + "): it has ended or closed its queue pair, or it runs as another user,"
                        + " in another container or on another host.",
                "run both ends as one user on one host, or use an RDMA device.");
    }

    private static boolean isOurs(long pid) {
        try {
            return Files.getOwner(Path.of("/proc/" + pid))
                    .equals(Files.getOwner(Path.of("/proc/self")));
        } catch (IOException ended) {
            return false;
        }
    }
}
