package org.jperftest.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jperftest.result.Failure;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Resource;

/** The user's files behind a pool: one that it is mapped from, and one with its payload. */
final class PoolFiles {
    private static final int MOST_PAYLOAD_FILE_BYTES = 16 << 20;

    /** A word of four bytes takes at least two in the file. */
    static final int MOST_PAYLOAD_BYTES = 2 * MOST_PAYLOAD_FILE_BYTES;

    private PoolFiles() {}

    /** Maps a part of a file that exists, until {@code owner} closes. */
    @SuppressWarnings("MustBeClosedChecker") // The owner closes the arena.
    static MemorySegment map(String name, long offset, long bytes, CloseStack owner) {
        try (var file =
                FileChannel.open(
                        Path.of(name), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            if (file.size() < offset + bytes) {
                throw Failure.unsupported(
                        name
                                + " has "
                                + file.size()
                                + " bytes, and the pools need at least "
                                + (offset + bytes)
                                + ".",
                        "give --mmap a larger file, or lower --pool-memory or -s.");
            }
            Arena arena = Arena.ofShared();
            Resource unmap = arena::close;
            owner.push(unmap);
            // As in any other pool, a ping-pong's last byte and an atomic's word start at zero.
            return file.map(FileChannel.MapMode.READ_WRITE, offset, bytes, arena).fill((byte) 0);
        } catch (IOException e) {
            throw Failure.of(e);
        }
    }

    /** Reads 32-bit words between commas, as little-endian bytes. */
    static byte[] payload(String name) {
        try (var in = Files.newInputStream(Path.of(name))) {
            byte[] text = in.readNBytes(MOST_PAYLOAD_FILE_BYTES + 1);
            if (text.length > MOST_PAYLOAD_FILE_BYTES) {
                throw Failure.usage(
                        name + " is larger than 16 MiB.",
                        "give a shorter pattern, which is repeated.");
            }
            String[] words = new String(text, UTF_8).strip().split("\\s*,\\s*", -1);
            var bytes =
                    ByteBuffer.allocate(words.length * Integer.BYTES)
                            .order(ByteOrder.LITTLE_ENDIAN);
            for (String word : words) {
                bytes.putInt(Integer.parseUnsignedInt(Long.decode(word).toString()));
            }
            return bytes.array();
        } catch (IOException e) {
            throw Failure.of(e);
        } catch (IllegalArgumentException _) {
            throw Failure.usage(
                    name + " is no list of 32-bit words.", "write it as 0xaaaaaaaa,0xbbbbbbbb.");
        }
    }
}
