package org.jperftest.recipes.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Function;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Gid;

/**
 * The messages on the side channel, checked as they are read. In order: the sender's offer, the
 * agreed layout, each end's address, "ready", the file's checksum, and "stored".
 */
final class Messages {
    static final byte[] NOTHING = {};

    private static final int FIXED_BYTES = 64;

    record Offer(Mode mode, ChunkLayout layout, String name) {}

    /** How to reach one end and its pool. The GID is zero if it addresses by LID. */
    record Address(
            boolean software,
            boolean sharedMemory,
            int lid,
            Gid gid,
            boolean roceV1,
            int queuePair,
            int psn,
            int mtu,
            int reads,
            long pool,
            int key) {}

    private Messages() {}

    static byte[] encode(Offer offer) {
        byte[] name = offer.name().getBytes(UTF_8);
        return bytes(
                ByteBuffer.allocate(FIXED_BYTES + name.length)
                        .put((byte) offer.mode().code)
                        .put(encode(offer.layout()))
                        .put(name));
    }

    static Offer offer(byte[] message) {
        return parse(
                message,
                in -> {
                    int code = in.get();
                    Mode mode =
                            Arrays.stream(Mode.values())
                                    .filter(known -> known.code == code)
                                    .findAny()
                                    .orElseThrow(() -> garbled("an unknown mode"));
                    return new Offer(mode, layout(in), UTF_8.decode(in).toString());
                });
    }

    static byte[] encode(ChunkLayout layout) {
        return bytes(
                ByteBuffer.allocate(FIXED_BYTES)
                        .putLong(layout.fileBytes())
                        .putInt(layout.chunkBytes())
                        .putInt(layout.slots()));
    }

    static ChunkLayout agreed(byte[] message, ChunkLayout offered) {
        ChunkLayout layout = parse(message, Messages::layout);
        require(
                layout.fileBytes() == offered.fileBytes()
                        && layout.chunkBytes() <= offered.chunkBytes()
                        && layout.poolBytes() <= offered.poolBytes(),
                "a plan beyond what was offered");
        return layout;
    }

    private static ChunkLayout layout(ByteBuffer in) {
        var layout = new ChunkLayout(in.getLong(), in.getInt(), in.getInt());
        require(
                layout.isSound(),
                "a file of %d bytes in %d slots of %d bytes, where the limits are 1 to %d slots of 1 byte to 1 GiB"
                        .formatted(
                                layout.fileBytes(),
                                layout.slots(),
                                layout.chunkBytes(),
                                ChunkLayout.MOST_SLOTS));
        return layout;
    }

    static byte[] encode(Address address) {
        return bytes(
                ByteBuffer.allocate(FIXED_BYTES)
                        .put((byte) (address.software() ? 1 : 0))
                        .put((byte) (address.sharedMemory() ? 1 : 0))
                        .putChar((char) address.lid())
                        .put(address.gid().bytes())
                        .put((byte) (address.roceV1() ? 1 : 0))
                        .putInt(address.queuePair())
                        .putInt(address.psn())
                        .putInt(address.mtu())
                        .putInt(address.reads())
                        .putLong(address.pool())
                        .putInt(address.key()));
    }

    static Address address(byte[] message) {
        Address address =
                parse(
                        message,
                        in ->
                                new Address(
                                        in.get() != 0,
                                        in.get() != 0,
                                        in.getChar(),
                                        new Gid(in.getLong(), in.getLong()),
                                        in.get() != 0,
                                        in.getInt(),
                                        in.getInt(),
                                        in.getInt(),
                                        in.getInt(),
                                        in.getLong(),
                                        in.getInt()));
        require(
                address.mtu() >= 256 && Integer.bitCount(address.mtu()) == 1,
                "an MTU of " + address.mtu());
        require(address.reads() >= 1, "a read depth of " + address.reads());
        return address;
    }

    static byte[] encodeChecksum(int checksum) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(checksum).array();
    }

    static int checksum(byte[] message) {
        return parse(message, ByteBuffer::getInt);
    }

    private static <T> T parse(byte[] message, Function<ByteBuffer, T> parser) {
        var in = ByteBuffer.wrap(message);
        try {
            T value = parser.apply(in);
            require(!in.hasRemaining(), "a message that is too long");
            return value;
        } catch (BufferUnderflowException _) {
            throw garbled("a message that is too short");
        }
    }

    private static byte[] bytes(ByteBuffer filled) {
        byte[] bytes = new byte[filled.position()];
        filled.get(0, bytes);
        return bytes;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw garbled(otherwise);
        }
    }

    private static Failure garbled(String what) {
        return Failure.of(
                Kind.PROTOCOL,
                "The peer sent " + what + ".",
                "run `jperftest copy` of the same release on both ends.");
    }
}
