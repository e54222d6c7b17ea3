package org.jperftest.verbs;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jperftest.verbs.Polled.DEADLINE;
import static org.jperftest.verbs.Transport.GRH_BYTES;
import static org.jperftest.verbs.Transport.RC;
import static org.jperftest.verbs.Transport.UD;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterEach;

/** What the parts of {@link VerbsContract} share: two ends, and closing them afterwards. */
abstract class ContractPart {
    private static final int READS = 4;

    final Subject subject;
    final CloseStack owned = new CloseStack();
    End near;
    End far;

    ContractPart(Subject subject) {
        this.subject = subject;
    }

    @AfterEach
    final void closeAll() {
        owned.close();
    }

    final Device open() {
        return owned.push(Devices.open(subject.device()));
    }

    final End end(Transport transport) {
        subject.assumeNo(Subject.Gap.CONNECTING_BY_HAND);
        return new End(openFor(transport), transport, Device::createQueuePair);
    }

    /** Skips the test if the device lacks the transport. */
    final Device openFor(Transport transport) {
        Device device = open();
        assumeTrue(device.supports(transport), subject.device() + " has no " + transport);
        return device;
    }

    final void assumeAtomics() {
        assumeTrue(open().info().atomics(), subject.device() + " has no atomics");
    }

    final void connect(Transport transport) {
        connect(transport, (_, usual) -> usual);
    }

    final void connect(
            Transport transport, BiFunction<Device, QueuePairSpec, QueuePairSpec> forFarEnd) {
        if (subject.lacks(Subject.Gap.CONNECTING_BY_HAND)) {
            openFor(transport);
            connectThroughRdmaCm(forFarEnd);
            return;
        }
        near = end(transport);
        far =
                new End(
                        open(),
                        transport,
                        (device, usual) -> device.createQueuePair(forFarEnd.apply(device, usual)));
        near.connectWith(far);
    }

    private void connectThroughRdmaCm(BiFunction<Device, QueuePairSpec, QueuePairSpec> forFarEnd) {
        ConnectionManager manager = subject.connectionManager();
        try (Listener listener = manager.listen(new InetSocketAddress(subject.address(), 0), RC)) {
            Connection client = manager.resolve(null, listener.address(), RC, null, DEADLINE);
            near = endOf(client, (_, usual) -> usual);
            var connected = CompletableFuture.runAsync(() -> client.connect(READS, DEADLINE));
            Connection server = listener.next(DEADLINE);
            far = endOf(server, forFarEnd);
            server.accept(READS, DEADLINE);
            connected.join();
        }
    }

    private End endOf(
            Connection connection, BiFunction<Device, QueuePairSpec, QueuePairSpec> change) {
        Device device = owned.push(connection.openDevice());
        owned.push(connection);
        return new End(
                device,
                RC,
                (_, usual) -> connection.createQueuePair(device, change.apply(device, usual)));
    }

    static int header(Transport transport) {
        return transport == UD ? GRH_BYTES : 0;
    }

    /** Asserts an error that names its cause and a remedy. */
    static void assertRefused(Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("\nFix: ");
    }
}
