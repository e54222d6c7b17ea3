package org.jperftest.benchmarks;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jperftest.result.Failure;
import org.jperftest.scatter.ScatterList;
import org.jperftest.scatter.ScatterPoster;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.MemoryRegion;
import org.jperftest.verbs.Opcode;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * One RDMA write of four equal pieces, from its post to its completion, by each of the ways in
 * which {@link ScatterPoster} fits a list to a device.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and open the rest.
public class Scatter extends Suite {
    private static final int PIECES = 4;
    private static final int PAGE = 4096;
    private static final int DEPTH = 16;

    @Param(Devices.SHARED_MEMORY)
    public String device;

    /** Of the whole message. */
    @Param({"16384", "1048576"})
    public String size;

    private final ScatterList list = new ScatterList();
    private String strategy;
    private LoopedQueuePair looped;
    private MemorySegment source;
    private ScatterPoster poster;
    private long writtenBytes;

    static void requireRegistration(String deviceName) {
        try (Device opened = Devices.open(deviceName)) {
            if (!opened.supports(Capability.REGISTER_MEMORY)) {
                throw Failure.broken(
                        deviceName + " cannot register a caller's memory.", "use an RDMA device.");
            }
        }
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The teardown closes the arena.
    void open(BenchmarkParams params) {
        strategy = params.getBenchmark().replaceFirst(".*\\.", "");
        int bytes = bytes(size);
        Arena arena = Arena.ofShared();
        owned.push(arena::close);
        looped =
                new LoopedQueuePair(
                        device, DEPTH, strategy.equals("split") ? 1 : PIECES, bytes, owned);
        MemoryRegion region =
                strategy.equals("direct") || strategy.equals("split")
                        ? looped.device.allocate(bytes, Set.of())
                        : null;
        source = region == null ? arena.allocate(bytes, PAGE) : region.segment().asSlice(0, bytes);
        LoopedQueuePair.fill(source);
        for (long piece = 0; piece < PIECES; piece++) {
            long from = bytes * piece / PIECES;
            long length = bytes * (piece + 1) / PIECES - from;
            if (region == null) {
                list.add(source.asSlice(from, length));
            } else {
                list.add(region, from, length);
            }
        }
        long registerFrom = strategy.equals("register") ? 0 : Long.MAX_VALUE;
        poster =
                owned.push(new ScatterPoster(looped.device, looped.queuePair, bytes, registerFrom));
        poster.remote(looped.target.remoteAddress(), looped.target.remoteKey());
    }

    /** Registered pieces within the queue pair's limit: one request with four entries. */
    @Benchmark
    public void direct() {
        write();
    }

    /** Registered pieces past a limit of one: four requests. */
    @Benchmark
    public void split() {
        write();
    }

    /** Unregistered pieces, copied into the bounce pool. */
    @Benchmark
    public void bounce() {
        write();
    }

    /** Unregistered pieces, each registered for the length of the write. */
    @Benchmark
    public void register() {
        write();
    }

    private void write() {
        if (!poster.post(Opcode.WRITE, list, 0, true)) {
            throw new IllegalStateException("An idle poster had no room");
        }
        while (poster.awaitsCompletion()) {
            for (int count = looped.await(); count > 0; count--) {
                poster.completed();
            }
        }
        writtenBytes += list.bytes();
    }

    @Override
    void verify() {
        looped.verify(source);
        if (poster.bouncedBytes() != (strategy.equals("bounce") ? writtenBytes : 0)) {
            throw Failure.broken(
                    "%d of %d bytes were bounced, so this did not measure '%s'."
                            .formatted(poster.bouncedBytes(), writtenBytes, strategy),
                    "choose a size that is a multiple of 16K, within the memlock limit.");
        }
    }
}
