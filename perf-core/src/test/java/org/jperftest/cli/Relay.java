package org.jperftest.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.jperftest.channel.Redial;
import org.jperftest.verbs.Resource;

/** Stands in the side channel between two ends, and spoils it at its n-th message. */
final class Relay implements Resource {
    private static final int GREETING_BYTES = 16;
    private static final Pattern JSON_FIELD =
            Pattern.compile("(\"[\\w-]+\":)(\"[^\"]*\"|[-\\w.]+)");
    private static final List<String> BAD_FIELDS =
            List.of(
                    "$1null",
                    "$1-1",
                    "$10",
                    "$1" + Long.MAX_VALUE,
                    "\"other\":$2",
                    "$1[]",
                    "$1\"x\"");

    /** What happens from that message on. */
    enum Fault {
        /** As if each end's peer had been killed. */
        CUT,
        /** As if each had been stopped: half the message arrives, and the sockets stay open. */
        FREEZE,
        /**
         * No n-th message: one value, the n-th of all that come as JSON, is replaced or left out.
         */
        SPOIL
    }

    private final ServerSocket listener;
    private final List<Socket> sockets = Collections.synchronizedList(new ArrayList<>());
    private final AtomicInteger messages = new AtomicInteger();
    private final AtomicInteger fields = new AtomicInteger();
    private final Fault fault;
    private final int faultyMessage;

    /** Messages count from 0, in both directions together, without the heartbeats. */
    Relay(int serverPort, Fault fault, int faultyMessage) throws IOException {
        this.fault = fault;
        this.faultyMessage = faultyMessage;
        Socket server = dial(serverPort);
        sockets.add(server);
        listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        spawn(
                () -> {
                    Socket client = listener.accept();
                    sockets.add(client);
                    spawn(() -> forward(server, client));
                    return forward(client, server);
                });
    }

    int port() {
        return listener.getLocalPort();
    }

    int messages() {
        return messages.get();
    }

    int fields() {
        return fields.get();
    }

    private static Socket dial(int port) throws IOException {
        var redial = new Redial(Duration.ofSeconds(60), () -> false);
        while (true) {
            try {
                return new Socket(InetAddress.getLoopbackAddress(), port);
            } catch (IOException e) {
                if (!redial.again()) {
                    throw e;
                }
            }
        }
    }

    private Void forward(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        var in = new DataInputStream(from.getInputStream());
        pass(in.readNBytes(GREETING_BYTES), messages.getAndIncrement(), to);
        while (true) {
            int topic = in.readInt();
            byte[] body = spoil(in.readNBytes(in.readInt()));
            int number = topic >= 0 ? messages.getAndIncrement() : messages.get() - 1;
            if (topic < 0 && number == faultyMessage && fault == Fault.FREEZE) {
                continue; // Two halves of heartbeats would make a whole one.
            }
            pass(
                    ByteBuffer.allocate(8 + body.length)
                            .putInt(topic)
                            .putInt(body.length)
                            .put(body)
                            .array(),
                    number,
                    to);
        }
    }

    private byte[] spoil(byte[] body) {
        if (fault != Fault.SPOIL || body.length == 0 || body[0] != '{') {
            return body;
        }
        String bad = BAD_FIELDS.get(faultyMessage % BAD_FIELDS.size());
        return JSON_FIELD
                .matcher(new String(body, UTF_8))
                .replaceAll(_ -> fields.getAndIncrement() == faultyMessage ? bad : "$0")
                .getBytes(UTF_8);
    }

    private void pass(byte[] message, int number, Socket to) throws IOException {
        if (number < faultyMessage || fault == Fault.SPOIL) {
            to.getOutputStream().write(message);
        } else if (fault == Fault.CUT) {
            close();
        } else if (fault == Fault.FREEZE && number == faultyMessage && message.length > 8) {
            to.getOutputStream().write(message, 0, message.length / 2);
        }
    }

    /** When one end closes, so does the relay, unless it is frozen. */
    private void spawn(Callable<Void> task) {
        Thread.ofPlatform()
                .daemon()
                .start(
                        () -> {
                            if (catchThrowable(task::call) != null && fault != Fault.FREEZE) {
                                close();
                            }
                        });
    }

    @Override
    public void close() {
        try {
            listener.close();
            for (Socket socket : List.copyOf(sockets)) {
                socket.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
