package org.jperftest.verbs.shm;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionRejectedException;
import org.jperftest.verbs.Destination;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Route;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** One end of a connection. Closing its socket is how it rejects, and how it disconnects. */
final class ShmConnection implements Connection {
    /** About half a second, in which a request is retried until the peer has connected too. */
    private static final int ACK_TIMEOUT = 14;

    private final SocketChannel socket;
    private final InetSocketAddress localAddress;
    private final InetSocketAddress remoteAddress;
    private final Transport transport;
    private final @Nullable CmMessage request;
    private final ByteBuffer probe = ByteBuffer.allocate(1);
    private @Nullable ShmQueuePair queuePair;
    private @Nullable Destination destination;
    private boolean begun;
    private volatile boolean established;
    private volatile boolean disconnected;
    private volatile boolean closed;

    /** The request is null on the connecting end. */
    ShmConnection(
            SocketChannel socket,
            InetSocketAddress remoteAddress,
            Transport transport,
            @Nullable CmMessage request)
            throws IOException {
        this.socket = socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        this.remoteAddress = remoteAddress;
        this.transport = transport;
        this.request = request;
        localAddress = (InetSocketAddress) socket.getLocalAddress();
    }

    @Override
    public InetSocketAddress localAddress() {
        return localAddress;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public Device openDevice() {
        requireOpen();
        return new ShmDevice();
    }

    @Override
    public int port() {
        return Limits.PORT;
    }

    @Override
    public QueuePair createQueuePair(Device device, QueuePairSpec spec) {
        require(queuePair == null, "already has a queue pair");
        if (spec.transport() != transport) {
            throw new VerbsException(
                    "The connection is " + transport + ", the queue pair " + spec.transport() + ".",
                    "give both the same transport.");
        }
        if (!(device instanceof ShmDevice own)) {
            throw new IllegalArgumentException("The device is not shm0.");
        }
        queuePair = own.createQueuePair(spec);
        if (transport == Transport.UD) {
            queuePair.connect(Route.to(Limits.PORT, 0, null, 0), 0, ACK_TIMEOUT);
        }
        return queuePair;
    }

    /** shm0's connection manager has no other way to make one. */
    @Override
    public QueuePair createUnmanagedQueuePair(Device device, QueuePairSpec spec) {
        return createQueuePair(device, spec);
    }

    @Override
    public void connect(int reads, Duration timeout) {
        require(request == null, "is a request, to accept or close");
        ShmQueuePair own = begin(reads);
        try {
            socket.socket().connect(remoteAddress, Sockets.millis(timeout));
            sendStep(CmMessage.Step.REQUEST, own);
            CmMessage answer = receiveStep(CmMessage.Step.ACCEPT, timeout);
            if (transport == Transport.UD) {
                var address = own.device.createAddressHandle(routeTo(answer));
                destination = new Destination(address, answer.queuePair(), answer.queueKey());
            } else {
                own.connect(routeTo(answer), answer.queuePair(), ACK_TIMEOUT);
                sendStep(CmMessage.Step.CONFIRM, own);
            }
            establish();
        } catch (SocketTimeoutException e) {
            throw timedOut(timeout);
        } catch (IOException e) {
            throw new ConnectionRejectedException(
                    "The connection to " + peer() + " was rejected: " + e.getMessage() + ".",
                    "start the server first, on shm0 and as the same user, with this port and"
                            + " connection type.");
        } finally {
            closeUnlessEstablished();
        }
    }

    @Override
    public void accept(int reads, Duration timeout) {
        if (request == null) {
            throw new IllegalStateException("Only a listener's request can be accepted.");
        }
        ShmQueuePair own = begin(reads);
        try {
            socket.configureBlocking(true);
            if (transport == Transport.UD) {
                sendStep(CmMessage.Step.ACCEPT, own);
            } else {
                own.connect(routeTo(request), request.queuePair(), ACK_TIMEOUT);
                sendStep(CmMessage.Step.ACCEPT, own);
                receiveStep(CmMessage.Step.CONFIRM, timeout);
            }
            establish();
        } catch (SocketTimeoutException e) {
            throw timedOut(timeout);
        } catch (IOException e) {
            throw new VerbsException(
                    "The client at " + peer() + " left before it was connected.",
                    "look at the client's output.");
        } finally {
            closeUnlessEstablished();
        }
    }

    private ShmQueuePair begin(int reads) {
        require(!begun, "has been used before");
        if (queuePair == null) {
            throw new IllegalStateException("The connection has no queue pair yet.");
        }
        Limits.require("outstanding reads", reads, 0, Limits.READS);
        begun = true;
        return queuePair;
    }

    private void sendStep(CmMessage.Step step, ShmQueuePair own) throws IOException {
        var message =
                new CmMessage(step, transport, Processes.SELF, own.number(), own.spec().queueKey());
        socket.write(ByteBuffer.wrap(message.encode()));
    }

    private CmMessage receiveStep(CmMessage.Step step, Duration timeout) throws IOException {
        socket.socket().setSoTimeout(Sockets.millis(timeout));
        // A message is sent in one write, so one read is enough, and a slow sender cannot prolong
        // the wait.
        var bytes = new byte[CmMessage.BYTES];
        int count = socket.socket().getInputStream().read(bytes);
        var message =
                CmMessage.decode(ByteBuffer.wrap(bytes, 0, Math.max(count, 0)), step, transport);
        if (message == null) {
            throw new IOException(count < 0 ? "the listener said no" : "that is not shm0");
        }
        return message;
    }

    private static Route routeTo(CmMessage peer) {
        return Route.to(Limits.PORT, 0, peer.gid(), 0);
    }

    private void establish() throws IOException {
        socket.configureBlocking(false);
        established = true;
    }

    private void closeUnlessEstablished() {
        if (!established) {
            Sockets.close(socket);
        }
    }

    private VerbsException timedOut(Duration timeout) {
        return new VerbsException(
                "The peer at " + peer() + " did not answer within " + timeout.toMillis() + " ms.",
                "check that it runs on shm0 and is not stopped or busy.");
    }

    private String peer() {
        return ShmConnectionManager.describe(remoteAddress);
    }

    @Override
    public Destination destination() {
        if (destination == null) {
            throw new IllegalStateException("Only a UD client has a destination, once connected.");
        }
        return destination;
    }

    @Override
    public boolean isDisconnected() {
        requireOpen();
        if (established && !disconnected && transport == Transport.RC) {
            try {
                if (socket.read(probe) != 0) {
                    disconnected = true;
                }
            } catch (IOException reset) {
                disconnected = true;
            }
        }
        return disconnected;
    }

    @Override
    public void disconnect() {
        requireOpen();
        disconnected = true;
        if (queuePair != null) {
            queuePair.flush();
        }
        Sockets.close(socket);
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("The connection is closed.");
        }
    }

    private void require(boolean condition, String otherwise) {
        requireOpen();
        if (!condition) {
            throw new IllegalStateException("The connection " + otherwise + ".");
        }
    }

    @Override
    public void close() {
        closed = true;
        Sockets.close(socket);
        if (destination != null) {
            destination.address().close();
        }
        if (queuePair != null) {
            queuePair.close();
        }
    }
}
