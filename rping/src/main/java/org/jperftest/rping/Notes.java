package org.jperftest.rping;

/**
 * What two jperftest ends tell each other beyond stock's protocol. A note is a control message
 * whose address is {@link #SIGNATURE} and whose length holds these flags. Our server's go-aheads
 * are notes, since stock ignores their contents; our client sends one only to a server that did.
 */
final class Notes {
    /** "jperftst", which no processor takes for an address. */
    static final long SIGNATURE = 0x6a70657266747374L;

    /** The sender runs on a software device. */
    static final int SOFTWARE = 1;

    /** The sender has seen a damaged ping. */
    static final int DAMAGED = 1 << 1;

    /** The ping is too long for the server. The message's key holds the limit. */
    static final int REFUSED = 1 << 2;

    /** The client has finished. Without this, its disconnect means that it was killed. */
    static final int GOODBYE = 1 << 3;

    private Notes() {}
}
