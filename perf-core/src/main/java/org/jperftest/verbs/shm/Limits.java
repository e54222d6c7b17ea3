package org.jperftest.verbs.shm;

import org.jperftest.verbs.VerbsException;

/** What shm0 can do, and how it refuses the rest. */
final class Limits {
    static final int PORT = 1;
    static final int MTU = 4096;
    static final int QUEUE_PAIRS = 4096;
    static final int DEPTH = 16384;
    static final int COMPLETIONS = 2 * QUEUE_PAIRS * DEPTH;
    static final int PIECES = 4;
    static final int INLINE_BYTES = 512;
    static final int READS = 16;
    static final int MESSAGE_BYTES = Integer.MAX_VALUE;
    static final long REGION_BYTES = 16L << 30;

    private Limits() {}

    static void require(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new VerbsException(
                    "shm0 cannot take " + value + " as " + what + ".",
                    least == most
                            ? "use " + least + "."
                            : "use a value from " + least + " to " + most + ".");
        }
    }

    static void requirePort(int port) {
        require("a port number", port, PORT, PORT);
    }

    static VerbsException unsupported(String feature) {
        return new VerbsException(
                "shm0 does not support " + feature + ".",
                "do without, or use an RDMA device; Soft-RoCE (rxe) needs no adapter.");
    }
}
