package org.jperftest.channel;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Gid;

/**
 * perftest's key message: the address of one queue pair and of the memory behind it.
 *
 * @param reads how many reads and atomics the owner lets its peer have outstanding
 * @param gid zero if the owner addresses by LID
 */
public record Key(
        int lid, int reads, int queuePair, int psn, int remoteKey, long address, Gid gid) {
    /** Sent around the data connections of -R, before there is anything to say. */
    public static final Key EMPTY = new Key(0, 0, 0, 0, 0, 0, Gid.ZERO);

    /** The encodings. They are not negotiated: each end expects the one that it sends. */
    public enum Form {
        /** Text, on TCP, where only LIDs are used. */
        LID_TEXT(59),
        /** Text, on TCP. */
        GID_TEXT(108),
        /** On a control queue pair, up to version 6.28. */
        BINARY(56),
        /** On a control queue pair, from version 6.29. */
        WIDE_BINARY(64);

        private static final double FIRST_WIDE_VERSION = 6.29;
        private final int bytes;

        Form(int bytes) {
            this.bytes = bytes;
        }

        public static Form of(Greeting peer, Link link, boolean usesGid) {
            if (peer.jperftest()) {
                return BINARY;
            }
            if (link instanceof CmLink) {
                return peer.version() >= FIRST_WIDE_VERSION ? WIDE_BINARY : BINARY;
            }
            return usesGid ? GID_TEXT : LID_TEXT;
        }

        private int gidOffset() {
            return bytes - 24;
        }
    }

    public byte[] encode(Form form) {
        if (form == Form.BINARY || form == Form.WIDE_BINARY) {
            return ByteBuffer.allocate(form.bytes)
                    .putInt(lid)
                    .putInt(reads)
                    .putInt(queuePair)
                    .putInt(psn)
                    .putInt(remoteKey)
                    .putInt(0)
                    .putLong(address)
                    .put(form.gidOffset(), gid.bytes())
                    .array();
        }
        String head =
                "%04x:%04x:%06x:%06x:%08x:%016x:"
                        .formatted(lid, reads, queuePair, psn, remoteKey, address);
        String tail =
                form == Form.LID_TEXT
                        ? "00000000"
                        : HexFormat.ofDelimiter(":").formatHex(gid.bytes()) + ":00000000:";
        return (head + tail + "\0").getBytes(StandardCharsets.US_ASCII);
    }

    public static Key decode(byte[] message, Form form) {
        if (message.length != form.bytes) {
            throw Failure.garbled("a key of " + message.length + " bytes");
        }
        return form == Form.BINARY || form == Form.WIDE_BINARY
                ? decodeBinary(message, form)
                : decodeText(message, form);
    }

    private static Key decodeBinary(byte[] message, Form form) {
        var fields = ByteBuffer.wrap(message);
        Gid gid =
                Gid.of(Arrays.copyOfRange(message, form.gidOffset(), form.gidOffset() + Gid.BYTES));
        var key =
                new Key(
                        fields.getInt(),
                        fields.getInt(),
                        fields.getInt(),
                        fields.getInt(),
                        fields.getInt(),
                        fields.getLong(24),
                        gid);
        if ((key.lid | key.reads) >>> 16 != 0 || (key.queuePair | key.psn) >>> 24 != 0) {
            throw Failure.garbled("a key whose numbers are out of range");
        }
        return key;
    }

    private static Key decodeText(byte[] message, Form form) {
        String text = new String(message, StandardCharsets.ISO_8859_1);
        String shape =
                "h{4}:h{4}:h{6}:h{6}:h{8}:h{16}:"
                        + (form == Form.LID_TEXT ? "h{8}" : "(h{2}:){16}h{8}:")
                        + "\0";
        if (!text.matches(shape.replace("h", "\\p{XDigit}"))) {
            throw Failure.garbled("something other than the key of a queue pair");
        }
        long[] fields =
                Arrays.stream(text.split(":"))
                        .limit(6)
                        .mapToLong(HexFormat::fromHexDigitsToLong)
                        .toArray();
        Gid gid =
                form == Form.LID_TEXT
                        ? Gid.ZERO
                        : Gid.of(HexFormat.ofDelimiter(":").parseHex(text, 50, 97));
        return new Key(
                (int) fields[0],
                (int) fields[1],
                (int) fields[2],
                (int) fields[3],
                (int) fields[4],
                fields[5],
                gid);
    }
}
