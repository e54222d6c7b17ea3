package org.jperftest.cluster.result;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jperftest.host.HostSurvey;
import org.jperftest.result.Memory;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.PortInfo;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of itself.
 *
 * @param version jperftest's
 * @param memlockBytes absent if there is no limit
 * @param adapters its fabric ports, one for each rail
 * @param otherPorts those that are no part of the fabric
 * @param gpus how many NVIDIA GPUs it has, whether or not the run uses them
 */
public record NodeInventory(
        String hostname,
        String kernel,
        String version,
        @Nullable Long memlockBytes,
        List<Port> adapters,
        List<Port> otherPorts,
        int gpus) {

    public NodeInventory {
        requireNonNull(hostname);
        requireNonNull(kernel);
        requireNonNull(version);
        adapters = List.copyOf(adapters);
        otherPorts = List.copyOf(requireNonNullElse(otherPorts, List.of()));
    }

    public NodeInventory with(List<Port> fabric, List<Port> others) {
        return new NodeInventory(hostname, kernel, version, memlockBytes, fabric, others, gpus);
    }

    /** A port's logical state, or why there is no port. */
    public enum State {
        DOWN,
        INIT,
        ARMED,
        ACTIVE,
        /** The node should have this port. */
        MISSING,
        /** Only nodes of another class have a port on this rail. */
        NOT_FITTED
    }

    /**
     * An adapter's port. Files of release 0.1.0 lack all from {@code state} on.
     *
     * @param problem why it cannot be used, in which case only the device's name may be known
     * @param stuckCounters those at their maximum when the run began
     * @param model the adapter's vendor and part numbers
     * @param pcieGigabitsPerSecond what {@code pcieLink} carries
     * @param address where rdma_cm reaches it
     * @param control whether it holds the address of the control connection
     * @param unread the kinds of counter that cannot be read, each with the reason
     * @param memory the GPU that its tests use; absent for host memory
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
            @Nullable List<String> stuckCounters,
            @Nullable State state,
            @Nullable String linkLayer,
            @Nullable String model,
            @Nullable String guid,
            @Nullable String pciAddress,
            @Nullable Double pcieGigabitsPerSecond,
            @Nullable String address,
            boolean control,
            @Nullable List<String> unread,
            @Nullable Memory memory) {

        public static final Port NOT_FITTED =
                absent(
                        State.NOT_FITTED,
                        "",
                        0,
                        null,
                        "Its class of node has no port on this rail.");

        public Port {
            requireNonNull(device);
            requireNonNull(firmware);
            stuckCounters = stuckCounters == null ? null : List.copyOf(stuckCounters);
            unread = unread == null ? null : List.copyOf(unread);
        }

        public static Port missing(
                String device, int port, @Nullable String pciAddress, String problem) {
            return absent(State.MISSING, device, port, pciAddress, problem);
        }

        private static Port absent(
                State state, String device, int port, @Nullable String pciAddress, String problem) {
            return new Port(
                    device,
                    port,
                    null,
                    false,
                    "",
                    0,
                    0,
                    null,
                    null,
                    problem,
                    null,
                    state,
                    null,
                    null,
                    null,
                    pciAddress,
                    null,
                    null,
                    false,
                    null,
                    null);
        }

        public Port withProblem(String why) {
            return with(why, memory);
        }

        public Port withMemory(@Nullable Memory gpu) {
            return with(problem, gpu);
        }

        private Port with(@Nullable String why, @Nullable Memory gpu) {
            return new Port(
                    device,
                    port,
                    gidIndex,
                    software,
                    firmware,
                    portGigabitsPerSecond,
                    mtu,
                    pcieLink,
                    numaNode,
                    why,
                    stuckCounters,
                    state,
                    linkLayer,
                    model,
                    guid,
                    pciAddress,
                    pcieGigabitsPerSecond,
                    address,
                    control,
                    unread,
                    gpu);
        }

        /** The device, with the port's number unless it is the first. */
        public String name() {
            return port > 1 ? device + ":" + port : device;
        }

        public boolean usable() {
            return problem == null;
        }

        public boolean fitted() {
            return state != State.NOT_FITTED;
        }

        public boolean onInfiniBand() {
            return HostSurvey.label(PortInfo.LinkLayer.INFINIBAND).equals(linkLayer)
                    && !inSharedMemory();
        }

        public boolean inSharedMemory() {
            return device.equals(Devices.SHARED_MEMORY);
        }

        /** What the port and its PCIe link allow. */
        public double allowedGigabitsPerSecond() {
            return Math.min(
                    portGigabitsPerSecond,
                    requireNonNullElse(pcieGigabitsPerSecond, Double.MAX_VALUE));
        }
    }
}
