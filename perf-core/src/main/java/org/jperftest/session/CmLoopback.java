package org.jperftest.session;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jperftest.engine.Endpoint;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Connection;
import org.jperftest.verbs.ConnectionManager;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.Listener;
import org.jperftest.verbs.Transport;
import org.jperftest.verbs.VerbsException;

/** Connects two endpoints of one device through rdma_cm, which is the only way on iWARP. */
final class CmLoopback {
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private CmLoopback() {}

    /** The connections go to {@code owner}, which must close them before the endpoints. */
    static void connect(Endpoint near, Endpoint far, InetAddress address, CloseStack owner) {
        int reads = near.geometry().plan().path().readsOn(near.device().info());
        ConnectionManager manager = Devices.rdmaCm();
        try (Listener listener = manager.listen(new InetSocketAddress(address, 0), Transport.RC)) {
            for (int i = 0; i < near.queuePairs(); i++) {
                Connection caller =
                        owner.push(
                                manager.resolve(
                                        address, listener.address(), Transport.RC, null, PATIENCE));
                addQueuePair(near, caller);
                var connected =
                        CompletableFuture.runAsync(
                                () -> caller.connect(reads, PATIENCE),
                                task ->
                                        Thread.ofPlatform()
                                                .daemon()
                                                .name("jperftest-warm-up-connect")
                                                .start(task));
                Connection callee = listener.next(PATIENCE);
                if (callee == null) {
                    throw new VerbsException(
                            "The device does not connect to its own address.", "use --warmup 0.");
                }
                addQueuePair(far, owner.push(callee));
                callee.accept(reads, PATIENCE);
                join(connected);
            }
        }
    }

    private static void addQueuePair(Endpoint endpoint, Connection connection) {
        endpoint.addQueuePair(spec -> connection.createQueuePair(endpoint.device(), spec));
    }

    private static void join(CompletableFuture<?> connected) {
        try {
            connected.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof VerbsException refused ? refused : e;
        }
    }
}
