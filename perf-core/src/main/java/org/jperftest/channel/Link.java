package org.jperftest.channel;

import java.net.InetAddress;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * The bytes beneath a side channel: a TCP socket, or a control queue pair. One thread may read
 * while another writes.
 */
public interface Link extends Resource {
    /** What {@link #read} returns once the peer has gone. */
    int CLOSED = -1;

    /** Sends one message in one piece, as a stock peer needs it. False if the peer has gone. */
    boolean write(byte[] message);

    /**
     * Reads at most {@code length} bytes. Returns their number, 0 if none came in time, or {@link
     * #CLOSED}.
     */
    int read(byte[] into, int offset, int length, int timeoutMillis);

    /** Puts back the bytes that were read last, for the next {@link #read}. */
    void unread(byte[] bytes);

    /** From any thread: makes reads and writes, waiting or yet to come, find the peer gone. */
    void sever();

    /** This link, if it is a control queue pair. */
    default @Nullable CmLink overRdmaCm() {
        return null;
    }

    InetAddress localAddress();

    InetAddress peerAddress();
}
