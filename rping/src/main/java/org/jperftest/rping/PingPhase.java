package org.jperftest.rping;

/** What an end is waiting for, which an error message names. */
enum PingPhase {
    AWAIT_READ("waiting for the server to read ping %d"),
    AWAIT_WRITE("waiting for the server to write ping %d back"),
    AWAIT_SOURCE("waiting for the client to offer ping %d"),
    READ("reading ping %d from the client"),
    AWAIT_SINK("waiting for the client's buffer for ping %d"),
    WRITE("writing ping %d back to the client"),
    LEAVE("disconnecting after %d pings");

    private final String format;

    PingPhase(String format) {
        this.format = format;
    }

    String describe(long ping) {
        return format.formatted(ping);
    }
}
