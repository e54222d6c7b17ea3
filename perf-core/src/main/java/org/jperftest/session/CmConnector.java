package org.jperftest.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.jperftest.channel.CmLink;
import org.jperftest.channel.Redial;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.QueuePairContext;
import org.jperftest.engine.RunPeer;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.verbs.Access;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.CompletionQueue;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionRejectedException;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Requests;
import org.jperftest.verbs.SendRequests;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Connects the data queue pairs of -R, on the control connection's address and port. */
final class CmConnector {
    /** rdma_cm's Q_Key for datagram services. */
    private static final int DATAGRAM_QUEUE_KEY = 0x01234567;

    private static final int INTRODUCTION_BYTES = Transport.GRH_BYTES + Integer.BYTES;
    private static final Duration NAP = Duration.ofMillis(100);

    private final Plan plan;
    private final CmLink control;
    private final Settings test;
    private final RunPeer peer;
    private final Notices notices;
    private final Device device;
    private final CloseStack owner;
    private final Duration timeout;
    private final int reads;

    /** Whether a UD server must learn the client's address, from a first small datagram. */
    private final boolean introduces;

    private @Nullable Destination destination;

    /** The connections go to {@code owner}, which must close them before the device. */
    CmConnector(
            Settings test,
            Plan plan,
            CmLink control,
            RunPeer peer,
            Device device,
            CloseStack owner,
            Notices notices) {
        this.test = test;
        this.notices = notices;
        this.plan = plan;
        this.control = control;
        this.peer = peer;
        this.device = device;
        this.owner = owner;
        timeout = test.get(Flags.TIMEOUT);
        reads = plan.kind().fetches() ? plan.path().readsOn(device.info()) : 0;
        introduces =
                !plan.transport().isConnected() && (plan.client() ? plan.peer() : plan).posts();
    }

    /**
     * Connects all of the endpoint's queue pairs.
     *
     * @param freePort whether a server listens on a free port, because it still takes other clients
     *     on the control connection's
     * @param handshake waits for the peer, and trades that free port with it; 0 stands for none
     */
    void connect(Endpoint endpoint, boolean freePort, IntUnaryOperator handshake) {
        InetSocketAddress local = control.connection().localAddress();
        // The server listens before the handshake, so that the client's first call is not rejected.
        try (Listener listener =
                plan.client()
                        ? null
                        : control.manager()
                                .listen(freePort ? at(local, 0) : local, plan.transport())) {
            int port =
                    handshake.applyAsInt(
                            listener != null && freePort ? listener.address().getPort() : 0);
            InetSocketAddress remote = control.connection().remoteAddress();
            InetSocketAddress server = port == 0 ? remote : at(remote, port);
            while (endpoint.qps().size() < endpoint.queuePairs()) {
                QueuePairContext qp =
                        endpoint.addQueuePair(
                                spec ->
                                        listener == null
                                                ? call(
                                                        server,
                                                        spec.withQueueKey(DATAGRAM_QUEUE_KEY))
                                                : answer(listener, spec));
                if (destination != null) {
                    qp.setDestination(destination);
                }
                if (plan.transport().isReliable() && !device.info().iwarp()) {
                    qp.queuePair().setMinRnrTimer(plan.peerTraits().minRnrTimer());
                }
            }
        }
        var _ = handshake.applyAsInt(0);
    }

    private static InetSocketAddress at(InetSocketAddress address, int port) {
        return new InetSocketAddress(address.getAddress(), port);
    }

    /**
     * A stock server starts to listen only after the handshake, so the first tries may be rejected.
     */
    private QueuePair call(InetSocketAddress server, QueuePairSpec spec) {
        var redial = new Redial(timeout, peer::stopRequested);
        while (true) {
            Connection connection =
                    owner.push(
                            control.manager()
                                    .resolve(
                                            control.localAddress(),
                                            server,
                                            plan.transport(),
                                            test.find(Flags.TYPE_OF_SERVICE),
                                            timeout));
            QueuePair queuePair = createQueuePair(connection, spec);
            try {
                connection.connect(reads, timeout);
            } catch (ConnectionRejectedException e) {
                connection.close();
                peer.check();
                if (redial.again()) {
                    continue;
                }
                throw e;
            }
            if (!plan.transport().isConnected()) {
                destination = connection.destination();
                if (introduces) {
                    introduce(queuePair, destination);
                }
            }
            return queuePair;
        }
    }

    private QueuePair createQueuePair(Connection connection, QueuePairSpec spec) {
        if (!connection.setAckTimeout(test.get(Flags.ACK_TIMEOUT)) && test.has(Flags.ACK_TIMEOUT)) {
            notices.addOnce(
                    Flags.ACK_TIMEOUT,
                    "With -R, -u has an effect only for RC on InfiniBand and RoCE, from Linux 5.1"
                            + " on.");
        }
        connection.setRetryCount(test.get(Flags.RETRY_COUNT));
        return connection.createQueuePair(device, spec);
    }

    private void introduce(QueuePair queuePair, Destination server) {
        SendRequests request = queuePair.newSendRequests(1);
        try (MemoryRegion buffer = device.allocate(Integer.BYTES, Set.of())) {
            request.opcode(0, Opcode.SEND_WITH_IMMEDIATE);
            request.buffer(0, buffer, 0, Integer.BYTES);
            request.immediate(0, queuePair.number());
            request.flags(0, true, false);
            request.destination(0, server);
            request.post(0, 1);
            awaitOne(queuePair.spec().sendCompletions());
        }
    }

    private QueuePair answer(Listener listener, QueuePairSpec spec) {
        Connection connection = owner.push(nextRequest(listener));
        QueuePair queuePair = createQueuePair(connection, spec);
        if (!introduces) {
            connection.accept(reads, timeout);
            return queuePair;
        }
        MemoryRegion buffer = device.allocate(INTRODUCTION_BYTES, Set.of(Access.LOCAL_WRITE));
        Requests receive =
                (spec.sharedReceives() != null ? spec.sharedReceives() : queuePair)
                        .newReceiveRequests(1);
        receive.buffer(0, buffer, 0, INTRODUCTION_BYTES);
        receive.post(0, 1);
        connection.accept(reads, timeout);
        CompletionQueue arrivals = spec.receiveCompletions();
        awaitOne(arrivals);
        destination =
                new Destination(
                        arrivals.createReplyAddress(0, buffer.segment(), connection.port()),
                        arrivals.sourceQueuePair(0),
                        DATAGRAM_QUEUE_KEY);
        buffer.close();
        return queuePair;
    }

    private Connection nextRequest(Listener listener) {
        var waiting = new Redial(timeout, peer::stopRequested);
        do {
            Connection request = listener.next(NAP);
            if (request != null) {
                return request;
            }
            peer.check();
        } while (waiting.again());
        throw Failure.broken(
                "The client has not connected all its queue pairs.",
                "give both ends -R and the same -q and -c.");
    }

    private void awaitOne(CompletionQueue completions) {
        var waiting = new Redial(timeout, peer::stopRequested);
        while (completions.poll() == 0) {
            peer.check();
            if (!waiting.again()) {
                throw Failure.broken(
                        "The datagram that introduces the client to the server did not get"
                                + " through.",
                        "give both ends the same -b, and try again.");
            }
        }
        completions.requireSuccess(0);
    }
}
