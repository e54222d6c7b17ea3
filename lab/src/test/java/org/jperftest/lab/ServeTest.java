package org.jperftest.lab;

import static java.util.Collections.frequency;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jperftest.lab.harness.Lab;
import org.jperftest.lab.harness.Program;
import org.jperftest.lab.harness.Subprocess;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.jperftest.toolkit.serve.ServeCommand;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code jperftest serve} on libibverbs, and as a process of its own. */
class ServeTest {
    private final int port = Ports.free();

    @Test
    @Tag("simnic")
    void twoHundredRunsLeakNothing() throws IOException {
        TestKind[] kinds = TestKind.values();
        try (var server = serve()) {
            for (TestKind kind : kinds) {
                client(kind).expect(0);
            }
            awaitIdle(server, kinds.length);
            Holdings before = Holdings.of(server.pid());
            for (int run = 0; run < 200; run++) {
                client(kinds[run % kinds.length]).expect(0);
            }
            awaitIdle(server, kinds.length + 200);
            assertThat(Holdings.of(server.pid())).isEqualTo(before);
            assertThat(server.out().lines()).allMatch(line -> line.contains(" on simnic0 passed"));

            try (var endless = endlessClient()) {
                assertThat(Holdings.of(server.pid()).registeredBytes())
                        .as("what a test holds")
                        .isGreaterThan(before.registeredBytes());
                endless.signal("KILL");
            }
            awaitIdle(server, kinds.length + 201);
            assertThat(Holdings.of(server.pid())).as("after a killed client").isEqualTo(before);
        }
    }

    @Test
    @Tag("rxe")
    void leavesNothingInTheKernelAfterGoodAndBadClients() {
        String before = kernelResources();
        var stop = new AtomicBoolean();
        var server =
                Outcome.inBackground(
                        new ServeCommand(stop::get),
                        "-p",
                        "" + port,
                        "--max-memory",
                        "2M",
                        "--timeout",
                        "60");
        try {
            Lab.awaitListening(port, server);
            assertThat(Program.perftest("ib_send_bw", "-p", port, Lab.address()).run().exit())
                    .isNotZero();
            client(TestKind.WRITE_BW).expect(0);
            client(TestKind.READ_LAT).expect(0);
            assertThat(client(TestKind.SEND_BW, "-s", "4M").expect(1).err())
                    .contains("--max-memory");
            client(TestKind.SEND_BW, "--fresh-server").expect(0);
            // The server keeps its device open, with one context and one protection domain.
            String device = " (pd|ctx) \\d+";
            Lab.await(
                    "the kernel's resources to be " + before,
                    () ->
                            kernelResources()
                                    .replaceAll(device, "")
                                    .equals(before.replaceAll(device, "")));
        } finally {
            stop.set(true);
        }
        assertThat(server.join().expect(0).out())
                .contains("stock perftest", "write-bw on rxe0 passed", "read-lat on rxe0 passed")
                .containsPattern("send-bw on rxe0 passed.*new JVM");
        Lab.await("the device to be closed", () -> kernelResources().equals(before));
    }

    @Test
    @Tag("simnic")
    void turnsAwayStockBusyAndGreedyClientsAndGoesOn() {
        try (var server = serve("--max-memory", "8M")) {
            assertThat(Program.perftest("ib_write_bw", "-p", port, Lab.address()).run().exit())
                    .isNotZero();
            server.awaitOutput("refused: The peer is stock perftest");
            assertThat(client(TestKind.WRITE_BW, "-s", "16M").expect(1).err())
                    .contains("--max-memory");
            try (var endless = endlessClient()) {
                assertThat(client(TestKind.WRITE_BW).expect(1).err()).contains("busy");
                assertThat(endless.signal("INT").await().exit()).isZero();
            }
            client(TestKind.WRITE_BW, "--fresh-server").expect(0);
            assertThat(server.signal("INT").await().expect(0).out()).contains("(new JVM)");
        }
    }

    @ParameterizedTest
    @Tag("simnic")
    @ValueSource(booleans = {false, true})
    void sigtermLetsTheRunningTestEnd(boolean fresh) {
        try (var server = serve();
                var endless = fresh ? endlessClient("--fresh-server") : endlessClient()) {
            assertThat(server.signal("TERM").await().expect(0).out())
                    .contains("send-bw on simnic0 passed");
            assertThat(endless.await().expect(0).err()).contains("Validation passed");
        }
    }

    @Test
    @Tag("simnic")
    void aNewJvmEndsWhenTheServerIsKilled() {
        try (var server = serve();
                var endless = endlessClient("--fresh-server")) {
            ProcessHandle jvm =
                    ProcessHandle.of(server.pid()).orElseThrow().children().findAny().orElseThrow();
            server.signal("KILL");
            endless.await().expect(1);
            // An orphan that nobody reaps stays "alive", but has no command.
            Lab.await("the new JVM's end", () -> jvm.info().command().isEmpty());
        }
    }

    /** What a process holds, apart from what simnic itself keeps of its peers. */
    private record Holdings(long descriptors, List<String> threads, long registeredBytes) {
        private static final String SIMNIC = "/memfd:simnic";

        /** simnic maps a registered page from its file, at the page's address plus this. */
        private static final long PAGES = 1L << 33;

        static Holdings of(long pid) throws IOException {
            String descriptors = Program.of("ls", "-l", "/proc/" + pid + "/fd").run().out();
            long registered = 0;
            for (String line : Files.readAllLines(Path.of("/proc/" + pid + "/maps"))) {
                String[] fields = line.split("[- ]", -1);
                long start = Long.parseUnsignedLong(fields[0], 16);
                if (line.contains(SIMNIC) && line.contains(" %08x ".formatted(PAGES + start))) {
                    registered += Long.parseUnsignedLong(fields[1], 16) - start;
                }
            }
            return new Holdings(
                    descriptors.lines().filter(line -> !line.contains(SIMNIC)).count(),
                    threadsOf(pid),
                    registered);
        }
    }

    /** Without the compilers' threads, which come and go. */
    private static List<String> threadsOf(long pid) {
        return Program.of("ps", "-L", "-o", "comm=", "-p", pid)
                .run()
                .expect(0)
                .out()
                .lines()
                .filter(name -> !name.contains("Compiler"))
                .sorted()
                .toList();
    }

    /** simnic's one thread stays, under the name of the thread that first opened the device. */
    private static void awaitIdle(Subprocess server, int tests) {
        server.awaitThat(
                tests + " lines in the log, and the end of the clients' threads",
                () ->
                        server.out().lines().count() == tests
                                && frequency(threadsOf(server.pid()), "client") == 1);
    }

    private static String kernelResources() {
        return Program.of("rdma", "resource", "show").run().expect(0).out();
    }

    private Subprocess serve(String... options) {
        return Program.jperftest(
                        "serve", "-p", port, "--bind", Lab.address(), "--timeout", 60, options)
                .start()
                .awaitListening(port);
    }

    private Outcome client(TestKind kind, String... options) {
        var args = new ArrayList<>(List.of("-p", "" + port, "-s", "8", "-n", "5", "--warmup", "0"));
        args.addAll(List.of("--timeout", "60", Lab.address()));
        args.addAll(List.of(options));
        return Lab.run(kind.tool(), args.toArray(String[]::new));
    }

    /** Returns once its first row is out. */
    private Subprocess endlessClient(String... options) {
        Subprocess client =
                Program.jperftest("send-bw", "-p", port, "-s", 64, "--run_infinitely", "-D", 0.2)
                        .args("--warmup", 0, "--output", "message_rate", options, Lab.address())
                        .start();
        return client.awaitThat("a row", () -> !client.out().isEmpty());
    }
}
