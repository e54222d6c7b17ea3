package org.jperftest.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jperftest.channel.Acceptor;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.Greeting;
import org.jperftest.channel.Link;
import org.jperftest.channel.Service;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.TcpLink;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.testing.Ports;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Devices;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every server, while connections that are no client of its come and stay. */
class StrangersTest {
    private static final int IDLE = 1000;
    private static final long MOST_BYTES = 300_000_000;
    private static final String QUICK = "-n 16 --warmup 0 ";

    @TempDir Path folder;
    private final int port = Ports.free();
    private final InetSocketAddress address = new InetSocketAddress(Lab.address(), port);
    private final CloseStack strangers = new CloseStack();

    @AfterEach
    void close() {
        strangers.close();
    }

    @ParameterizedTest
    @Tag("simnic")
    @CsvSource({
        "write-bw --server, write-bw " + QUICK + "127.0.0.1",
        "serve, read-lat " + QUICK + "127.0.0.1",
        "copy --server --dir to, copy file 127.0.0.1",
        "first-run, first-run --tools read-lat --seconds 1 127.0.0.1"
    })
    void aServerStillServesUnderAThousandIdleConnections(String server, String client)
            throws IOException {
        Files.createDirectory(folder.resolve("to"));
        Files.write(folder.resolve("file"), new byte[100_000]);
        try (var serving = start(server + " --bind 127.0.0.1").awaitListening(port)) {
            comeAndStay();
            assertSmall(server, serving);
            start(client).await().expect(0);
            (server.equals("serve") ? serving.signal("INT") : serving).await().expect(0);
        }
    }

    @Test
    @Tag("simnic")
    void serveIsSmallWhileGreetedConnectionsClaimLongMessages() throws IOException {
        try (var serving = start("serve --bind 127.0.0.1").awaitListening(port)) {
            for (int i = 0; i < IDLE; i++) {
                Link link = connect();
                Greeting.exchange(link, true, false, Lab.DEADLINE, () -> false);
                link.write(claim());
            }
            start("write-bw " + QUICK + "127.0.0.1").await().expect(0);
            assertSmall("serve, greeted", serving);
        }
    }

    @ParameterizedTest
    @Tag("simnic")
    @ValueSource(booleans = {false, true})
    void rankZeroStillTakesItsRanks(boolean greeted) throws IOException {
        try (var zero = rank(0).awaitListening(port)) {
            if (greeted) {
                for (int i = 0; i < IDLE; i++) {
                    Service.CLUSTER.greet(connect()).write(claim());
                }
                awaitTheBacklog();
            } else {
                comeAndStay();
            }
            assertSmall(greeted ? "cluster, greeted" : "cluster", zero);
            rank(1).await().expect(0);
            assertThat(zero.await().expect(0).out()).contains("Healthy: n[0-1]");
        }
    }

    @Test
    @Tag("simnic")
    void aServerThatRunsOutOfDescriptorsStillServes() {
        try (var server = start("write-bw --server --bind 127.0.0.1").awaitListening(port)) {
            Program.of("prlimit", "--pid", server.pid(), "--nofile=128").run().expect(0);
            for (int i = 0; i < 200; i++) {
                connect();
            }
            start("write-bw " + QUICK + "127.0.0.1").await().expect(0);
            server.await().expect(0);
        }
    }

    @Test
    @Tag("simnic")
    void serveGoesOnAndEndsWhileNobodyReadsItsOutput() throws IOException, InterruptedException {
        var command = ClusterProcessesTest.jperftest().stream().map(Object::toString).toList();
        var builder = new ProcessBuilder(command.toArray(String[]::new)).redirectErrorStream(true);
        builder.command().addAll(List.of("serve", "--bind", "127.0.0.1", "-p", "" + port));
        Process server = builder.start();
        try {
            for (int i = 0; i < 1500; i++) { // A line each, and a pipe holds 64 KiB.
                connect().close();
            }
            for (int run = 0; run < 2; run++) {
                start("write-bw " + QUICK + "127.0.0.1").await().expect(0);
            }
            assertThat(server.getInputStream().available()).isGreaterThan(60_000);
            server.toHandle().destroy();
            assertThat(server.waitFor()).isZero();
        } finally {
            server.destroyForcibly();
        }
    }

    @ParameterizedTest
    @Tag("rxe")
    @Tag("siw")
    @CsvSource({
        "write-bw, -R -n 5 -s 64 --warmup 0 --bind, ib_write_bw -F -R -n 5 -s 64",
        "rping, -s -a, /usr/bin/rping -c -V -C 3 -a"
    })
    void anRdmaCmServerStillServesAStockClient(String tool, String flags, String client) {
        var server =
                Lab.inBackground(
                        tool,
                        "%s %s --timeout 60 -p %d"
                                .formatted(flags, Lab.address(), port)
                                .split(" "));
        connectOverCm().close();
        Link garbage = connectOverCm();
        garbage.write(Arrays.copyOf("hello".getBytes(US_ASCII), 16));
        for (int i = 0; i < Acceptor.MOST_PENDING_OVER_CM + 2; i++) {
            connectOverCm();
        }
        Program.of(client.split(" "), Lab.address(), "-p", port).run().expect(0);
        assertThat(server.join().expect(0).err()).contains("Ignored a connection from");
    }

    /** A port check, a web client, and then the idle ones, of which some claim a long message. */
    private void comeAndStay() {
        connect().close();
        connect().write("GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
        for (int i = 0; i < IDLE; i++) {
            connect().write(i % 2 == 0 ? new byte[0] : claim());
        }
        awaitTheBacklog();
    }

    /** The server answers this one once it has taken all that came before. */
    private void awaitTheBacklog() {
        Link last = connect();
        last.write(new byte[16]);
        assertThat(last.read(new byte[1], 0, 1, 60_000)).isOne();
    }

    private static byte[] claim() {
        return ByteBuffer.allocate(8).putInt(1).putInt(SideChannel.MAX_MESSAGE_BYTES).array();
    }

    private static void assertSmall(String name, Subprocess server) throws IOException {
        String status = Files.readString(Path.of("/proc/" + server.pid() + "/status"));
        long peak = 1024 * Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
        System.out.printf("%s: at most %.0f MB resident%n", name, peak / 1e6);
        assertThat(peak).isLessThan(MOST_BYTES);
    }

    private Link connect() {
        return strangers.push(TcpLink.connect(address, Lab.DEADLINE, () -> false));
    }

    private Link connectOverCm() {
        return strangers.push(CmLink.connect(Devices.rdmaCm(), address, Lab.DEADLINE, () -> false));
    }

    private Subprocess start(String command) {
        return Program.jperftest(command.split(" "), "-p", port).in(folder).start();
    }

    private Subprocess rank(int rank) {
        String flags = "cluster --bind 127.0.0.1 --test write-bw --tolerance 99 " + QUICK;
        return Program.jperftest(flags.split(" "), "--name", "n" + rank)
                .in(folder)
                .env("SIMNIC_GBPS", 0.1)
                .env("RANK", rank)
                .env("WORLD_SIZE", 2)
                .env("MASTER_ADDR", "127.0.0.1")
                .env("MASTER_PORT", port)
                .start();
    }
}
