package org.jperftest.result;

import java.net.InetAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One end's machine and adapter.
 *
 * @param memlockBytes absent if there is no limit
 * @param counters the port counters and hw_counters that changed during the run, and by how much
 * @param address its end of the side channel
 * @param memory where its pools lie; absent in the files of release 0.1.0, which had only host
 *     memory
 */
public record Host(
        String hostname,
        String kernel,
        String jvm,
        String cpu,
        int cores,
        @Nullable Long memlockBytes,
        Adapter adapter,
        Map<String, Long> counters,
        @Nullable String address,
        @Nullable Memory memory) {

    public Host withCounters(Map<String, Long> changes) {
        return new Host(
                hostname, kernel, jvm, cpu, cores, memlockBytes, adapter, changes, address, memory);
    }

    public Host with(Memory pools) {
        return new Host(
                hostname, kernel, jvm, cpu, cores, memlockBytes, adapter, counters, address, pools);
    }

    public Host at(InetAddress own) {
        return new Host(
                hostname,
                kernel,
                jvm,
                cpu,
                cores,
                memlockBytes,
                adapter,
                counters,
                own.getHostAddress(),
                memory);
    }
}
