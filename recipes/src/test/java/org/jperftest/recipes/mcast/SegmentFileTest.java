package org.jperftest.recipes.mcast;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentFileTest {
    private final MemorySegment buffer = MemorySegment.ofArray(new byte[SegmentFile.CAPACITY]);

    @TempDir Path folder;

    /**
     * Publishes without pause until its standard input closes. The bytes follow from the length.
     */
    static final class BusyWriter {
        static void main(String[] args) throws IOException {
            var segment = SegmentFile.forWriting(Path.of(args[0]));
            Thread.ofPlatform()
                    .daemon()
                    .start(
                            () -> {
                                var message = MemorySegment.ofArray(new byte[SegmentFile.CAPACITY]);
                                for (int n = 0; ; n++) {
                                    int length = SegmentFile.CAPACITY - (n & 0xff);
                                    segment.publish(message.asSlice(0, length).fill((byte) length));
                                }
                            });
            System.in.readAllBytes();
        }
    }

    @Test
    void aBusyWriterInAnotherProcessNeverShowsATornMessage() throws Exception {
        Path path = folder.resolve("segment");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process writer =
                new ProcessBuilder(
                                java,
                                "-cp",
                                System.getProperty("java.class.path"),
                                BusyWriter.class.getName(),
                                path.toString())
                        .start();
        var expected = MemorySegment.ofArray(new byte[SegmentFile.CAPACITY]);
        try (var reader = SegmentFile.forReading(path)) {
            long enough = Long.MAX_VALUE;
            for (int read = 0; read < 20 || (read < 200_000 && System.nanoTime() < enough); ) {
                int length = reader.readNewer(buffer);
                if (length == SegmentFile.NOTHING) {
                    assertThat(writer.isAlive()).isTrue();
                    continue;
                }
                assertThat(
                                buffer.asSlice(0, length)
                                        .mismatch(expected.asSlice(0, length).fill((byte) length)))
                        .isEqualTo(-1);
                enough = read++ == 0 ? System.nanoTime() + 1_000_000_000 : enough;
            }
            assertThatThrownBy(() -> SegmentFile.forWriting(path))
                    .hasMessageContaining("already has a writer");
        } finally {
            writer.destroyForcibly().waitFor();
        }
    }

    @Test
    void theFileHasTheDocumentedLayout() throws IOException {
        Path path = folder.resolve("segment");
        try (var writer = SegmentFile.forWriting(path);
                var reader = SegmentFile.forReading(path)) {
            assertThat(reader.readNewer(buffer)).isEqualTo(SegmentFile.NOTHING);
            writer.publish(MemorySegment.ofArray(new byte[] {7, 8, 9}));
            assertThat(Files.readAllBytes(path))
                    .isEqualTo(file(2, 3).put(64, new byte[] {7, 8, 9}).array());
            assertThat(reader.readNewer(buffer)).isEqualTo(3);
            assertThat(reader.readNewer(buffer)).isEqualTo(SegmentFile.NOTHING);
        }
    }

    @Test
    void aWriteThatDiedHalfwayIsNotReadAndIsMendedByTheNext() throws IOException {
        Path path = Files.write(folder.resolve("segment"), file(5, 10).array());
        try (var reader = SegmentFile.forReading(path);
                var writer = SegmentFile.forWriting(path)) {
            assertThat(reader.readNewer(buffer)).isEqualTo(SegmentFile.NOTHING);
            writer.publish(MemorySegment.ofArray(new byte[1]));
            assertThat(reader.readNewer(buffer)).isEqualTo(1);
        }
    }

    @Test
    void anImpossibleLengthIsNamed() throws IOException {
        try (var reader =
                SegmentFile.forReading(
                        Files.write(folder.resolve("segment"), file(2, 4097).array()))) {
            assertThatThrownBy(() -> reader.readNewer(buffer))
                    .hasMessageContaining("claims a message of 4097 bytes");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 4160})
    void anotherKindOfFileIsLeftAlone(int size) throws IOException {
        Path path = Files.writeString(folder.resolve("notes"), "x".repeat(size));
        assertThatThrownBy(() -> SegmentFile.forWriting(path))
                .hasMessageContaining("is not a segment file");
        assertThat(path).hasContent("x".repeat(size));
    }

    private static ByteBuffer file(long version, long length) {
        return ByteBuffer.allocate(4160)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put("JPTSEG01".getBytes(US_ASCII))
                .putLong(version)
                .putLong(length);
    }
}
