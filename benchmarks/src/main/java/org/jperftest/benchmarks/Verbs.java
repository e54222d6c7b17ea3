package org.jperftest.benchmarks;

import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.jperftest.verbs.SendRequests;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The two calls of the hot path, with RDMA writes between two queue pairs of one device. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class Verbs extends Suite {
    private static final int BURST = 128;
    private static final int SILENT = 0;
    private static final int SIGNALLED = 1;

    @Param(Devices.SHARED_MEMORY)
    public String device;

    @Param("64")
    public String size;

    private LoopedQueuePair looped;
    private MemorySegment source;
    private SendRequests requests;

    @Override
    void open(BenchmarkParams params) {
        int bytes = bytes(size);
        looped = new LoopedQueuePair(device, BURST, 1, bytes, owned);
        MemoryRegion region = looped.device.allocate(bytes, Set.of());
        source = region.segment().asSlice(0, bytes);
        LoopedQueuePair.fill(source);
        requests = looped.queuePair.newSendRequests(2);
        for (int request : new int[] {SILENT, SIGNALLED}) {
            requests.opcode(request, Opcode.WRITE);
            requests.buffer(request, region, 0, bytes);
            requests.remote(request, looped.target.remoteAddress(), looped.target.remoteKey());
            requests.flags(request, request == SIGNALLED, false);
        }
        requests.post(SIGNALLED, 1);
        looped.await();
    }

    /** One post of one request. Every 128th is signalled and waited for, to make room. */
    @Benchmark
    @OperationsPerInvocation(BURST)
    public int post() {
        for (int i = 1; i < BURST; i++) {
            requests.post(SILENT, 1);
        }
        requests.post(SIGNALLED, 1);
        return looped.await();
    }

    /** A poll that finds nothing, as most do. */
    @Benchmark
    public int poll() {
        return looped.completions.poll();
    }

    @Override
    void verify() {
        looped.verify(source);
    }
}
