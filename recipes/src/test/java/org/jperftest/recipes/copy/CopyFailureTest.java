package org.jperftest.recipes.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jperftest.channel.Service;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.TcpLink;
import org.jperftest.recipes.copy.Messages.Offer;
import org.jperftest.result.Failure;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever goes wrong, both ends say why and the folder stays as it was. */
class CopyFailureTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final InetAddress LOCAL = InetAddress.getLoopbackAddress();

    private final int port = Ports.free();

    @TempDir Path from;
    @TempDir Path to;

    static Stream<String> badNames() {
        return Stream.of("../escaped", "a/b", "..", ".", "", "a\0b", "\u001b[2J", "x".repeat(256));
    }

    @ParameterizedTest
    @MethodSource("badNames")
    void aNameThatIsNotPlainIsRefused(String name) throws IOException {
        Path folder = Files.createDirectory(to.resolve("inner"));
        assertRefused(
                folder, new Offer(Mode.WRITE, new ChunkLayout(0, 1, 1), name), "not a plain name");
        assertThat(to.toFile().list()).containsExactly("inner");
    }

    @Test
    void anAbsoluteNameIsRefused() {
        assertRefused(
                to,
                new Offer(Mode.WRITE, new ChunkLayout(0, 1, 1), "" + from.resolve("escaped")),
                "not a plain name");
        assertThat(from).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({
        "-1, 1, 1, the limits are",
        "1, 0, 1, the limits are",
        "1, 2147483647, 1, the limits are",
        "1, 1, 65, the limits are",
        "9223372036854775807, 1, 1, disk is too full"
    })
    void sizesPastTheLimitsAreRefused(long bytes, int chunk, int slots, String why) {
        assertRefused(to, new Offer(Mode.SEND, new ChunkLayout(bytes, chunk, slots), "data"), why);
    }

    @Test
    void aReceiverCannotAskForMoreThanWasOffered() {
        assertThatThrownBy(
                        () ->
                                Messages.agreed(
                                        Messages.encode(new ChunkLayout(9, 4, 3)),
                                        new ChunkLayout(9, 4, 2)))
                .hasMessageContaining("beyond what was offered");
        assertThatThrownBy(() -> Messages.address(new byte[5])).hasMessageContaining("5 bytes");
    }

    @Test
    void aFileThatGrowsMeanwhileIsNotStored() throws IOException {
        Path file = bigFile();
        assertBothFail(end().onProgress(once(() -> append(file))), end(), file, "changed while");
        assertThat(to).isEmptyDirectory();
    }

    @Test
    void aFileThatAppearsMeanwhileIsKept() throws IOException {
        Path file = bigFile();
        assertBothFail(
                end(),
                end().onProgress(once(() -> append(to.resolve("data")))),
                file,
                "already has");
        assertThat(to.resolve("data")).hasContent("more");
        assertThat(to.toFile().list()).containsExactly("data");
    }

    @Test
    void anInterruptedCopyLeavesNothing() throws IOException {
        var stop = new AtomicBoolean();
        assertBothFail(
                end(),
                end().interruptedWhen(stop::get).onProgress(now -> stop.set(now.bytes() > 0)),
                bigFile(),
                "interrupted");
        assertThat(to).isEmptyDirectory();
    }

    private void assertBothFail(FileCopy sender, FileCopy receiver, Path file, String why) {
        var receiving = inBackground(receiver, to);
        assertThatThrownBy(() -> sender.send(file, LOCAL.getHostAddress()))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(why);
        assertThatThrownBy(receiving::join).hasMessageContaining(why);
    }

    private void assertRefused(Path folder, Offer offer, String why) {
        var receiving = inBackground(end(), folder);
        try (var link = TcpLink.connect(new InetSocketAddress(LOCAL, port), TIMEOUT, () -> false);
                var channel =
                        new SideChannel(Service.COPY.greet(link), true, TIMEOUT, () -> false)) {
            assertThatThrownBy(() -> channel.exchange(Messages.encode(offer)))
                    .hasMessageContaining(why);
        }
        assertThatThrownBy(receiving::join).hasMessageContaining(why);
        assertThat(folder).isEmptyDirectory();
    }

    private static CompletableFuture<Copied> inBackground(FileCopy receiver, Path folder) {
        return CompletableFuture.supplyAsync(
                () -> receiver.receive(folder), task -> Thread.ofPlatform().daemon().start(task));
    }

    private FileCopy end() {
        return new FileCopy()
                .device("shm0", null, null)
                .bind(LOCAL)
                .port(port)
                .timeout(TIMEOUT)
                .poolBytes(8192);
    }

    private Path bigFile() throws IOException {
        return CopyCommandTest.randomFile(from.resolve("data"), 100_000);
    }

    private static Consumer<FileCopy.Progress> once(Runnable action) {
        return progress -> {
            if (progress.bytes() == 0) {
                action.run();
            }
        };
    }

    private static void append(Path file) {
        try {
            Files.writeString(file, "more", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
