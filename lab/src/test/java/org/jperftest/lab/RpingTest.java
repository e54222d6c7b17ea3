package org.jperftest.lab;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.result.Level;
import org.jperftest.rping.Fabric;
import org.jperftest.rping.PingClient;
import org.jperftest.rping.PingSettings;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("rxe")
class RpingTest {
    private static final String ADDRESS = Lab.address();

    /** rdma_cm has a port space of its own, and the guest is ours alone. */
    private static final AtomicInteger PORTS = new AtomicInteger(17400);

    private final int port = PORTS.incrementAndGet();

    private String[] arguments(String flags) {
        return ("-p " + port + " " + flags).strip().split(" +");
    }

    private Outcome ours(String flags) {
        return Lab.run("rping", arguments("--timeout 60 " + flags));
    }

    private CompletableFuture<Outcome> ourServer(String flags) {
        var server = Lab.inBackground("rping", arguments("-s --timeout 60 " + flags));
        Lab.await("our server", () -> server.isDone() || isListening());
        return server;
    }

    private Program stock(String flags) {
        return Program.of("stdbuf", "-oL", "/usr/bin/rping", arguments(flags));
    }

    private Subprocess stockServer(String flags) {
        return stock("-s " + flags).start().awaitThat("a listener", this::isListening);
    }

    private boolean isListening() {
        return resources("cm_id")
                .lines()
                .anyMatch(id -> id.matches(".*LISTEN.*:" + port + "\\b.*"));
    }

    private static String resources(String kind) {
        return Program.of("rdma", "resource", "show", kind).run().expect(0).out();
    }

    /** Of all processes, since the kernel names a thread as the owner. */
    private static long count(String kind) {
        return resources(kind).lines().count();
    }

    @ParameterizedTest
    @CsvSource({"192.0.2.1, -S 23", "192.0.2.1, -q -S 65535", "2001:db8::1, -S 4096"})
    void pingsAStockServer(String address, String flags) {
        try (var server = stockServer("-v -a " + address + " " + flags)) {
            Outcome client = ours("-c -vV -C 3 -a " + address + " -I " + address + " " + flags);

            assertThat(client.expect(0).err()).contains("3 pings", "rxe0 (software), 0 damaged");
            assertThat(server.await().expect(0).out().replace("server ping", "ping"))
                    .isEqualTo(client.out());
        }
    }

    @ParameterizedTest
    @CsvSource({"0.0.0.0, 192.0.2.1, ''", "192.0.2.1, 192.0.2.1, -q", "::0, 2001:db8::1, ''"})
    void servesAStockClient(String bound, String address, String flags) {
        var server = ourServer("-vV -a " + bound + " " + flags);
        Outcome client = stock("-c -vV -C 3 -S 3000 -a " + address).run().expect(0);

        assertThat(client.out()).hasLineCount(3);
        assertThat(server.join().expect(0).out().replace("server ping", "ping"))
                .isEqualTo(client.out());
    }

    @Test
    void loopbackFindsTheDevicesAddress() {
        assertThat(ours("--loopback -qV -C 20").expect(0).err())
                .contains("--- 192.0.2.1 rping statistics", "20 pings of 64 bytes on rxe0");
    }

    @Test
    void aStockServerThatIsTooSmallFailsOurClient() {
        try (var _ = stockServer("-S 64")) {
            assertThat(ours("-C 1 -S 1000 " + ADDRESS).expect(1).err())
                    .contains("Phase: waiting for the server to read ping 0");
        }
    }

    @ParameterizedTest
    @CsvSource({"KILL, 60, disconnected", "STOP, 2, silent for 2.0 s"})
    void theClientOutlivesItsServer(String signal, int timeout, String cause) {
        try (var server = stockServer("-v")) {
            var client =
                    Lab.inBackground("rping", arguments("--timeout " + timeout + " " + ADDRESS));
            server.awaitOutput("rdma-ping-2").signal(signal);
            assertThat(client.join().expect(1).err())
                    .contains("rtt min/", cause, "Phase: waiting for the server to");
        }
    }

    @Test
    void theServerOutlivesAFrozenClient() {
        var server = ourServer("--timeout 2");
        try (var client = stock("-c -v -a " + ADDRESS).start()) {
            client.awaitOutput("rdma-ping-2").signal("STOP");
            assertThat(server.join().expect(1).err())
                    .contains("silent for 2.0 s", "Phase: waiting for the client");
        }
    }

    @Test
    void namesWhatIsWrongWithAnAddress() {
        assertThat(ours("--timeout 2 " + ADDRESS).expect(1).err()).contains("nobody is listening");
        assertThat(ours("127.0.0.1").expect(1).err()).contains("A loopback address has no RDMA");
        try (var _ = stockServer("")) {
            assertThat(ours("-s").expect(1).err()).contains("Address already in use", "(-p)");
        }
    }

    /** One test, because a JVM is slow to start here. */
    @Test
    void aPersistentServerOutlivesBadClientsServes32AtOnceAndKeepsNothing() {
        var program =
                Program.jar(
                        "rping/target/rping.jar", (Object) arguments("-sP -S 60000 --timeout 600"));
        try (var server = program.unprivileged(64).start().awaitOutput("Listening")) {
            List<Long> idle = held();
            stock("-c -C 1 -S 60001 -a " + ADDRESS).run();
            server.awaitOutput("Refused a ping of 60001 bytes");
            stock("-c -C 1 -S 60000 -a " + ADDRESS).run();
            assertThat(server.awaitOutput("ulimit -l").err())
                    .contains("register 120064 bytes", "memlock limit allows 65536 bytes");
            Program.of("prlimit", "--pid", server.pid(), "--memlock=" + (8 << 20)).run().expect(0);
            server.awaitThat("no resource to be left", () -> held().equals(idle));
            long descriptors = descriptors(server);

            long queuePairs = count("qp");
            var clients = IntStream.range(0, 32).mapToObj(_ -> connect()).toList();
            assertThat(count("qp")).as("both ends").isEqualTo(queuePairs + 2 * 32);
            var stock = stock("-c -V -C 5 -a " + ADDRESS).start();
            clients.stream().map(RpingTest::pingAndLeave).toList().forEach(CompletableFuture::join);
            stock.await().expect(0);

            server.awaitThat("no resource to be left", () -> held().equals(idle));
            server.awaitThat("its descriptors to close", () -> descriptors(server) <= descriptors);
            assertThat(server.signal("INT").await().expect(0).err().lines())
                    .filteredOn(line -> line.startsWith("5 pings"))
                    .hasSize(33);
        }
    }

    private static List<Long> held() {
        return Stream.of("qp", "cq", "mr", "pd", "cm_id").map(RpingTest::count).toList();
    }

    private static long descriptors(Subprocess process) {
        return new File("/proc/" + process.pid() + "/fd").list().length;
    }

    private PingClient connect() {
        var settings = new PingSettings(1000, Level.FULL, false, Lab.DEADLINE);
        return PingClient.connect(Fabric.rdma(), new InetSocketAddress(ADDRESS, port), settings);
    }

    private static CompletableFuture<Void> pingAndLeave(PingClient client) {
        Runnable pings =
                () -> {
                    try (client) {
                        IntStream.range(0, 5).forEach(_ -> client.ping());
                    }
                };
        return CompletableFuture.runAsync(pings, task -> Thread.ofPlatform().daemon().start(task));
    }
}
