package org.jperftest.session;

import org.jperftest.engine.PollingThreads;
import org.jperftest.verbs.Resource;

/** All that the tests of one node share. */
public record NodeResources(
        OpenDevices devices, MemoryBudget memory, Warmups warmups, PollingThreads threads)
        implements Resource {
    public NodeResources(long memoryBytes, int threads) {
        this(
                new OpenDevices(),
                new MemoryBudget(memoryBytes),
                new Warmups(),
                new PollingThreads(threads));
    }

    @Override
    public void close() {
        threads.close();
        devices.close();
    }
}
