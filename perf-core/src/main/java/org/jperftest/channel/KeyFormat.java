package org.jperftest.channel;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Gid;
import org.jperftest.verbs.QueuePairAddress;

/**
 * The encodings of perftest's key message, which holds a queue pair's address. They are not
 * negotiated: each end expects the one that it sends.
 */
public enum KeyFormat {
    /** Text, on TCP, where only LIDs are used. */
    LID_TEXT(59),
    /** Text, on TCP. */
    GID_TEXT(108),
    /** On a control queue pair, up to version 6.28. */
    BINARY(56),
    /** On a control queue pair, from version 6.29. */
    WIDE_BINARY(64);

    private static final double FIRST_WIDE_VERSION = 6.29;
    private static final int GID_FROM_END = 24;
    private final int bytes;

    KeyFormat(int bytes) {
        this.bytes = bytes;
    }

    public static KeyFormat of(Greeting peer, boolean overRdmaCm, boolean usesGid) {
        if (overRdmaCm) {
            return peer.version() >= FIRST_WIDE_VERSION ? WIDE_BINARY : BINARY;
        }
        return usesGid ? GID_TEXT : LID_TEXT;
    }

    public int bytes() {
        return bytes;
    }

    public byte[] encode(QueuePairAddress key) {
        if (this == BINARY || this == WIDE_BINARY) {
            return ByteBuffer.allocate(bytes)
                    .putInt(key.lid())
                    .putInt(key.reads())
                    .putInt(key.queuePair())
                    .putInt(key.psn())
                    .putInt(key.remoteKey())
                    .putInt(0)
                    .putLong(key.address())
                    .put(bytes - GID_FROM_END, key.gid().bytes())
                    .array();
        }
        String head =
                "%04x:%04x:%06x:%06x:%08x:%016x:"
                        .formatted(
                                key.lid(),
                                key.reads(),
                                key.queuePair(),
                                key.psn(),
                                key.remoteKey(),
                                key.address());
        String tail =
                this == LID_TEXT
                        ? "00000000"
                        : HexFormat.ofDelimiter(":").formatHex(key.gid().bytes()) + ":00000000:";
        return (head + tail + "\0").getBytes(StandardCharsets.US_ASCII);
    }

    public QueuePairAddress decode(byte[] message) {
        if (message.length != bytes) {
            throw Failure.garbled("a key of " + message.length + " bytes");
        }
        return this == BINARY || this == WIDE_BINARY ? decodeBinary(message) : decodeText(message);
    }

    private QueuePairAddress decodeBinary(byte[] message) {
        var in = ByteBuffer.wrap(message);
        Gid gid =
                Gid.of(
                        Arrays.copyOfRange(
                                message, bytes - GID_FROM_END, bytes - GID_FROM_END + Gid.BYTES));
        var key =
                new QueuePairAddress(
                        in.getInt(),
                        in.getInt(),
                        in.getInt(),
                        in.getInt(),
                        in.getInt(),
                        in.getLong(24),
                        gid);
        if (!key.isValid()) {
            throw Failure.garbled("a key whose numbers are out of range");
        }
        return key;
    }

    private QueuePairAddress decodeText(byte[] message) {
        String text = new String(message, StandardCharsets.ISO_8859_1);
        String shape =
                "h{4}:h{4}:h{6}:h{6}:h{8}:h{16}:"
                        + (this == LID_TEXT ? "h{8}" : "(h{2}:){16}h{8}:")
                        + "\0";
        if (!text.matches(shape.replace("h", "\\p{XDigit}"))) {
            throw Failure.garbled("something other than the key of a queue pair");
        }
        long[] n =
                Arrays.stream(text.split(":"))
                        .limit(6)
                        .mapToLong(HexFormat::fromHexDigitsToLong)
                        .toArray();
        Gid gid =
                this == LID_TEXT
                        ? Gid.ZERO
                        : Gid.of(HexFormat.ofDelimiter(":").parseHex(text, 50, 97));
        return new QueuePairAddress(
                (int) n[0], (int) n[1], (int) n[2], (int) n[3], (int) n[4], n[5], gid);
    }
}
