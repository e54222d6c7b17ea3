package org.jperftest.channel;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Devices;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server of one client, and what else connects to it. */
class ServiceTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration PATIENT = Duration.ofSeconds(60);

    private final CloseStack owned = new CloseStack();
    private final BlockingQueue<String> notices = new LinkedBlockingQueue<>();
    private LinkListener listener;
    private CompletableFuture<Link> accepted;

    @AfterEach
    void close() {
        owned.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void moreSilentConnectionsThanThereIsRoomForKeepNobodyOut(boolean overCm) throws Exception {
        listen(Service.PERFTEST, overCm, PATIENT);
        connect().close();
        assertThat(notices.take()).endsWith("127.0.0.1: The peer closed the connection.");
        Link oldest = connect();
        for (int i = 0; i < listener.mostPending(); i++) {
            connect();
        }
        assertThat(oldest.read(new byte[1], 0, 1, 60_000)).isEqualTo(Link.CLOSED);

        byte[] version = Arrays.copyOf("6.06".getBytes(US_ASCII), 16);
        connect().write(version);
        var server = new StockChannel(owned.push(accepted.join()), false, PATIENT, () -> false);
        assertThat(server.exchange(version)).isEqualTo(version);
    }

    @Test
    void halfAGreetingIsDroppedAtTheTimeout() throws InterruptedException {
        listen(Service.COPY, false, Duration.ofSeconds(1));
        connect().write(new byte[5]);
        assertThat(notices.take()).contains("only 5 bytes");
        Service.COPY.greet(connect());
        owned.push(accepted.join());
    }

    @Test
    void aClientOfAnotherServiceOrReleaseIsToldSo() {
        listen(Service.COPY, false, PATIENT);
        assertRefused(Service.FIRST_RUN.greet(connect()), "`jperftest first-run`");
        assertRefused(connect(), "another program or release"); // It sends only heartbeats.
        assertThatThrownBy(() -> Greeting.exchange(connect(), true, false, PATIENT, () -> false))
                .hasMessageContaining(
                        "belongs to `jperftest copy`, and the client is a perftest tool");
        assertThat(accepted).isNotDone();
        Service.COPY.greet(connect());
        owned.push(accepted.join());
    }

    private static void assertRefused(Link link, String client) {
        try (var channel = new SideChannel(link, true, PATIENT, () -> false)) {
            assertThatThrownBy(channel::receiveStep)
                    .hasMessageContaining(
                            "belongs to `jperftest copy`, and the client is " + client);
        }
    }

    private void listen(Service service, boolean overCm, Duration timeout) {
        listener =
                owned.push(
                        overCm
                                ? new CmListener(Devices.sharedMemoryCm(), LOOPBACK, 0, timeout)
                                : new TcpListener(LOOPBACK, 0));
        accepted =
                CompletableFuture.supplyAsync(
                        () -> service.acceptOne(listener, timeout, () -> false, notices::add),
                        Thread.ofPlatform().daemon()::start);
    }

    private Link connect() {
        var server = new InetSocketAddress(LOOPBACK, listener.port());
        return owned.push(
                listener instanceof CmListener
                        ? CmLink.connect(Devices.sharedMemoryCm(), server, PATIENT, () -> false)
                        : TcpLink.connect(server, PATIENT, () -> false));
    }
}
