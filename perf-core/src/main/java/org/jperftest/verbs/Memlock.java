package org.jperftest.verbs;

import static org.jperftest.verbs.KernelFiles.bytesAfter;
import static org.jperftest.verbs.KernelFiles.wordAfter;

import java.nio.file.Path;
import java.util.OptionalLong;

/** How many bytes this process may pin, as registering memory with an adapter does. */
public final class Memlock {
    private static final Path SELF = Path.of("/proc/self");
    private static final long CAP_IPC_LOCK = 1L << 14;
    private static final String EVERY_USER_ID = "4294967295";

    private Memlock() {}

    /** The limit in bytes; empty if there is none or {@code CAP_IPC_LOCK} lifts it. */
    public static OptionalLong limit() {
        return limit(SELF);
    }

    /** The limit less what is pinned or locked now; empty if there is no limit. */
    public static OptionalLong remaining() {
        return remaining(SELF);
    }

    static OptionalLong limit(Path process) {
        String soft = wordAfter("Max locked memory", process.resolve("limits")).orElse("unlimited");
        return soft.equals("unlimited") || isLifted(process)
                ? OptionalLong.empty()
                : OptionalLong.of(Long.parseLong(soft));
    }

    static OptionalLong remaining(Path process) {
        OptionalLong limit = limit(process);
        if (limit.isEmpty()) {
            return limit;
        }
        Path status = process.resolve("status");
        long used =
                bytesAfter("VmPin:", status).orElse(0L) + bytesAfter("VmLck:", status).orElse(0L);
        return OptionalLong.of(Math.max(0, limit.getAsLong() - used));
    }

    private static boolean isLifted(Path process) {
        String capabilities = wordAfter("CapEff:", process.resolve("status")).orElse("0");
        // Root in a rootless container has the capability, but the kernel honours it only in the
        // first user namespace, which maps every id.
        return (Long.parseUnsignedLong(capabilities, 16) & CAP_IPC_LOCK) != 0
                && KernelFiles.text(process.resolve("uid_map"))
                        .map(map -> map.contains(EVERY_USER_ID))
                        .orElse(true);
    }
}
