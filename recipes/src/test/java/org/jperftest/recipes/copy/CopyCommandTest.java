package org.jperftest.recipes.copy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CopyCommandTest {
    private static final int CHUNK = 4096;

    @TempDir Path from;
    @TempDir Path to;

    @ParameterizedTest
    @EnumSource
    void everySizeAroundAChunkAndPastThePoolArrives(Mode mode) throws IOException {
        for (int size : new int[] {0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 200 * CHUNK + 7}) {
            Path file = randomFile(from.resolve("size " + size), size);
            var crc = new CRC32C();
            crc.update(Files.readAllBytes(file));

            Outcome copy =
                    loopback(
                            file,
                            "--mode",
                            mode.name(),
                            "--chunk-size",
                            "4K",
                            "--pool-memory",
                            "12K");

            assertThat(copy.expect(0).out())
                    .contains(size + " bytes", "CRC32C %08x".formatted(crc.getValue()));
            assertThat(to.resolve(file.getFileName())).hasSameBinaryContentAs(file);
        }
        assertThat(to.toFile().list()).hasSize(6);
    }

    @Test
    void theSmallerPoolSetsTheChunk() throws IOException {
        Path file = randomFile(from.resolve("data"), 100_000);
        String port = "" + Ports.free();
        var server =
                Outcome.inBackground(
                        new CopyCommand(),
                        "--server",
                        "--dir",
                        "" + to,
                        "--bind",
                        "127.0.0.1",
                        "-p",
                        port,
                        "-d",
                        "shm0",
                        "--pool-memory",
                        "8K",
                        "--timeout",
                        "60");

        Outcome client =
                Outcome.of(
                        new CopyCommand(),
                        "" + file,
                        "127.0.0.1",
                        "-p",
                        port,
                        "-d",
                        "shm0",
                        "--timeout",
                        "60");

        assertThat(client.expect(0).err())
                .contains("Mode write on shm0 (software), through 2 slot(s) of 4096 bytes");
        server.join().expect(0);
        assertThat(to.resolve("data")).hasSameBinaryContentAs(file);
    }

    @Test
    void anExistingFileIsKeptUnlessForced() throws IOException {
        Path file = Files.writeString(from.resolve("data"), "new");
        Path existing = Files.writeString(to.resolve("data"), "old");

        assertThat(loopback(file).expect(1).err()).contains("already has", "--force");
        assertThat(existing).hasContent("old");

        loopback(file, "--force").expect(0);
        assertThat(existing).hasContent("new");
        assertThat(to.toFile().list()).containsExactly("data");
    }

    @Test
    void aFileIsNotCopiedOntoItself() throws IOException {
        Path file = Files.writeString(to.resolve("data"), "only");
        assertThat(loopback(file, "--force").expect(2).err()).contains("it is also the input");
        assertThat(file).hasContent("only");
    }

    @Test
    void aLinkOutOfTheFolderIsReplacedAndNeverFollowed() throws IOException {
        Path file = Files.writeString(from.resolve("data"), "new");
        Path outside = from.resolve("outside");
        Files.createSymbolicLink(to.resolve("data"), outside);

        loopback(file).expect(1);
        loopback(file, "--force").expect(0);

        assertThat(outside).doesNotExist();
        assertThat(to.resolve("data")).hasContent("new");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--server | neither a receiver nor a sender",
                "pom.xml | neither a receiver nor a sender",
                "--server --dir no-such-folder | there is no such folder",
                "--server --dir . --mode read | --mode is not for the receiver",
                "pom.xml 127.0.0.1 --force | --force is not for the sender",
                "pom.xml 127.0.0.1 --chunk-size 2G | 1 byte to 1G",
                "no-such-file 127.0.0.1 | it does not exist",
                ". 127.0.0.1 | not a regular file"
            })
    void badUsageIsExplained(String arguments, String explanation) {
        assertThat(Outcome.of(new CopyCommand(), arguments.split(" ")).expect(2).err())
                .contains(explanation, "Fix:");
    }

    private Outcome loopback(Path file, String... more) {
        var always =
                Stream.of(
                        "" + file, "--loopback", "--dir", "" + to, "-d", "shm0", "--timeout", "60");
        return Outcome.of(
                new CopyCommand(), Stream.concat(always, Stream.of(more)).toArray(String[]::new));
    }

    static Path randomFile(Path path, int size) throws IOException {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return Files.write(path, bytes);
    }
}
