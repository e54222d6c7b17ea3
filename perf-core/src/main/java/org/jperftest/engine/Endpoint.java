package org.jperftest.engine;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jperftest.pool.BodyPattern;
import org.jperftest.pool.MessageCounters;
import org.jperftest.result.Tally;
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
    /** Just below 2^32, so that every run crosses the point where a narrow counter would wrap. */
    public static final long FIRST_SEQUENCE = (1L << 32) - 600;

    /** The longest pattern that a payload file can hold. */
    public static final int MOST_PAYLOAD_BYTES = PoolFiles.MOST_PAYLOAD_BYTES;

    private final Device device;
    private final Geometry geometry;
    private final QueueOptions queues;
    private final long salt;

    /** The pattern of {@code --payload_file_path}; empty for the noise. */
    private final byte[] payload;

    private final List<Worker> workers = new ArrayList<>();
    private final List<QueuePairContext> qps = new ArrayList<>();

    /** Of the queue pairs that carry messages. */
    private final List<MessageCounters> counters = new ArrayList<>();

    /** Queue pairs close before the queues, regions and address handles that they use. */
    private final CloseStack ownQueuePairs = new CloseStack();

    private final CloseStack used;

    /**
     * Creates the completion queues. Both ends must have the same {@code salt} for their stamps.
     */
    public Endpoint(Device device, int port, Geometry geometry, PoolAllocator pools, long salt) {
        this.device = device;
        this.geometry = geometry;
        this.salt = salt | 1;
        queues = geometry.plan().queues();
        String file = geometry.plan().memory().payloadFile();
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
                                pools,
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

    /** What this end's messages are filled with; empty for the noise. */
    public byte[] payload() {
        return payload.clone();
    }

    /** Says what the peer's messages are filled with. */
    public void expectPayload(byte[] theirs) {
        var pattern = BodyPattern.of(theirs);
        workers.forEach(worker -> worker.inbound = pattern);
    }

    /** Names the processors of the threads that compare bodies; none for any. */
    public void keepTo(List<Integer> cpus) {
        workers.forEach(worker -> worker.cpus = cpus);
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
        if (number < queues.queuePairs()) {
            counters.add(qp.counters);
        }
        return qp;
    }

    /** Takes over an address handle that a queue pair sends with. */
    public AddressHandle own(AddressHandle handle) {
        return used.push(handle);
    }

    public List<QueuePairContext> qps() {
        return Collections.unmodifiableList(qps);
    }

    /** A snapshot of each queue pair that carries messages. */
    public List<Tally> counts() {
        return counters.stream().map(one -> MessageCounters.snapshot(List.of(one))).toList();
    }

    /** One of all together. Once they are connected, any thread may ask. */
    public Tally total() {
        return MessageCounters.snapshot(counters);
    }

    public Geometry geometry() {
        return geometry;
    }

    public Device device() {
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
