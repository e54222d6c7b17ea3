package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of itself.
 *
 * @param version jperftest's
 * @param memlockBytes absent if there is no limit
 * @param adapters one for each rail
 */
public record NodeInventory(
        String hostname,
        String kernel,
        String version,
        @Nullable Long memlockBytes,
        List<Port> adapters) {

    public NodeInventory {
        requireNonNull(hostname);
        requireNonNull(kernel);
        requireNonNull(version);
        adapters = List.copyOf(adapters);
    }

    /**
     * An adapter's port.
     *
     * @param problem why it cannot be used, in which case only the device's name may be known
     * @param stuckCounters those at their maximum when the run began; absent if there are none
     */
    public record Port(
            String device,
            int port,
            @Nullable Integer gidIndex,
            boolean software,
            String firmware,
            double portGigabitsPerSecond,
            int mtu,
            @Nullable String pcieLink,
            @Nullable Integer numaNode,
            @Nullable String problem,
            @Nullable List<String> stuckCounters) {
        public Port {
            requireNonNull(device);
            requireNonNull(firmware);
            stuckCounters = stuckCounters == null ? null : List.copyOf(stuckCounters);
        }

        public static Port unusable(String device, String problem) {
            return new Port(device, 0, null, false, "", 0, 0, null, null, problem, null);
        }
    }
}
