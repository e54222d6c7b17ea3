package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.CompletionStatus.SUCCESS;
import static org.jperftest.verbs.CompletionStatus.WR_FLUSH_ERR;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UD;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** rdma_cm. The near end is the client. */
abstract class ConnectionContract extends ContractPart {
    private static final Duration WAIT = Polled.DEADLINE;
    private static final int READS = 2;

    private Connection client;
    private Connection server;

    ConnectionContract(Subject subject) {
        super(subject);
    }

    private Listener listen(Transport transport) {
        return listen(subject.address(), transport);
    }

    private Listener listen(InetAddress address, Transport transport) {
        var any = new InetSocketAddress(address, 0);
        return owned.push(subject.connectionManager().listen(any, transport));
    }

    private End endOf(Connection connection, Transport transport, boolean managed) {
        Device device = owned.push(connection.openDevice());
        owned.push(connection);
        return new End(
                device,
                transport,
                managed ? connection::createQueuePair : connection::createUnmanagedQueuePair);
    }

    private CompletableFuture<Void> dial(
            InetSocketAddress target, Transport transport, boolean managed) {
        client = subject.connectionManager().resolve(null, target, transport, null, WAIT);
        near = endOf(client, transport, managed);
        Connection dialling = client;
        return CompletableFuture.runAsync(() -> dialling.connect(READS, WAIT));
    }

    private void establish(Listener listener, Transport transport, boolean managed) {
        var connected = dial(listener.address(), transport, managed);
        answer(listener, transport, managed);
        connected.join();
    }

    private void answer(Listener listener, Transport transport, boolean managed) {
        server = listener.next(WAIT);
        far = endOf(server, transport, managed);
        server.accept(READS, WAIT);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aConnectionCarriesEveryOperationAndOutlivesItsListener(boolean managed) {
        Listener listener = listen(RC);
        establish(listener, RC, managed);
        listener.close();
        assertThat(client.remoteAddress()).isEqualTo(server.localAddress());
        assertThat(server.remoteAddress()).isEqualTo(client.localAddress());
        assertThat(near.device.info().name()).isEqualTo(subject.device());
        assertThat(client.port()).isEqualTo(1);
        near.queuePair.setMinRnrTimer(12);
        near.expectToReach(far);
        far.expectToReach(near);

        byte[] data = far.fill(500);
        far.aimAt(near.memory, 1000);
        far.post(1, Opcode.WRITE, 500);
        Polled.from(far.sent).expect(1, SUCCESS);
        far.fill(500);
        far.post(2, Opcode.READ, 500);
        Polled.from(far.sent).expect(2, SUCCESS);
        assertThat(far.bytes(0, 500)).isEqualTo(data);
        assertThat(client.isDisconnected()).isFalse();
        assertThat(server.isDisconnected()).isFalse();
    }

    @Test
    void connectsOverIpv6() throws IOException {
        subject.assumeNo(Subject.Gap.RDMA_CM);
        InetAddress address = InetAddress.ofLiteral(subject.addresses().getLast());
        assumeTrue(NetworkInterface.getByInetAddress(address) != null, "the host has no IPv6");
        establish(listen(address, RC), RC, true);
        assertThat(server.remoteAddress().getAddress()).isEqualTo(address);
        near.expectToReach(far);
    }

    @Test
    void aWildcardListenerServesSeveralClientsOnOneDevice() {
        Listener listener = listen(InetAddress.ofLiteral("0.0.0.0"), RC);
        var target = new InetSocketAddress(subject.address(), listener.address().getPort());
        var first = dial(target, RC, true);
        answer(listener, RC, true);
        first.join();
        End firstNear = near;
        End firstFar = far;

        var second = dial(target, RC, true);
        server = owned.push(listener.next(WAIT));
        far = new End(firstFar.device, RC, server::createQueuePair);
        server.accept(READS, WAIT);
        second.join();
        near.expectToReach(far);
        firstNear.expectToReach(firstFar);
    }

    @Test
    void theIpv6WildcardTakesClientsOfBothFamilies() throws IOException {
        subject.assumeNo(Subject.Gap.RDMA_CM);
        assumeTrue(
                NetworkInterface.getByInetAddress(
                                InetAddress.ofLiteral(subject.addresses().getLast()))
                        != null,
                "the host has no IPv6");
        Listener listener = listen(InetAddress.ofLiteral("::"), RC);
        for (String address : subject.addresses()) {
            var connected =
                    dial(new InetSocketAddress(address, listener.address().getPort()), RC, true);
            answer(listener, RC, true);
            connected.join();
            near.expectToReach(far);
        }
    }

    @Test
    void datagramsReachTheListener() {
        openFor(UD);
        establish(listen(UD), UD, true);
        near.sends.destination(0, client.destination());
        near.expectToReach(far);
        var reply =
                new Destination(
                        far.received.createReplyAddress(
                                0, far.memory.segment().asSlice(0, GRH_BYTES), server.port()),
                        far.received.sourceQueuePair(0),
                        client.destination().queueKey());
        far.sends.destination(0, reply);
        far.expectToReach(near);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void disconnectingFlushesThisEndAndTellsTheOther(boolean managed) {
        establish(listen(RC), RC, managed);
        near.receive(1, 0, 8);
        client.disconnect();
        Polled.from(near.received).expect(1, WR_FLUSH_ERR);
        Polled.await("the server to notice", server::isDisconnected);
        server.disconnect();
        Polled.await("the client to notice", client::isDisconnected);
    }

    @Test
    void closingDisconnectsAndClosesTheQueuePair() {
        establish(listen(RC), RC, true);
        server.close();
        Polled.await("the client to notice", client::isDisconnected);
        assertThatIllegalStateException().isThrownBy(() -> far.post(1, Opcode.SEND, 8));
        assertThatIllegalStateException().isThrownBy(server::openDevice);
    }

    @Test
    void closingARequestRejectsItAndTheListenerGoesOn() {
        Listener listener = listen(RC);
        var connected = dial(listener.address(), RC, true);
        listener.next(WAIT).close();
        assertThatThrownBy(connected::join).hasCauseInstanceOf(ConnectionRejectedException.class);
        establish(listener, RC, true);
        near.expectToReach(far);
    }

    @Test
    void aPortWithoutAListenerRejects() {
        Listener listener = listen(RC);
        InetSocketAddress address = listener.address();
        listener.close();
        assertThatThrownBy(dial(address, RC, true)::join)
                .hasCauseInstanceOf(ConnectionRejectedException.class);
        assertThatIllegalStateException().isThrownBy(() -> listener.next(Duration.ZERO));
    }

    @Test
    void waitsAreBounded() {
        Listener listener = listen(RC);
        assertThat(listener.next(Duration.ofMillis(20))).isNull();
        client =
                subject.connectionManager()
                        .resolve(subject.address(), listener.address(), RC, 32, WAIT);
        endOf(client, RC, true);
        assertRefused(() -> client.connect(READS, Duration.ofMillis(100)));
    }

    @Test
    void aPortInUseIsRefusedAndFreeAgainAtOnce() {
        ConnectionManager manager = subject.connectionManager();
        Listener listener = listen(RC);
        InetSocketAddress address = listener.address();
        assertThat(address.getPort()).isPositive();
        assertRefused(() -> manager.listen(address, RC));
        establish(listener, RC, true);
        listener.close();
        establish(owned.push(manager.listen(address, RC)), RC, true);
        near.expectToReach(far);
    }
}
