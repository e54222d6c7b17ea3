package org.jperftest.measure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Geometry;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.QueuePair;
import org.jperftest.verbs.QueuePairSpec;

/** One end's queue pairs, dealt out to its threads. They close with the device. */
public final class Endpoint {
    private final Geometry geometry;
    private final long salt;
    private final List<Lane> lanes = new ArrayList<>();
    private final List<Rail> rails = new ArrayList<>();

    /**
     * Creates the completion queues. Both ends must have the same {@code salt} for their stamps.
     */
    public Endpoint(Device device, int port, Geometry geometry, long salt) {
        this.geometry = geometry;
        this.salt = salt | 1;
        int threads = geometry.plan().get(Flags.THREADS);
        for (int lane = 0; lane < threads; lane++) {
            lanes.add(new Lane(device, port, geometry, Math.ceilDiv(queuePairs() - lane, threads)));
        }
    }

    /** How many queue pairs the plan has. */
    public int queuePairs() {
        return geometry.plan().get(Flags.QUEUE_PAIRS);
    }

    /** Adds the next queue pair, which a device or an rdma_cm connection makes, and its pools. */
    public Rail addRail(Function<QueuePairSpec, QueuePair> maker) {
        Rail rail = lanes.get(rails.size() % lanes.size()).addRail(rails.size(), salt, maker);
        rails.add(rail);
        return rail;
    }

    public List<Rail> rails() {
        return Collections.unmodifiableList(rails);
    }

    public Geometry geometry() {
        return geometry;
    }

    List<Lane> lanes() {
        return lanes;
    }
}
