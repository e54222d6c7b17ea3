package org.jperftest.spec;

import org.jperftest.result.Failure;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Capability;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.DeviceInfo;
import org.jperftest.verbs.Devices;
import org.jperftest.verbs.PortInfo;

/** Refuses a test that a device cannot run. */
public record DeviceRules(Device device, PortInfo port) {
    /** Throws with what the device lacks. */
    public void check(Settings test, Plan plan) {
        DeviceInfo info = device.info();
        require(
                plan.peerTraits().usesSharedMemory() || !info.name().equals(Devices.SHARED_MEMORY),
                "cannot reach stock perftest",
                "choose an RDMA device with -d.");
        require(
                device.supports(plan.transport()) || !info.efa(),
                "is an EFA, which has only UD and SRD queue pairs, and jperftest does not have SRD",
                "run send-bw or send-lat with -c UD, or stock perftest with -c SRD.");
        require(
                device.supports(plan.transport()),
                "has no " + plan.transport() + " queue pairs",
                "leave -c out.");
        require(
                plan.operation() != Operation.ATOMIC || info.atomics(),
                "has no atomics",
                "use another device or test.");
        require(
                !test.get(Flags.EVENTS) || device.supports(Capability.EVENTS),
                "has no completion events",
                "leave -e out.");
        require(
                !test.get(Flags.SHARED_RECEIVES)
                        || device.supports(Capability.SHARED_RECEIVE_QUEUE),
                "has no shared receive queues",
                "leave --use-srq out.");
        require(
                !test.get(Flags.HUGE_PAGES) || device.supports(Capability.HUGE_PAGES),
                "cannot use huge pages",
                "leave --use_hugepages out.");
        require(
                test.get(Flags.QUEUE_PAIRS) <= info.maxQueuePairs(),
                "has only " + info.maxQueuePairs() + " queue pairs",
                "lower -q.");
        require(
                test.get(Flags.PARTITION) < Math.max(1, port.partitionKeys()),
                "has only " + port.partitionKeys() + " partition keys",
                "lower --pkey_index.");
        require(
                !test.get(Flags.ON_DEMAND)
                        || ((!plan.posts()
                                        || device.supportsOnDemand(
                                                plan.transport(), plan.opcode(), false))
                                && (!plan.isTarget()
                                        || device.supportsOnDemand(
                                                plan.transport(), plan.opcode(), true))),
                "has no on-demand paging for this test",
                "leave --odp out.");
        require(
                !test.has(Flags.MAPPED_FILE) || !info.name().equals(Devices.SHARED_MEMORY),
                "cannot register a file",
                "leave --mmap out.");
        require(
                !test.usesGpu() || device.supports(Capability.REGISTER_MEMORY),
                "cannot reach GPU memory",
                "use an RDMA adapter, or leave --use_cuda out.");
        if (info.iwarp()) {
            require(
                    !test.get(Flags.WRITE_WITH_IMMEDIATE) && !test.get(Flags.SEND_WITH_IMMEDIATE),
                    "is an iWARP device, which has no immediate data",
                    "leave --write_with_imm or --send_with_imm out.");
            require(
                    test.get(Flags.RDMA_CM),
                    "is an iWARP device, which connects only through rdma_cm",
                    "add -R on both ends.");
            require(
                    !test.get(Flags.SHARED_RECEIVES)
                            || test.get(Flags.QUEUE_PAIRS) <= test.get(Flags.THREADS),
                    "is an iWARP device, where each queue pair needs credit for receives of its"
                            + " own",
                    "leave --use-srq or -q out.");
            require(
                    plan.kind() != TestKind.SEND_LAT
                            || Math.min(
                                            test.get(Flags.RX_DEPTH),
                                            test.isTimed() ? 2 : test.get(Flags.ITERATIONS))
                                    > 1,
                    "is an iWARP device, where an answer that finds no receive ends the connection",
                    "raise -r and -n to 2 or more.");
        }
        if (plan.path().staticRate() != 0) {
            if (info.software() || test.get(Flags.RDMA_CM)) {
                throw Failure.unsupported(
                        "A hardware rate limit would have no effect "
                                + (info.software() ? "on " + info.name() : "under -R")
                                + ".",
                        "use --rate_limit_type SW.");
            }
            if (!plan.transport().isConnected()) {
                throw Failure.unsupported(
                        "No device says whether it applies a hardware rate limit to datagrams.",
                        "use --rate_limit_type SW.");
            }
        }
    }

    private void require(boolean able, String lack, String remedy) {
        if (!able) {
            throw Failure.unsupported(device.info().name() + " " + lack + ".", remedy);
        }
    }
}
