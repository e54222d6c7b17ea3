package org.jperftest.verbs.shm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UD;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.End;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Polled;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The connection manager among programs that do not speak its protocol. */
class ShmListenerTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final ConnectionManager manager = Devices.sharedMemoryCm();
    private final CloseStack owned = new CloseStack();

    @AfterEach
    void closeAll() {
        owned.close();
    }

    private Connection client(int port) {
        var target = new InetSocketAddress(LOOPBACK, port);
        return withQueuePair(manager.resolve(null, target, RC, null, Polled.DEADLINE));
    }

    private Connection withQueuePair(Connection connection) {
        owned.push(new End(connection.openDevice(), RC, connection::createQueuePair));
        return owned.push(connection);
    }

    private Socket stranger(int port, byte[] bytes) throws IOException {
        var socket = new Socket(LOOPBACK, port);
        owned.push(() -> Sockets.close(socket));
        socket.getOutputStream().write(bytes);
        return socket;
    }

    private static byte[] request(Transport transport) {
        return new CmMessage(CmMessage.Step.REQUEST, transport, Processes.SELF, 0, 0).encode();
    }

    @Test
    void silentAndGarbledClientsHoldUpNoOther() throws IOException {
        Listener listener = owned.push(manager.listen(new InetSocketAddress(LOOPBACK, 0), RC));
        int port = listener.address().getPort();
        Socket oldest = stranger(port, new byte[0]);
        for (int i = 0; i < 300; i++) {
            stranger(port, new byte[0]);
        }
        var garbage = new byte[1000];
        new Random(1).nextBytes(garbage);
        stranger(port, garbage);
        stranger(port, request(UD));
        stranger(port, Arrays.copyOf(request(RC), 20));
        stranger(port, Arrays.copyOf(request(RC), 20)).close();

        Connection client = client(port);
        var connected = CompletableFuture.runAsync(() -> client.connect(0, Polled.DEADLINE));
        Connection server = withQueuePair(listener.next(Polled.DEADLINE));
        assertThat(server.remoteAddress()).isEqualTo(client.localAddress());
        server.accept(0, Polled.DEADLINE);
        connected.join();
        assertThat(oldest.getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void aRequestForAQueuePairThatDoesNotExistFailsAlone() throws IOException {
        Listener listener = owned.push(manager.listen(new InetSocketAddress(LOOPBACK, 0), RC));
        stranger(listener.address().getPort(), request(RC));
        Connection server = withQueuePair(listener.next(Polled.DEADLINE));
        assertThatThrownBy(() -> server.accept(0, Polled.DEADLINE))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("cannot reach the peer");
    }

    @Test
    void aServerOfAnotherKindIsNamed() throws IOException {
        try (var other = new ServerSocket(0, 1, LOOPBACK)) {
            Connection client = client(other.getLocalPort());
            var connected = CompletableFuture.runAsync(() -> client.connect(0, Polled.DEADLINE));
            try (Socket socket = other.accept()) {
                socket.getOutputStream().write(new byte[100]);
                assertThatThrownBy(connected::join).hasMessageContaining("not shm0");
            }
        }
    }

    @Test
    void anotherHostAndMulticastAreRefusedBeforeAnySocketIsOpened() {
        var elsewhere = InetSocketAddress.createUnresolved("elsewhere.invalid", 1);
        assertThatThrownBy(() -> manager.resolve(null, elsewhere, RC, null, Polled.DEADLINE))
                .hasMessageContaining("not an address of this host");
        assertThat(Sockets.isThisHost(InetAddress.ofLiteral("203.0.113.9"))).isFalse();
        assertThatThrownBy(() -> manager.openMulticast(null, LOOPBACK, Polled.DEADLINE))
                .hasMessageContaining("does not support multicast");
    }
}
