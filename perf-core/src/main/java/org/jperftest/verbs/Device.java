package org.jperftest.verbs;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open device with one protection domain. Any thread may create resources on it. */
public interface Device extends Resource {
    DeviceInfo info();

    /** The current state of a port, counted from 1. */
    PortInfo port(int number);

    /** The filled entries of a port's GID table, in order. */
    List<GidEntry> gids(int port);

    boolean supports(Capability capability);

    /** Whether it has such queue pairs. iWARP has only RC, EFA only UD, and many lack UC. */
    default boolean supports(Transport transport) {
        return true;
    }

    /**
     * Whether {@link Access#ON_DEMAND} memory can serve the poster, or the target, of a request.
     */
    default boolean supportsOnDemand(Transport transport, Opcode opcode, boolean target) {
        return false;
    }

    /** Zeroed, page-aligned, registered memory, which is freed when the region closes. */
    MemoryRegion allocate(long bytes, Set<Access> access);

    /** As {@link #allocate}, from the host's reserved huge pages. */
    MemoryRegion allocateHugePages(long bytes, Set<Access> access);

    /** Registers a caller's native memory, which must outlive the region. */
    MemoryRegion register(MemorySegment memory, Set<Access> access);

    /**
     * Registers another PCIe device's memory, such as a GPU's. The processor cannot reach it, so
     * the region's segment refuses every access. Needs {@link Capability#REGISTER_MEMORY}.
     *
     * @param dmabuf a descriptor of exactly these pages, which the caller still closes; -1 to leave
     *     it to a peer-memory module in the kernel
     * @throws RegistrationException if the driver refuses
     */
    default MemoryRegion registerPeerMemory(
            long address, long bytes, int dmabuf, Set<Access> access) {
        throw new VerbsException(
                info().name() + " cannot reach another device's memory.", "use an RDMA adapter.");
    }

    CompletionChannel createCompletionChannel();

    /**
     * Creates a completion queue.
     *
     * @param entries enough for every request of every queue that reports here
     * @param batch the most completions that one poll returns
     * @param channel where {@link CompletionQueue#arm} sends its event, if anywhere
     */
    CompletionQueue createCompletionQueue(
            int entries, int batch, @Nullable CompletionChannel channel);

    default CompletionQueue createCompletionQueue(int entries) {
        return createCompletionQueue(entries, Math.min(entries, 16), null);
    }

    /** A receive queue for several queue pairs, whose requests have one piece each. */
    SharedReceiveQueue createSharedReceiveQueue(int depth);

    /** A queue pair that takes receives at once, and sends after {@link QueuePair#connect}. */
    QueuePair createQueuePair(QueuePairSpec spec);

    AddressHandle createAddressHandle(Route route);

    /** Returns {@link ThreadDomain#NONE} if the provider has none, or none left. */
    default ThreadDomain createThreadDomain() {
        return ThreadDomain.NONE;
    }

    /**
     * Starts to watch for trouble that no completion reports. The supplier gives the events since
     * this call, oldest first; it makes system calls, but does not block. Ask it before closing the
     * queues, since the kernel drops their unread events.
     */
    default Supplier<List<AsyncEvent>> watchAsyncEvents() {
        return List::of;
    }

    /** Also closes what is still open on the device, queue pairs first and memory last. */
    @Override
    void close();
}
