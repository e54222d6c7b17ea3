package org.jperftest.channel;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A peer that says the given bytes, a few at a time, and then closes or falls silent. */
public final class ScriptedLink implements Link {
    private static final int PIECE_BYTES = 5000;

    public final List<byte[]> written = Collections.synchronizedList(new ArrayList<>());
    private final ByteBuffer script;
    private final CountDownLatch gone;

    public ScriptedLink(byte[] script, boolean closes) {
        this.script = ByteBuffer.wrap(script);
        gone = new CountDownLatch(closes ? 0 : 1);
    }

    @Override
    public boolean write(byte[] message) {
        return written.add(message);
    }

    @Override
    public int read(byte[] into, int offset, int length, int timeoutMillis) {
        int count = Math.min(Math.min(length, PIECE_BYTES), script.remaining());
        script.get(into, offset, count);
        try {
            return count == 0 && gone.await(timeoutMillis, TimeUnit.MILLISECONDS) ? CLOSED : count;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void unread(byte[] bytes) {
        script.position(script.position() - bytes.length);
    }

    @Override
    public void sever() {
        gone.countDown();
    }

    @Override
    public InetAddress localAddress() {
        return InetAddress.getLoopbackAddress();
    }

    @Override
    public InetAddress peerAddress() {
        return InetAddress.getLoopbackAddress();
    }

    @Override
    public void close() {
        sever();
    }
}
