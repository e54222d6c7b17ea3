package org.jperftest.verbs.shm;

import java.nio.ByteBuffer;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** One step of a connection's handshake: the sender's process and queue pair. */
@SuppressWarnings("EnumOrdinal") // MAGIC names the version.
record CmMessage(Step step, Transport transport, Gid gid, int queuePair, int queueKey) {
    /** The client requests, the listener accepts, and on RC the client confirms. */
    enum Step {
        REQUEST,
        ACCEPT,
        CONFIRM
    }

    static final int BYTES = Long.BYTES + 2 + Gid.BYTES + 2 * Integer.BYTES;

    /** "shm0-cm1" in ASCII. */
    private static final long MAGIC = 0x73686d302d636d31L;

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putLong(MAGIC)
                .put((byte) step.ordinal())
                .put((byte) transport.ordinal())
                .put(gid.bytes())
                .putInt(queuePair)
                .putInt(queueKey)
                .array();
    }

    /** Null unless the bytes are the expected step for this transport. */
    static @Nullable CmMessage decode(ByteBuffer buffer, Step step, Transport transport) {
        if (buffer.remaining() != BYTES
                || buffer.getLong() != MAGIC
                || buffer.get() != step.ordinal()
                || buffer.get() != transport.ordinal()) {
            return null;
        }
        var gid = new Gid(buffer.getLong(), buffer.getLong());
        return new CmMessage(step, transport, gid, buffer.getInt(), buffer.getInt());
    }
}
