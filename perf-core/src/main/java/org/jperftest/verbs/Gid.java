package org.jperftest.verbs;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/** A 128-bit global identifier, as its two big-endian halves. */
public record Gid(long high, long low) {
    public static final int BYTES = 16;
    public static final Gid ZERO = new Gid(0, 0);
    private static final long IPV4_PREFIX = 0xffffL;

    /** From 16 bytes in network order. */
    public static Gid of(byte[] bytes) {
        var buffer = ByteBuffer.wrap(bytes);
        return new Gid(buffer.getLong(), buffer.getLong());
    }

    /** The GID that RoCE derives from an IP address. */
    public static Gid of(InetAddress address) {
        byte[] bytes = address.getAddress();
        if (bytes.length == BYTES) {
            return of(bytes);
        }
        return new Gid(
                0, IPV4_PREFIX << 32 | Integer.toUnsignedLong(ByteBuffer.wrap(bytes).getInt()));
    }

    public byte[] bytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    public boolean isIpv4() {
        return high == 0 && low >>> 32 == IPV4_PREFIX;
    }

    public boolean isLinkLocal() {
        return high >>> 54 == 0xfe80 >>> 6;
    }

    /** Dotted if it holds an IPv4 address, otherwise in IPv6 notation. */
    @Override
    public String toString() {
        try {
            return InetAddress.getByAddress(bytes()).getHostAddress();
        } catch (UnknownHostException e) {
            throw new AssertionError("16 bytes are always an address", e);
        }
    }
}
