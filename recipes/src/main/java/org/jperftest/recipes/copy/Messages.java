package org.jperftest.recipes.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import org.jperftest.channel.Longs;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.Gid;

/**
 * The messages on the side channel, checked as they are read. In order: the sender's offer, the
 * agreed layout, each end's address, "ready", the file's checksum, and "stored".
 */
@SuppressWarnings("EnumOrdinal") // The greeting names the revision.
final class Messages {
    static final byte[] NOTHING = {};

    private static final int NAME_AT = 4 * Long.BYTES;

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

    /** The mode and the layout, and after these numbers the name. */
    static byte[] encode(Offer offer) {
        byte[] name = offer.name().getBytes(UTF_8);
        return ByteBuffer.allocate(NAME_AT + name.length)
                .putLong(offer.mode().ordinal())
                .put(encode(offer.layout()))
                .put(name)
                .array();
    }

    static Offer offer(byte[] message) {
        require(message.length >= NAME_AT, "a message that is too short");
        long mode =
                Longs.decode(Arrays.copyOf(message, Long.BYTES), 1, 0, Mode.values().length - 1)[0];
        return new Offer(
                Mode.values()[(int) mode],
                layout(Arrays.copyOfRange(message, Long.BYTES, NAME_AT)),
                new String(message, NAME_AT, message.length - NAME_AT, UTF_8));
    }

    static byte[] encode(ChunkLayout layout) {
        return Longs.encode(layout.fileBytes(), layout.chunkBytes(), layout.slots());
    }

    static ChunkLayout agreed(byte[] message, ChunkLayout offered) {
        ChunkLayout layout = layout(message);
        require(
                layout.fileBytes() == offered.fileBytes()
                        && layout.chunkBytes() <= offered.chunkBytes()
                        && layout.poolBytes() <= offered.poolBytes(),
                "a plan beyond what was offered");
        return layout;
    }

    private static ChunkLayout layout(byte[] message) {
        LongBuffer in = numbers(message, 3);
        var layout = new ChunkLayout(in.get(), (int) in.get(), (int) in.get());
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
        return Longs.encode(
                address.software() ? 1 : 0,
                address.sharedMemory() ? 1 : 0,
                address.lid(),
                address.gid().high(),
                address.gid().low(),
                address.roceV1() ? 1 : 0,
                address.queuePair(),
                address.psn(),
                address.mtu(),
                address.reads(),
                address.pool(),
                address.key());
    }

    static Address address(byte[] message) {
        LongBuffer in = numbers(message, 12);
        var address =
                new Address(
                        in.get() != 0,
                        in.get() != 0,
                        (char) in.get(),
                        new Gid(in.get(), in.get()),
                        in.get() != 0,
                        (int) in.get(),
                        (int) in.get(),
                        (int) in.get(),
                        (int) in.get(),
                        in.get(),
                        (int) in.get());
        require(
                address.mtu() >= 256 && Integer.bitCount(address.mtu()) == 1,
                "an MTU of " + address.mtu());
        require(address.reads() >= 1, "a read depth of " + address.reads());
        return address;
    }

    static int checksum(byte[] message) {
        return (int) numbers(message, 1).get();
    }

    private static LongBuffer numbers(byte[] message, int count) {
        return LongBuffer.wrap(Longs.decode(message, count, Long.MIN_VALUE, Long.MAX_VALUE));
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw Failure.of(
                    Kind.PROTOCOL,
                    "The peer sent " + otherwise + ".",
                    "run `jperftest copy` of the same release on both ends.");
        }
    }
}
