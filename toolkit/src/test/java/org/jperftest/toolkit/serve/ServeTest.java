package org.jperftest.toolkit.serve;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jperftest.api.ConnectedTest;
import org.jperftest.api.Node;
import org.jperftest.api.TestSpec;
import org.jperftest.channel.Acceptor;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Link;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.TcpLink;
import org.jperftest.cli.Cli;
import org.jperftest.cli.PerftestCommand;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.jperftest.verbs.CloseStack;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A server and its clients in this JVM, on shm0. */
class ServeTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final int port = Ports.free();
    private final AtomicBoolean stop = new AtomicBoolean();
    private final StringWriter log = new StringWriter();
    private final CloseStack owned = new CloseStack();
    private final Node node = Node.open("shm0");
    private CompletableFuture<Integer> server = CompletableFuture.completedFuture(0);

    @AfterEach
    void endsCleanly() {
        owned.close();
        node.close();
        stop.set(true);
        assertThat(server.join()).as("%s", log).isZero();
    }

    @Test
    void runsEveryTestOneAfterAnotherAndLogsEach() {
        serve();
        for (TestKind kind : TestKind.values()) {
            client(kind).expect(0);
            awaitLog(kind.tool() + " on shm0 passed: 5 x ");
        }
        assertThat(log.toString().lines()).hasSize(TestKind.values().length);
    }

    @Test
    void tellsOthersThatItIsBusyAndServesThemAfterwards() {
        serve();
        try (ConnectedTest first = hold(port, false)) {
            assertThat(client(TestKind.WRITE_BW).expect(1).err()).contains("busy");
            assertThat(client(TestKind.WRITE_BW, "--fresh-server").expect(1).err())
                    .contains("busy");
            assertThat(first.measure(5).messages()).isEqualTo(5);
            assertThat(first.finish().status()).isEqualTo(ExitStatus.PASSED);
        }
        client(TestKind.WRITE_BW).expect(0);
    }

    @Test
    void takesAsManyClientsAtOnceAsItIsTold() {
        serve("--clients", "2");
        try (ConnectedTest first = hold(port, false)) {
            client(TestKind.READ_LAT).expect(0);
            try (ConnectedTest second = hold(port, false)) {
                assertThat(client(TestKind.WRITE_BW).expect(1).err()).contains("busy with 2 other");
                assertThat(second.measure(7).messages()).isEqualTo(7);
                assertThat(first.measure(5).messages()).isEqualTo(5);
            }
        }
    }

    @Test
    void silentConnectionsKeepNobodyOut() {
        serve();
        Link oldest = connect();
        for (int i = 0; i <= Acceptor.MOST_PENDING_OVER_TCP; i++) {
            connect();
        }
        Greeting.exchange(connect(), true, false, PATIENCE, () -> false);
        client(TestKind.SEND_BW).expect(0);
        assertThat(oldest.read(new byte[1], 0, 1, 30_000)).isEqualTo(Link.CLOSED);
    }

    @Test
    void survivesGarbageBeforeAndAfterTheGreeting() {
        serve();
        connect().write("GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
        awaitLog("refused: The port belongs to a perftest tool");
        Link greeted = connect();
        Greeting.exchange(greeted, true, false, PATIENCE, () -> false);
        greeted.write(ByteBuffer.allocate(8).putInt(0).putInt(Integer.MAX_VALUE).array());
        awaitLog("past the limits");
        client(TestKind.SEND_BW).expect(0);
    }

    @Test
    void dropsAClientThatSendsOnlyHeartbeats() {
        serve("--timeout", "1");
        Link link = connect();
        Greeting.exchange(link, true, false, PATIENCE, () -> false);
        try (var channel = new SideChannel(link, true, PATIENCE, () -> false)) {
            assertThatThrownBy(channel::receiveStep)
                    .hasMessageContaining("1.0 s, heartbeats aside");
        }
    }

    @Test
    void dropsAConnectionThatStaysSilent() {
        serve("--timeout", "1");
        assertThat(connect().read(new byte[1], 0, 1, 60_000)).isEqualTo(Link.CLOSED);
        awaitLog("refused: The peer has been silent");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void survivesAClientThatVanishes(boolean fresh) throws IOException {
        serve();
        connect().close(); // Waits until it listens.
        // The client's connection goes through a relay, whose closing is all that the server sees.
        try (var relay = new ServerSocket(0, 1, LOOPBACK)) {
            var client = CompletableFuture.supplyAsync(() -> hold(relay.getLocalPort(), fresh));
            try (Socket near = relay.accept();
                    Socket far = new Socket(LOOPBACK, port)) {
                forward(near, far);
                forward(far, near);
                owned.push(client.join()).measure(5);
            }
        }
        awaitLog("send-bw on shm0 failed (exit 1): The peer closed the connection.");
        client(TestKind.SEND_BW).expect(0);
    }

    @Test
    void shrinksPoolsToTheCapAndRefusesWhatCannotFit() {
        serve("--max-memory", "2M");
        assertThat(client(TestKind.SEND_BW, "-s", "4M").expect(1).err())
                .contains("allows 2097152", "--max-memory");
        assertThat(client(TestKind.SEND_BW, "-s", "1M").expect(0).err()).contains("rx-depth 1.");
    }

    @Test
    void aNewJvmServesUnderTheSameTermsAndEndsWithItsTest() {
        serve("--max-memory", "2M");
        try (ConnectedTest session = hold(port, true)) {
            assertThat(freshJvms()).hasSize(1);
            assertThat(session.measure(5).validation().checked()).isEqualTo(5);
            assertThat(session.finish().status()).isEqualTo(ExitStatus.PASSED);
        }
        assertThat(client(TestKind.SEND_BW, "--fresh-server", "-s", "4M").expect(1).err())
                .contains("--max-memory");
        awaitLog("allows 2097152. (new JVM)");
        assertThat(log.toString()).containsPattern("send-bw on shm0 passed: 5 x .* \\(new JVM\\)");
        assertThat(freshJvms()).isEmpty();
    }

    @Test
    void survivesTheDeathOfANewJvm() {
        serve();
        try (ConnectedTest session = hold(port, true)) {
            freshJvms().getFirst().destroyForcibly();
            awaitLog("failed: its JVM ended with exit code 137");
            assertThatThrownBy(() -> session.measure(5)).isInstanceOf(Failure.class);
        }
        client(TestKind.SEND_BW).expect(0);
    }

    @ParameterizedTest
    @CsvSource({
        "-p, 70000, 2, no port 70000",
        "--timeout, 0, 2, jperftest serve --help",
        "-x, many, 2, --gid-index cannot be 'many'",
        "--max-memory, lots, 2, 'lots'",
        "-d, mlx9_9, 1, no RDMA device named mlx9_9"
    })
    void refusesABadOptionBeforeItListens(String option, String value, int exit, String reason) {
        assertThat(Outcome.of(new ServeCommand(() -> true), option, value).expect(exit).err())
                .contains(reason)
                .doesNotContain("Serving");
    }

    private void serve(String... options) {
        String[] args =
                Stream.concat(
                                Stream.of(
                                        "-p",
                                        "" + port,
                                        "--bind",
                                        "127.0.0.1",
                                        "-d",
                                        "shm0",
                                        "--timeout",
                                        "60"),
                                Stream.of(options))
                        .toArray(String[]::new);
        var out = new PrintWriter(log);
        var err = new PrintWriter(Writer.nullWriter());
        server =
                CompletableFuture.supplyAsync(
                        () -> Cli.run(new ServeCommand(stop::get), out, err, args),
                        task -> Thread.ofPlatform().daemon().start(task));
    }

    private Outcome client(TestKind kind, String... options) {
        var args =
                new ArrayList<>(List.of("-p", "" + port, "-d", "shm0", "-n", "5", "--warmup", "0"));
        args.addAll(List.of("--timeout", "60", "127.0.0.1"));
        args.addAll(List.of(options));
        return Outcome.of(PerftestCommand.of(kind), args.toArray(String[]::new));
    }

    private Link connect() {
        return owned.push(
                TcpLink.connect(new InetSocketAddress(LOOPBACK, port), PATIENCE, () -> false));
    }

    /** A client that holds the server for as long as the test likes. */
    private ConnectedTest hold(int serverPort, boolean fresh) {
        var spec = TestSpec.sendBandwidth().size(64).warmup(Duration.ZERO).timeout(PATIENCE);
        return node.connect(
                spec.with(Flags.FRESH_SERVER, fresh), new InetSocketAddress(LOOPBACK, serverPort));
    }

    private static void forward(Socket from, Socket to) {
        Thread.startVirtualThread(
                () -> {
                    try {
                        from.getInputStream().transferTo(to.getOutputStream());
                    } catch (IOException _) {
                        // The test has closed the relay.
                    }
                });
    }

    private static List<ProcessHandle> freshJvms() {
        return ProcessHandle.current().children().toList();
    }

    private void awaitLog(String text) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!log.toString().contains(text) && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(10_000_000);
        }
        assertThat(log.toString()).contains(text);
    }
}
