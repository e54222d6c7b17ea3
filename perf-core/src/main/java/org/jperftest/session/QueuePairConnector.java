package org.jperftest.session;

import java.util.ArrayList;
import java.util.List;
import org.jperftest.channel.Channel;
import org.jperftest.channel.Key;
import org.jperftest.channel.StockChannel;
import org.jperftest.engine.Endpoint;
import org.jperftest.engine.LocalPath;
import org.jperftest.engine.QueuePairContext;
import org.jperftest.host.PortChoice;
import org.jperftest.spec.Flags;
import org.jperftest.spec.PathOptions;
import org.jperftest.spec.Plan;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Device;
import org.jspecify.annotations.Nullable;

/** Creates an end's queue pairs and connects them, trading keys in perftest's order. */
final class QueuePairConnector {
    /** What ConnectX allows. The other common adapters allow more. */
    private static final int USUAL_READS = 16;

    private final Plan plan;
    private final Channel channel;
    private final Key.Form form;
    private final List<Key> localKeys = new ArrayList<>();
    private final List<Key> remoteKeys = new ArrayList<>();

    QueuePairConnector(Plan plan, Channel channel, Key.Form form) {
        this.plan = plan;
        this.channel = channel;
        this.form = form;
    }

    /** Connects by trading keys, or through {@code cm} under -R. */
    void connect(Endpoint endpoint, Device device, LocalPath port, @Nullable CmConnector cm) {
        if (cm != null) {
            cm.connect(endpoint, () -> trade(Key.EMPTY));
        }
        while (endpoint.qps().size() < endpoint.queuePairs()) {
            endpoint.addQueuePair();
        }
        PathOptions path = PathOptions.of(plan, device.info());
        for (QueuePairContext qp : endpoint.qps()) {
            localKeys.add(port.key(qp, path));
        }
        boolean sends = plan.kind().operation() == Operation.SEND;
        if (plan.kind().isLatency() && !sends) {
            handshake();
        }
        for (int i = 0; i < localKeys.size(); i++) {
            remoteKeys.add(
                    cm == null && plan.kind().fetches() && channel instanceof StockChannel stock
                            ? tradeWithinStocksReads(i, stock)
                            : trade(localKeys.get(i)));
        }
        for (int i = 0; i < localKeys.size(); i++) {
            QueuePairContext qp = endpoint.qps().get(i);
            if (cm != null) {
                qp.aim(remoteKeys.get(i));
                continue;
            }
            if (port.gid() != null) {
                PortChoice.requireSameFamily(port.gid().gid(), remoteKeys.get(i).gid());
            }
            port.connect(endpoint, qp, path, remoteKeys.get(i));
            if (path.staticRate() != 0) {
                path.requireStaticRate(qp.queuePair().staticRate(), device.info().name());
            }
        }
        // Stock trades every key a second time, and its send tests shake hands before that.
        if (sends) {
            handshake();
        }
        localKeys.forEach(this::trade);
        if (!sends) {
            handshake();
        }
    }

    /**
     * Stock asks its own adapter for as many outstanding reads as we announce, and fails if that
     * allows fewer. A server has seen stock's own number by now; a client has to be modest, which
     * does not limit its own reads.
     */
    private Key tradeWithinStocksReads(int index, StockChannel stock) {
        Key mine = localKeys.get(index);
        if (plan.client()) {
            localKeys.set(
                    index,
                    plan.settings().has(Flags.READS) ? mine : withinReads(mine, USUAL_READS));
            return trade(localKeys.get(index));
        }
        byte[] theirs =
                stock.answer(
                        mine.encode(form).length,
                        asked -> {
                            localKeys.set(
                                    index, withinReads(mine, Key.decode(asked, form).reads()));
                            return localKeys.get(index).encode(form);
                        });
        return Key.decode(theirs, form);
    }

    private static Key withinReads(Key key, int most) {
        return new Key(
                key.lid(),
                Math.clamp(most, 1, key.reads()),
                key.queuePair(),
                key.psn(),
                key.remoteKey(),
                key.address(),
                key.gid());
    }

    /** perftest's barrier, which is the first queue pair's key. */
    void handshake() {
        trade(localKeys.getFirst());
    }

    /** The same after a stock peer's own run, however long that takes. */
    void handshakeAfterPeerRun(StockChannel stock) {
        Key.decode(stock.exchangeAfterPeerRun(localKeys.getFirst().encode(form)), form);
    }

    List<Key> localKeys() {
        return localKeys;
    }

    List<Key> remoteKeys() {
        return remoteKeys;
    }

    private Key trade(Key mine) {
        return Key.decode(channel.exchange(mine.encode(form)), form);
    }
}
