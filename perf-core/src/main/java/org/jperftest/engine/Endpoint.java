package org.jperftest.engine;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jperftest.channel.Channel;
import org.jperftest.channel.Longs;
import org.jperftest.pool.BodyPattern;
import org.jperftest.result.Failure;
import org.jperftest.spec.MemoryOptions;
import org.jperftest.spec.QueueOptions;
import org.jperftest.verbs.AddressHandle;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;
import org.jperftest.verbs.Resource;

/**
 * One end's queue pairs, dealt out to its workers. Closing it frees all that it made on the device.
 */
public final class Endpoint implements Resource {
    private static final int PAYLOAD_PER_FRAME = 1 << 20;

    private final Device device;
    private final Geometry geometry;
    private final QueueOptions queues;
    private final long salt;

    /** The pattern of {@code --payload_file_path}; empty for the noise. */
    private final byte[] payload;

    private final List<Worker> workers = new ArrayList<>();
    private final List<QueuePairContext> qps = new ArrayList<>();

    /** Queue pairs close before the queues, regions and address handles that they use. */
    private final CloseStack ownQueuePairs = new CloseStack();

    private final CloseStack used;

    /**
     * Creates the completion queues. Both ends must have the same {@code salt} for their stamps.
     */
    public Endpoint(Device device, int port, Geometry geometry, long salt) {
        this.device = device;
        this.geometry = geometry;
        this.salt = salt | 1;
        queues = QueueOptions.of(geometry.plan());
        String file = MemoryOptions.of(geometry.plan()).payloadFile();
        payload = file == null ? new byte[0] : PoolFiles.payload(file);
        var pattern = BodyPattern.of(payload);
        used = new CloseStack();
        try (var unlessMade = new CloseStack()) {
            unlessMade.push(used);
            for (int i = 0; i < queues.threads(); i++) {
                workers.add(
                        new Worker(
                                device,
                                port,
                                geometry,
                                Math.ceilDiv(queues.queuePairs() - i, queues.threads()),
                                pattern,
                                used));
            }
            unlessMade.transfer();
        }
    }

    /** How many queue pairs the plan has, those for credits included. */
    public int queuePairs() {
        return queues.queuePairs() * (geometry.separatesCredits() ? 2 : 1);
    }

    /** Tells a jperftest peer what this end's messages are filled with, and learns the same. */
    public void tradePayloads(Channel channel) {
        int length =
                (int)
                        Longs.decode(
                                channel.exchange(Longs.encode(payload.length)),
                                1,
                                0,
                                PoolFiles.MOST_PAYLOAD_BYTES)[0];
        var theirs = new ByteArrayOutputStream();
        for (int at = 0; at < Math.max(length, payload.length); at += PAYLOAD_PER_FRAME) {
            int from = Math.min(at, payload.length);
            theirs.writeBytes(
                    channel.exchange(
                            Arrays.copyOfRange(
                                    payload,
                                    from,
                                    Math.min(at + PAYLOAD_PER_FRAME, payload.length))));
        }
        if (theirs.size() != length) {
            throw Failure.garbled("a payload of another length than it announced");
        }
        var pattern = BodyPattern.of(theirs.toByteArray());
        workers.forEach(worker -> worker.inbound = pattern);
    }

    /** Adds the next queue pair and its pools. */
    public QueuePairContext addQueuePair() {
        return addQueuePair(spec -> ownQueuePairs.push(device.createQueuePair(spec)));
    }

    /**
     * The same with a queue pair of an rdma_cm connection, which must close before this endpoint.
     */
    public QueuePairContext addQueuePair(Function<QueuePairSpec, QueuePair> maker) {
        int number = qps.size();
        Worker worker = workers.get(number % queues.queuePairs() % workers.size());
        QueuePairContext qp =
                number < queues.queuePairs()
                        ? worker.addQueuePair(number, salt, maker)
                        : worker.addCreditQueuePair(number, maker);
        qps.add(qp);
        return qp;
    }

    /** Takes over an address handle that a queue pair sends with. */
    public AddressHandle own(AddressHandle handle) {
        return used.push(handle);
    }

    public List<QueuePairContext> qps() {
        return Collections.unmodifiableList(qps);
    }

    /** Those that carry messages. */
    List<QueuePairContext> dataQps() {
        return qps.subList(0, queues.queuePairs());
    }

    public Geometry geometry() {
        return geometry;
    }

    Device device() {
        return device;
    }

    List<Worker> workers() {
        return workers;
    }

    @Override
    public void close() {
        try (used) {
            ownQueuePairs.close();
        }
    }
}
