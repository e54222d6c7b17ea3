package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.recipes.copy.Copied;
import org.jperftest.recipes.copy.FileCopy;
import org.jperftest.recipes.copy.Mode;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CopyTest {
    private static final int MIB = 1 << 20;

    private final int port = Ports.free();

    @TempDir Path from;
    @TempDir Path to;

    @ParameterizedTest
    @EnumSource
    @Tag("simnic")
    @Tag("rxe")
    void sizesAroundAChunkAndPastThePoolArrive(Mode mode) throws IOException {
        var copy =
                new FileCopy()
                        .port(port)
                        .mode(mode)
                        .chunkBytes(8192)
                        .poolBytes(3 * 8192)
                        .replace(true)
                        .timeout(Lab.DEADLINE);
        for (int size : new int[] {0, 1, 8191, 8192, 8193, 100_000}) {
            Path file = randomFile(size);
            var receiver =
                    CompletableFuture.supplyAsync(
                            () -> copy.receive(to),
                            task -> Thread.ofPlatform().daemon().start(task));

            Copied sent = copy.send(file, Lab.address());

            assertThat(sent.device()).isEqualTo(Lab.device());
            assertThat(receiver.join().mode()).isEqualTo(mode);
            assertArrived(file);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"send", "write", "read"})
    @Tag("simnic")
    void chunksShrinkToThePortsLimit(String mode) throws IOException {
        for (int size : new int[] {0, 1, MIB - 1, MIB, MIB + 1, 20 * MIB}) {
            Path file = randomFile(size);
            Outcome copy =
                    Program.jperftest(
                                    "copy",
                                    file,
                                    "--loopback",
                                    "--dir",
                                    to,
                                    "--force",
                                    "--mode",
                                    mode,
                                    "--chunk-size",
                                    "4M",
                                    "--timeout",
                                    60)
                            .env("SIMNIC_MAX_MSG", MIB)
                            .env("SIMNIC_LAZY", 1)
                            .run();
            assertThat(copy.expect(0).err())
                    .contains(
                            "of 1048576 bytes",
                            "--chunk-size was lowered to 1048576",
                            "every byte checked");
            assertArrived(file);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "send, corrupt:3, Chunk 3 of 8",
        "write, corrupt:3, Chunk 3 of 8",
        "read, corrupt:3, Chunk 3 of 8",
        "write, stale:5, Chunk 5 of 8",
        "write, drop:2, Chunk 2 of 8",
        "send, duplicate:4, Chunk 5 of 8",
        "send, duplicate:8, one was repeated",
        "write, duplicate:8, one was repeated",
        "write, drop:8, never arrived"
    })
    @Tag("simnic")
    void aHarmedChunkIsNamedOnBothEnds(String mode, String fault, String named) throws IOException {
        Path file = randomFile(8 * MIB);
        try (var server =
                receiver()
                        .args("--timeout", 5)
                        .env("SIMNIC_FAULT", fault)
                        .start()
                        .awaitListening(port)) {
            Outcome client = sender(file).args("--mode", mode).env("SIMNIC_FAULT", fault).run();
            assertBothFail(3, named, client, server.await());
        }
    }

    @ParameterizedTest
    @CsvSource({"KILL, closed the connection", "INT, interrupted", "STOP, raise --timeout"})
    @Tag("simnic")
    void aSenderThatEndsMidwayLeavesNothing(String signal, String why) throws IOException {
        try (var server = receiver().args("--timeout", 5).start().awaitListening(port);
                var client = slowSender()) {
            client.signal(signal);
            assertThat(server.await().expect(1).err()).contains(why, "Fix:");
            assertThat(to).isEmptyDirectory();
        }
    }

    /** The receiver is told to stop while its second thread finds the damage. */
    @Test
    @Tag("simnic")
    void damageOutranksAnInterruption() throws IOException {
        var stop = new AtomicBoolean();
        var receiver = new FileCopy().port(port).timeout(Lab.DEADLINE).interruptedWhen(stop::get);
        try (var _ = sender(randomFile(2 * MIB)).env("SIMNIC_FAULT", "corrupt:2").start()) {
            receiver.onProgress(
                    progress -> {
                        // Both chunks land during the first pause, and one poll then finds them.
                        LockSupport.parkNanos(progress.bytes() == 0 ? 500_000_000 : 0);
                        stop.set(progress.bytes() > 0);
                    });
            assertThatThrownBy(() -> receiver.receive(to)).hasMessageContaining("Chunk 2 of 2");
        }
    }

    @Test
    @Tag("simnic")
    void aKilledReceiverLeavesOnlyItsDraft() throws IOException {
        try (var server = receiver().start().awaitListening(port);
                var client = slowSender()) {
            server.signal("KILL");
            assertThat(client.await().expect(1).err()).contains("closed the connection");
            assertThat(to.toFile().list()).singleElement().asString().endsWith(".part");
        }
    }

    @Test
    @Tag("rxe")
    void aDiskThatIsOrBecomesFullLeavesNothing() throws IOException {
        Program.of("mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", to).run().expect(0);
        try {
            Outcome tooLarge =
                    Lab.run(
                            "copy",
                            "" + randomFile(300_000),
                            "--loopback",
                            "--dir",
                            "" + to,
                            "--timeout",
                            "60");
            assertThat(tooLarge.expect(1).err()).contains("disk is too full");

            Path filler = to.resolve("filler");
            var receiver = new FileCopy().port(port).timeout(Lab.DEADLINE);
            receiver.onProgress(
                    progress -> {
                        if (progress.bytes() == 0) {
                            Program.of("fallocate", "-l", "200k", filler).run().expect(0);
                        }
                    });
            var client =
                    Lab.inBackground(
                            "copy",
                            "" + randomFile(200_000),
                            Lab.address(),
                            "-p",
                            "" + port,
                            "--timeout",
                            "60");
            assertThatThrownBy(() -> receiver.receive(to))
                    .hasMessageContaining("No space left on device");
            assertThat(client.join().expect(1).err()).contains("No space left on device");
            assertThat(to.toFile().list()).containsExactly("filler");
        } finally {
            Program.of("umount", to).run().expect(0);
        }
    }

    @Test
    @Tag("rxe")
    void poolsFitAnOrdinaryUsersMemlockLimit() throws IOException {
        Path file = randomFile(MIB);
        for (Path folder : List.of(from, to)) {
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        }
        Outcome copy =
                Program.jperftest("copy", file, "--loopback", "--dir", to, "--timeout", 60)
                        .args("--pool-memory", "8M")
                        .unprivileged(512)
                        .run();
        assertThat(copy.expect(0).err()).contains("The memlock limit leaves room for a pool of");
        assertArrived(file);
    }

    private Program receiver() {
        return Program.jperftest(
                "copy", "--server", "--dir", to, "-p", port, "--bind", Lab.address());
    }

    private Program sender(Path file) {
        return Program.jperftest("copy", file, Lab.address(), "-p", port, "--timeout", 60);
    }

    /** A sender that is under way, and would take a minute. */
    private Subprocess slowSender() throws IOException {
        return sender(randomFile(8 * MIB))
                .args("--chunk-size", "4K")
                .env("SIMNIC_GBPS", 0.001)
                .start()
                .awaitThat(
                        "the first chunk",
                        () ->
                                Arrays.stream(to.toFile().listFiles())
                                        .anyMatch(draft -> draft.length() > 0));
    }

    private void assertBothFail(int exit, String why, Outcome client, Outcome server) {
        assertThat(client.expect(exit).err()).contains(why);
        assertThat(server.expect(exit).err()).contains(why);
        assertThat(to).isEmptyDirectory();
    }

    private void assertArrived(Path file) throws IOException {
        assertThat(Files.mismatch(file, to.resolve("data"))).isEqualTo(-1);
        assertThat(to.toFile().list()).containsExactly("data");
    }

    /** Repeats a random block of prime length, since the guest makes random bytes slowly. */
    private Path randomFile(int size) throws IOException {
        byte[] block = new byte[4099];
        new Random(size).nextBytes(block);
        byte[] bytes = new byte[size];
        for (int at = 0; at < size; at += block.length) {
            System.arraycopy(block, 0, bytes, at, Math.min(block.length, size - at));
        }
        return Files.write(from.resolve("data"), bytes);
    }
}
