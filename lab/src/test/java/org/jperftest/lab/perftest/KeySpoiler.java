package org.jperftest.lab.perftest;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;

/** Relays one side channel on loopback, and makes the remote key in each key message wrong. */
final class KeySpoiler implements AutoCloseable {
    private static final int GREETING_BYTES = 16;
    private static final int HEADER_BYTES = 8;
    private static final int KEY_BYTES = 44;
    private static final int REMOTE_KEY_OFFSET = 16;

    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

    KeySpoiler(int serverPort) throws IOException {
        Thread.ofPlatform().daemon().start(() -> relay(serverPort));
    }

    int port() {
        return listener.getLocalPort();
    }

    private void relay(int serverPort) {
        try (Socket client = listener.accept();
                var server = new Socket(listener.getInetAddress(), serverPort)) {
            Thread back = Thread.ofPlatform().daemon().start(() -> copy(server, client));
            copy(client, server);
            back.join();
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static void copy(Socket from, Socket to) {
        try {
            var in = new DataInputStream(from.getInputStream());
            to.getOutputStream().write(in.readNBytes(GREETING_BYTES));
            while (true) {
                int topic = in.readInt();
                int length = in.readInt();
                var frame = ByteBuffer.allocate(HEADER_BYTES + length);
                frame.putInt(topic).putInt(length).put(in.readNBytes(length));
                if (length == KEY_BYTES) {
                    frame.putInt(HEADER_BYTES + REMOTE_KEY_OFFSET, 0xbadbeef);
                }
                to.getOutputStream().write(frame.array());
            }
        } catch (IOException _) {
            // One end has gone, and has said so to the other.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
