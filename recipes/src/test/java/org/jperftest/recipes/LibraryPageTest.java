package org.jperftest.recipes;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.LongStream;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.scatter.Wire;
import org.jperftest.testing.Ports;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the examples of docs/library.md, and runs them. The lab runs the multicast one. */
class LibraryPageTest {
    private static final InetAddress LOCAL = InetAddress.getLoopbackAddress();
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    /** The method that each example after the first is the body of, in the page's order. */
    private static final List<String> METHODS =
            List.of(
                    "many(Node node, List<InetSocketAddress> servers, PrintWriter out)",
                    "connect(ConnectionManager cm, InetSocketAddress server, Duration timeout,"
                            + " Consumer<QueuePair> work)",
                    "send(Device device, QueuePair queuePair, CompletionQueue completions, byte[]"
                            + " message)",
                    "pool(Device device, QueuePair queuePair, CompletionQueue completions, int"
                            + " count, Consumer<MemorySegment> reader)",
                    "scatter(Device device, QueuePair queuePair, CompletionQueue completions,"
                            + " byte[] header, MemoryRegion region, long[] pages)",
                    "receiveFile(int port, Path folder, PrintWriter out)",
                    "sendFile(int port, Path file, String host, PrintWriter out)",
                    "groups(Path folder, InetAddress localAddress, Duration timeout, byte[]"
                            + " ownPosition, BooleanSupplier running)");

    private static URLClassLoader loader;

    @BeforeAll
    static void compile(@TempDir Path classes) throws IOException {
        List<String> examples =
                Pattern.compile("```java\n(.*?)```", Pattern.DOTALL)
                        .matcher(Files.readString(Path.of("../docs/library.md")))
                        .results()
                        .map(block -> block.group(1))
                        .toList();
        // .ci/library-example builds and runs this one.
        assertThat(Path.of("../examples/junit/src/test/java/FabricTest.java"))
                .hasContent(examples.getFirst());
        assertThat(examples).hasSize(1 + METHODS.size());
        var source = new StringBuilder("import module java.base;\n");
        for (String name :
                List.of("api", "verbs", "pool", "scatter", "recipes.copy", "recipes.mcast")) {
            source.append("import org.jperftest.%s.*;\n".formatted(name));
        }
        source.append("public class Page {\n");
        for (int i = 0; i < METHODS.size(); i++) {
            source.append(
                    "public static void %s {\n%s}\n"
                            .formatted(METHODS.get(i), examples.get(i + 1)));
        }
        Path file = Files.writeString(classes.resolve("Page.java"), source.append("}\n"));
        var log = new StringWriter();
        var out = new PrintWriter(log, true);
        int exit =
                ToolProvider.findFirst("javac")
                        .orElseThrow()
                        .run(
                                out,
                                out,
                                "-proc:none",
                                "-cp",
                                System.getProperty("java.class.path"),
                                file.toString());
        assertThat(exit).as("%s", log).isZero();
        loader =
                new URLClassLoader(
                        new URL[] {classes.toUri().toURL()},
                        LibraryPageTest.class.getClassLoader());
    }

    @AfterAll
    static void unload() throws IOException {
        loader.close();
    }

    @Test
    void aQueuePairConnects() throws Exception {
        var connected = new ArrayList<Integer>();
        Consumer<QueuePair> work = queuePair -> connected.add(queuePair.spec().pieces());
        try (var listener =
                Devices.sharedMemoryCm().listen(new InetSocketAddress(LOCAL, 0), Transport.RC)) {
            var client =
                    start("connect", Devices.sharedMemoryCm(), listener.address(), TIMEOUT, work);
            var connection = listener.next(TIMEOUT);
            try (var device = connection.openDevice();
                    connection) {
                var completions = device.createCompletionQueue(2);
                connection.createQueuePair(
                        device, QueuePairSpec.of(Transport.RC, completions, completions, 1, 1));
                connection.accept(1, TIMEOUT);
                client.get();
            }
        }
        assertThat(connected).containsExactly(2);
    }

    @Test
    void manyTestsRunAtOnceAndOneFailsAlone() throws Exception {
        var printed = new StringWriter();
        try (var node =
                        Node.open(
                                NodeOptions.defaults()
                                        .device(Devices.SHARED_MEMORY)
                                        .timeout(TIMEOUT));
                var server = node.listen(new InetSocketAddress(LOCAL, 0), 2, _ -> {})) {
            var servers = Collections.nCopies(3, server.address());
            call("many", node, servers, new PrintWriter(printed, true));
        }
        assertThat(printed.toString().lines()).containsExactly("passed", "passed", "BUSY");
    }

    @Test
    void aPlainSendArrives() throws Exception {
        try (var device = Devices.open(Devices.SHARED_MEMORY);
                var wire = new Wire(device, LOCAL, Transport.RC, 1, 1, 3)) {
            wire.expect(0, 3);
            call("send", device, wire.near, wire.sent, new byte[] {1, 2, 3});
            assertThat(wire.farMemory.segment().asSlice(0, 3).toArray(JAVA_BYTE))
                    .containsExactly(1, 2, 3);
        }
    }

    @Test
    void thePoolKeepsMoreMessagesApartThanItHasBuffers() throws Exception {
        var firstBytes = new ArrayList<Byte>();
        Consumer<MemorySegment> reader = message -> firstBytes.add(message.get(JAVA_BYTE, 0));
        try (var device = Devices.open(Devices.SHARED_MEMORY);
                var wire = new Wire(device, LOCAL, Transport.RC, 1, 1, 1)) {
            var receiver = start("pool", device, wire.far, wire.received, 40, reader);
            for (byte n = 0; n < 40; n++) {
                call(
                        "scatter",
                        device,
                        wire.near,
                        wire.sent,
                        new byte[] {n},
                        wire.farMemory,
                        new long[0]);
            }
            receiver.get();
        }
        assertThat(firstBytes).hasSize(40).isSorted().doesNotHaveDuplicates();
    }

    @Test
    void eighteenPiecesArriveAsOneMessageThroughTwoEntries() throws Exception {
        long[] pages = LongStream.range(0, 17).map(page -> 16 - page).toArray();
        int bytes = 1 + pages.length * 4096;
        try (var device = Devices.open(Devices.SHARED_MEMORY);
                var region = device.allocate(bytes, Set.of());
                var wire = new Wire(device, LOCAL, Transport.RC, 1, 2, bytes)) {
            byte[] expected = new byte[bytes];
            expected[0] = 99;
            for (int i = 0; i < pages.length; i++) {
                region.segment().asSlice(pages[i] * 4096, 4096).fill((byte) i);
                Arrays.fill(expected, 1 + i * 4096, 1 + (i + 1) * 4096, (byte) i);
            }
            wire.expect(0, bytes);
            call("scatter", device, wire.near, wire.sent, new byte[] {99}, region, pages);
            assertThat(wire.farMemory.segment().asSlice(0, bytes).toArray(JAVA_BYTE))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aFileIsCopied(@TempDir Path from, @TempDir Path to) throws Exception {
        assumeTrue(Devices.rdmaDevices().isEmpty(), "the example would choose an adapter");
        Path file = Files.writeString(from.resolve("data"), "123456789");
        var printed = new StringWriter();
        int port = Ports.free();
        var receiver = start("receiveFile", port, to, new PrintWriter(printed, true));
        call("sendFile", port, file, LOCAL.getHostAddress(), new PrintWriter(new StringWriter()));
        receiver.get();
        assertThat(to.resolve("data")).hasContent("123456789");
        assertThat(printed.toString()).contains("CRC32C e3069283");
    }

    private static Object call(String example, Object... arguments)
            throws ReflectiveOperationException {
        return Arrays.stream(loader.loadClass("Page").getMethods())
                .filter(method -> method.getName().equals(example))
                .findAny()
                .orElseThrow()
                .invoke(null, arguments);
    }

    private static FutureTask<Object> start(String example, Object... arguments) {
        var task = new FutureTask<>(() -> call(example, arguments));
        Thread.ofPlatform().daemon().start(task);
        return task;
    }
}
