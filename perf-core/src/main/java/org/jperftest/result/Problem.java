package org.jperftest.result;

import org.jspecify.annotations.Nullable;

/**
 * Why a test did not pass. Programs decide by its kind; the words are for people, and may change.
 *
 * @param end the end that found it; absent if it is the verdict of both, or no test was under way
 * @param phase how far the test had come
 */
public record Problem(
        Kind kind, @Nullable End end, @Nullable Phase phase, String cause, String remedy) {
    /** What went wrong. */
    public enum Kind {
        /** The options make no test. */
        USAGE,
        /** This device, peer or memory budget cannot run these options. */
        UNSUPPORTED,
        /** There is no usable device, port or GID. */
        NO_DEVICE,
        /** The side channel could not be opened. */
        UNREACHABLE,
        /** The server has as many clients as it takes. */
        BUSY,
        /** The peer closed the side channel or fell silent. */
        PEER_LOST,
        /** The peer lives, and no message got through. */
        STALL,
        /** The peer sent something that is no part of the protocol. */
        PROTOCOL,
        /** A verbs call or a work request failed. */
        DEVICE,
        /** Messages were damaged, or lost on RC. */
        DAMAGE,
        /** A limit was missed. */
        LIMIT,
        /** The test was told to stop. */
        INTERRUPTED,
        /** A file could not be read or written. */
        OUTPUT,
        /** A bug in jperftest. */
        INTERNAL,
        /** Any other reason. */
        OTHER
    }

    /** The two ends of a test. */
    public enum End {
        CLIENT,
        SERVER
    }

    /** The parts of a test, in their order. */
    public enum Phase {
        GREETING("the greeting"),
        AGREEMENT("the agreement on the test"),
        SETUP("the set-up"),
        WARMUP("the warm-up"),
        CONNECTION("the connection of the queue pairs"),
        POOLS("the preparation of the pools"),
        UNMEASURED_RUN("an unmeasured run"),
        MEASUREMENT("the measurement"),
        PEER_MEASUREMENT("the peer's measurement"),
        REPORT("the report"),
        VERDICT("the verdict");

        private final String words;

        Phase(String words) {
            this.words = words;
        }

        /** In words that can follow "during". */
        public String words() {
            return words;
        }
    }
}
