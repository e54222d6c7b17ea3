package org.jperftest.recipes.mcast;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import org.jperftest.verbs.Gid;

/**
 * The addresses in the 40 bytes before a datagram's payload. They hold a GRH or an IPv6 header, or
 * on RoCE v2 over IPv4 twenty undefined bytes and then an IPv4 header.
 */
record Grh(Gid source, Gid destination) {
    private static final ValueLayout.OfLong LONG =
            ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    private static final ValueLayout.OfChar WORD =
            ValueLayout.JAVA_CHAR_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    private static final int SOURCE = 8;
    private static final int DESTINATION = 24;
    private static final int IPV4_HEADER = 20;
    private static final int IPV4_ADDRESSES = 32;
    private static final int END = 40;
    private static final long IPV4_PREFIX = 0xffffL << 32;

    /** Reads the header at {@code offset}. IPv4 addresses come back as IPv4-mapped GIDs. */
    static Grh read(MemorySegment memory, long offset) {
        if (isIpv4(memory, offset)) {
            long both = memory.get(LONG, offset + IPV4_ADDRESSES);
            return new Grh(ipv4(both >>> 32), ipv4(both));
        }
        return new Grh(gidAt(memory, offset + SOURCE), gidAt(memory, offset + DESTINATION));
    }

    private static boolean isIpv4(MemorySegment memory, long offset) {
        int first = memory.get(ValueLayout.JAVA_BYTE, offset) & 0xff;
        int versionAndLength = memory.get(ValueLayout.JAVA_BYTE, offset + IPV4_HEADER) & 0xff;
        // A 6 in front may be left over from an earlier datagram, so the checksum decides.
        return first >> 4 == 6
                ? versionAndLength == 0x45 && hasIpv4Checksum(memory, offset)
                : versionAndLength >> 4 == 4;
    }

    private static boolean hasIpv4Checksum(MemorySegment memory, long offset) {
        int sum = 0;
        for (int at = IPV4_HEADER; at < END; at += 2) {
            sum += memory.get(WORD, offset + at);
        }
        return sum % 0xffff == 0;
    }

    private static Gid ipv4(long address) {
        return new Gid(0, IPV4_PREFIX | (address & 0xffffffffL));
    }

    private static Gid gidAt(MemorySegment memory, long offset) {
        return new Gid(memory.get(LONG, offset), memory.get(LONG, offset + Long.BYTES));
    }
}
