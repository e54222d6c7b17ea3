package org.jperftest.verbs.shm;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.Transport;

/** The global route header in front of a received datagram, of which shm0 fills in the GIDs. */
final class GrhWriter {
    private static final ValueLayout.OfLong WORD =
            ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    private static final long VERSION_6 = 6L << 60;
    private static final long SOURCE = 8;
    private static final long DESTINATION = 24;

    private final MemorySegment header = MemorySegment.ofArray(new byte[Transport.GRH_BYTES]);
    private final Pieces pieces = Pieces.of(header);

    GrhWriter() {
        header.set(WORD, 0, VERSION_6);
        put(SOURCE, Processes.SELF);
    }

    static Gid source(MemorySegment header) {
        ByteBuffer gid = header.asSlice(SOURCE, Gid.BYTES).asByteBuffer();
        return new Gid(gid.getLong(), gid.getLong());
    }

    void write(Gid destination, Pieces buffer) {
        put(DESTINATION, destination);
        Pieces.copy(pieces, 0, buffer, 0, Transport.GRH_BYTES);
    }

    private void put(long offset, Gid gid) {
        header.set(WORD, offset, gid.high());
        header.set(WORD, offset + Long.BYTES, gid.low());
    }
}
