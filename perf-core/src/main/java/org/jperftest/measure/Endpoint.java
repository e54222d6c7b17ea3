package org.jperftest.measure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jperftest.plan.Geometry;
import org.jperftest.plan.internal.QueueOptions;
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
    private final Device device;
    private final Geometry geometry;
    private final QueueOptions queues;
    private final long salt;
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
        used = new CloseStack();
        try (var unlessMade = new CloseStack()) {
            unlessMade.push(used);
            for (int i = 0; i < queues.threads(); i++) {
                workers.add(
                        new Worker(
                                device,
                                port,
                                geometry,
                                Math.ceilDiv(queuePairs() - i, queues.threads()),
                                used));
            }
            unlessMade.transfer();
        }
    }

    /** How many queue pairs the plan has. */
    public int queuePairs() {
        return queues.queuePairs();
    }

    /** Adds the next queue pair and its pools. */
    public QueuePairContext addQueuePair() {
        return addQueuePair(spec -> ownQueuePairs.push(device.createQueuePair(spec)));
    }

    /**
     * The same with a queue pair of an rdma_cm connection, which must close before this endpoint.
     */
    public QueuePairContext addQueuePair(Function<QueuePairSpec, QueuePair> maker) {
        QueuePairContext qp =
                workers.get(qps.size() % workers.size()).addQueuePair(qps.size(), salt, maker);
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
