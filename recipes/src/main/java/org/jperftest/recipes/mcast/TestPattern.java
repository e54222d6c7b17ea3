package org.jperftest.recipes.mcast;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.nio.ByteOrder;
import org.jperftest.verbs.Gid;

/** Payloads that depend on group, stamp and length, so that a misfiled or stale one is caught. */
final class TestPattern {
    private static final ValueLayout.OfLong WORD =
            ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    private static final long GOLDEN = 0x9e3779b97f4a7c15L;

    private final long group;
    private final MemorySegment bytes =
            MemorySegment.ofArray(new long[SegmentFile.CAPACITY / Long.BYTES]);

    TestPattern(InetAddress address) {
        Gid gid = Gid.of(address);
        group = (gid.high() * GOLDEN + gid.low()) * GOLDEN;
    }

    /** The payload, which is valid until the next call. */
    MemorySegment of(int stamp, long length) {
        long word = ((group + stamp) * GOLDEN + length) * GOLDEN;
        for (long at = 0; at < length; at += Long.BYTES, word += GOLDEN) {
            bytes.set(WORD, at, word);
        }
        return bytes.asSlice(0, length);
    }
}
