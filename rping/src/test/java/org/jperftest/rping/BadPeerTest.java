package org.jperftest.rping;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.jperftest.channel.Acceptor;
import org.jperftest.result.Level;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.Transport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One end is the command, and the other is played step by step. */
class BadPeerTest {
    private static final Duration PATIENT = Duration.ofSeconds(60);
    private static final PingSettings SETTINGS = new PingSettings(100, Level.FULL, false, PATIENT);
    private static final Fabric SHM = Fabric.of("shm0");

    private static PingLink connect(Run server) {
        var connection = SHM.manager.resolve(null, server.address(), Transport.RC, null, PATIENT);
        var link = new PingLink(connection, SETTINGS, Terminal.silent());
        link.connect();
        return link;
    }

    private static Listener listen() {
        var address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
        return SHM.manager.listen(address, Transport.RC);
    }

    private static Run clientOf(Listener listener, String arguments) {
        return Run.of("127.0.0.1 -S 100 -p " + listener.address().getPort() + " " + arguments);
    }

    private static PingLink accept(Listener listener) {
        var link = new PingLink(listener.next(PATIENT), SETTINGS, Terminal.silent());
        link.accept();
        return link;
    }

    private static Buffers pool(PingLink link, int size) {
        return new Buffers(
                link.device,
                size,
                Set.of(Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE));
    }

    private static void offer(PingLink link, Buffers pool, long ping) {
        link.advertise(pool, ping);
        link.receive();
    }

    /** One ping as a stock client makes it. */
    private static void ping(PingLink link, Buffers pool, long ping) {
        pool.fill(ping);
        offer(link, pool, ping);
        offer(link, pool, ping);
    }

    @ParameterizedTest
    @CsvSource({"'', 10", "'', 50", "-V, 50", "'', 98"})
    void theClientChecksTheEcho(String flags, int damagedByte) {
        try (var listener = listen();
                var client = clientOf(listener, "-C 1 " + flags);
                var server = accept(listener)) {
            Buffers pool = pool(server, 100);
            server.receive();
            server.transfer(Opcode.READ, pool, 0);
            pool.region.segment().set(JAVA_BYTE, damagedByte, (byte) '#');
            server.sendNote(0, 0);
            server.receive();
            server.transfer(Opcode.WRITE, pool, 0);
            server.sendNote(0, 0);

            assertThat(client.expect(3).err()).contains("data mismatch!");
        }
    }

    @Test
    void anEchoThatWasNeverWrittenIsDamage() {
        try (var listener = listen();
                var client = clientOf(listener, "-C 1");
                var server = accept(listener)) {
            for (int step = 0; step < 2; step++) {
                server.receive();
                server.sendNote(0, 0);
            }
            assertThat(client.expect(3).err()).contains("the echo of ping 0 has wrong bytes");
        }
    }

    @ParameterizedTest
    @CsvSource({"0, read ping 0", "1, write ping 0 back"})
    void theClientGivesUpOnAFrozenServer(int steps, String phase, @TempDir Path folder) {
        Path json = folder.resolve("r.json");
        try (var listener = listen();
                var client = clientOf(listener, "--timeout 2 --json " + json);
                var server = accept(listener)) {
            for (int step = 0; step < steps; step++) {
                server.receive();
                server.sendNote(0, 0);
            }
            assertThat(client.expect(1).err()).contains("silent for 2.0 s", phase);
            assertThat(json).content().containsIgnoringCase("PEER_LOST");
        }
    }

    @ParameterizedTest
    @CsvSource({"/dev/null, ''", "/dev/full, Cannot write /dev/full"})
    void damageOutranksALostServerAndAFullDisk(String json, String alsoSaid) {
        try (var listener = listen();
                var client = clientOf(listener, "--json " + json)) {
            try (var server = accept(listener)) {
                server.receive();
                server.sendNote(Notes.DAMAGED, 0);
                server.receive();
            }
            assertThat(client.expect(3).err())
                    .contains("1 damaged", "ping 0 reached the server with wrong bytes", alsoSaid);
        }
    }

    @Test
    void aServerOfOneClientWaitsOnAfterStrangers() {
        try (var server = Run.server("");
                var silent = new CloseStack()) {
            connect(server).close();
            server.awaitOutput("Ignored a connection from 127.0.0.1: The peer disconnected.");
            try (var other = connect(server)) {
                other.advertise(pool(other, 5), 0);
                server.awaitOutput("a ping of 5 bytes");
            }
            for (int i = 0; i < Acceptor.MOST_PENDING_OVER_CM + 8; i++) {
                silent.push(connect(server));
            }
            server.client("-C 3").expect(0);
            assertThat(server.expect(0).err()).contains("3 pings of 64 bytes");
        }
    }

    @Test
    void aGoodbyeWithoutAPingDoesNotPass() {
        try (var server = Run.server("");
                var client = connect(server)) {
            client.sendNote(Notes.GOODBYE, 0);
            assertThat(server.expect(1).err()).contains("left without a ping");
        }
    }

    @Test
    void theServerChecksTheCounterAndTellsItsClient() {
        try (var server = Run.server("")) {
            try (var client = connect(server)) {
                Buffers pool = pool(client, 100);
                ping(client, pool, 0);
                assertThat(client.noteSays(Notes.DAMAGED)).isFalse();
                ping(client, pool, 2);
                assertThat(client.noteSays(Notes.DAMAGED)).isTrue();
            }
            assertThat(server.expect(3).err()).contains("ping 1 has wrong bytes", "rdma-ping-2");
        }
    }

    /** simnic has no rdma_cm, so its four faults are made here, each to the second ping. */
    @ParameterizedTest
    @ValueSource(strings = {"drop", "duplicate", "stale", "corrupt"})
    void theServerFindsEachFaultOfAClientThatChecksNothing(String fault) {
        try (var server = Run.server("")) {
            try (var client = connect(server)) {
                Buffers pool = pool(client, 1000);
                ping(client, pool, 0);
                long sent = fault.equals("drop") ? 2 : fault.equals("duplicate") ? 0 : 1;
                pool.fill(sent);
                MemorySegment bytes = pool.region.segment();
                if (fault.equals("stale")) {
                    MemorySegment.copy(bytes, 400, bytes, pool.offset(sent) + 400, 200);
                } else if (fault.equals("corrupt")) {
                    bytes.set(JAVA_BYTE, pool.offset(sent) + 500, (byte) '#');
                }
                offer(client, pool, sent);
                offer(client, pool, sent);
            }
            assertThat(server.expect(3).err())
                    .contains("1 damaged (every byte checked)", "ping 1 has wrong bytes");
        }
    }

    @Test
    void theServerSharesItsClientsVerdict() {
        try (var server = Run.server("")) {
            try (var client = connect(server)) {
                ping(client, pool(client, 100), 0);
                client.sendNote(Notes.GOODBYE | Notes.DAMAGED, 0);
                client.awaitSent();
            }
            assertThat(server.expect(3).err()).contains("reached the client damaged");
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 1"})
    void onlyAStockClientMayLeaveWithoutAGoodbye(boolean ours, int exit) {
        try (var server = Run.server("")) {
            try (var client = connect(server)) {
                ping(client, pool(client, 100), 0);
                if (ours) {
                    client.sendNote(0, 0);
                    client.awaitSent();
                }
            }
            assertThat(server.expect(exit).err()).contains("1 pings of 100 bytes");
        }
    }

    @Test
    void theServerNamesWhereItsClientLeftOrFroze() {
        try (var server = Run.server("-P --timeout 2")) {
            try (var client = connect(server)) {
                Buffers pool = pool(client, 100);
                pool.fill(0);
                offer(client, pool, 0);
            }
            server.awaitOutput("Phase: waiting for the client's buffer for ping 0");
            try (var _ = connect(server)) {
                server.awaitOutput("Phase: waiting for the client to offer ping 0");
            }
            assertThat(server.interrupt().expect(0).err()).contains("silent for 2.0 s");
        }
    }

    @Test
    void aPersistentServerOutlivesClientsThatBreakTheProtocol() {
        try (var server = Run.server("-P")) {
            try (var client = connect(server)) {
                client.advertise(pool(client, 5), 0);
                server.awaitOutput("a ping of 5 bytes");
            }
            try (var client = connect(server)) {
                Buffers source = pool(client, 100);
                source.fill(0);
                offer(client, source, 0);
                client.advertise(pool(client, 99), 0);
                server.awaitOutput("offers 99 bytes for an echo of 100");
            }
            try (var client = connect(server)) {
                client.advertise(new Buffers(client.device, 100, Set.of()), 0);
                server.awaitOutput("IBV_WC_REM_ACCESS_ERR");
            }
            server.client("-C 3").expect(0);
            server.interrupt().expect(0);
        }
    }
}
