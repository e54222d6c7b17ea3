package org.jperftest.cuda;

import java.lang.foreign.Arena;
import org.jperftest.bindings.libc_h;
import org.jperftest.verbs.Resource;

/**
 * mlx5 delivers a short message inside its CQE, and the provider then copies it to its buffer with
 * the processor. With a buffer on a GPU that crashes. The provider reads its switch from the
 * environment for each new queue pair.
 */
final class ScatterToCqe {
    private static final String VARIABLE = "MLX5_SCATTER_TO_CQE";
    private static final boolean OFF_BY_USER = "0".equals(System.getenv(VARIABLE));

    private static int users;

    private ScatterToCqe() {}

    /**
     * Turns it off until the last user closes, so that later tests on host memory have it again.
     */
    static synchronized Resource disable() {
        if (users++ == 0) {
            set("0");
        }
        return ScatterToCqe::release;
    }

    private static synchronized void release() {
        if (--users == 0) {
            set("1");
        }
    }

    private static void set(String value) {
        try (Arena arena = Arena.ofConfined()) {
            if (!OFF_BY_USER
                    && libc_h.setenv(arena.allocateFrom(VARIABLE), arena.allocateFrom(value), 1)
                            != 0) {
                throw new OutOfMemoryError("cannot set " + VARIABLE);
            }
        }
    }
}
