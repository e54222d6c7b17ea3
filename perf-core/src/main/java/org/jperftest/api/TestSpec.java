package org.jperftest.api;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Flags.AtomicType;
import org.jperftest.spec.GpuOptions;
import org.jperftest.spec.Limit;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.spec.TestKind.Operation;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * One of the eight tests with its options. Immutable: each option returns a changed copy, and
 * shares the default and meaning of the flag that it names. A value out of range, or an option that
 * this test lacks, throws a {@link Failure} at once.
 */
public final class TestSpec {
    private final Settings settings;

    /** A path MTU. */
    public enum Mtu {
        MTU_256(256),
        MTU_512(512),
        MTU_1024(1024),
        MTU_2048(2048),
        MTU_4096(4096);

        private final int bytes;

        Mtu(int bytes) {
            this.bytes = bytes;
        }
    }

    private TestSpec(Settings settings) {
        this.settings = settings;
    }

    /** {@code send-bw} with its defaults. */
    public static TestSpec sendBandwidth() {
        return of(Settings.of(TestKind.SEND_BW));
    }

    /** {@code write-bw} with its defaults. */
    public static TestSpec writeBandwidth() {
        return of(Settings.of(TestKind.WRITE_BW));
    }

    /** {@code read-bw} with its defaults. */
    public static TestSpec readBandwidth() {
        return of(Settings.of(TestKind.READ_BW));
    }

    /** {@code atomic-bw} with its defaults. */
    public static TestSpec atomicBandwidth() {
        return of(Settings.of(TestKind.ATOMIC_BW));
    }

    /** {@code send-lat} with its defaults. */
    public static TestSpec sendLatency() {
        return of(Settings.of(TestKind.SEND_LAT));
    }

    /** {@code write-lat} with its defaults. */
    public static TestSpec writeLatency() {
        return of(Settings.of(TestKind.WRITE_LAT));
    }

    /** {@code read-lat} with its defaults. */
    public static TestSpec readLatency() {
        return of(Settings.of(TestKind.READ_LAT));
    }

    /** {@code atomic-lat} with its defaults. */
    public static TestSpec atomicLatency() {
        return of(Settings.of(TestKind.ATOMIC_LAT));
    }

    /** A test from text, by the long names of its flags, such as {@code size} and {@code 64K}. */
    public static TestSpec of(TestKind kind, Map<String, String> flags) {
        return of(Settings.parse(kind, flags));
    }

    /** The test with these values. */
    public static TestSpec of(Settings settings) {
        return new TestSpec(settings);
    }

    /** Which of the eight it is. */
    public TestKind kind() {
        return settings.kind();
    }

    /** The values of its options. */
    public Settings settings() {
        return settings;
    }

    /** The options that were given, as {@link #of(TestKind, Map)} takes them. */
    public Map<String, String> flags() {
        return settings.text();
    }

    /** Any flag, also one that has no method here. */
    public <T> TestSpec with(Flag<T> flag, T value) {
        return of(settings.with(flag, value));
    }

    /** Messages on each queue pair: {@code -n}. */
    public TestSpec iterations(long count) {
        return with(Flags.ITERATIONS, count);
    }

    /** Runs for this long, in place of a count: {@code -D}. */
    public TestSpec duration(Duration length) {
        return with(Flags.DURATION, length);
    }

    /** The unmeasured time at each end of a timed run: {@code -f}. */
    public TestSpec margin(Duration length) {
        return with(Flags.MARGIN, length);
    }

    /** Measures one period after another until it is stopped: {@code --run_infinitely}. */
    public TestSpec endless() {
        return with(Flags.INFINITE, true);
    }

    /** Samples the running test this often, for {@code Observer.sampled}: {@code --interval}. */
    public TestSpec interval(Duration length) {
        return with(Flags.INTERVAL, length);
    }

    /** Adds a limit of {@code --min} or {@code --max}, from {@link Limit#parse}. */
    public TestSpec limit(Limit limit) {
        Flag<List<Limit>> flag = limit.figure().isLeast() ? Flags.MIN : Flags.MAX;
        var all = new ArrayList<>(settings.get(flag));
        all.add(limit);
        return with(flag, all);
    }

    /** The server posts: {@code --reversed}. */
    public TestSpec reversed() {
        return with(Flags.REVERSED, true);
    }

    /** How much of each message is checked: {@code --validate}. */
    public TestSpec validation(Level level) {
        return with(Flags.VALIDATE, level);
    }

    /** The cap on each end's pools: {@code --pool-memory}. */
    public TestSpec poolMemory(long bytes) {
        return with(Flags.POOL_MEMORY, bytes);
    }

    /** The longest that the warm-up may take; zero for none: {@code --warmup}. */
    public TestSpec warmup(Duration limit) {
        return with(Flags.WARMUP, limit);
    }

    /** An unmeasured lap of the queues even without a warm-up: {@code --perform_warm_up}. */
    public TestSpec warmLap() {
        return with(Flags.WARM_LAP, true);
    }

    /** The longest silence: {@code --timeout}. */
    public TestSpec timeout(Duration limit) {
        return with(Flags.TIMEOUT, limit);
    }

    /** Pins this end's threads to these processors in turn: {@code --cpus}. */
    public TestSpec cpus(List<Integer> processors) {
        return with(Flags.CPUS, processors);
    }

    /** Records the whole machine's load: {@code --cpu_util}. */
    public TestSpec cpuLoad() {
        return with(Flags.CPU_LOAD, true);
    }

    /** Connects everything with rdma_cm: {@code -R}. */
    public TestSpec rdmaCm() {
        return with(Flags.RDMA_CM, true);
    }

    /** Runs only the side channel over rdma_cm: {@code -z}. */
    public TestSpec sideChannelOverCm() {
        return with(Flags.CM_SIDE_CHANNEL, true);
    }

    /** Has {@code jperftest serve} start a new JVM: {@code --fresh-server}. */
    public TestSpec freshServer() {
        return with(Flags.FRESH_SERVER, true);
    }

    /** The server's device: {@code --remote-ib-dev}. */
    public TestSpec remoteDevice(String name) {
        return with(Flags.REMOTE_DEVICE, name);
    }

    /** That device's port: {@code --remote-ib-port}. */
    public TestSpec remotePort(int number) {
        return with(Flags.REMOTE_DEVICE_PORT, number);
    }

    /** That port's GID table entry: {@code --remote-gid-index}. */
    public TestSpec remoteGidIndex(int index) {
        return with(Flags.REMOTE_GID_INDEX, index);
    }

    /** The largest MTU to offer: {@code -m}. */
    public TestSpec mtu(Mtu mtu) {
        return with(Flags.MTU, mtu.bytes);
    }

    /** The service level: {@code -S}. */
    public TestSpec serviceLevel(int level) {
        return with(Flags.SERVICE_LEVEL, level);
    }

    /** The traffic class in the GRH: {@code --tclass}. */
    public TestSpec trafficClass(int value) {
        return with(Flags.TRAFFIC_CLASS, value);
    }

    /** With rdma_cm, the IP type of service: {@code -T}. */
    public TestSpec typeOfService(int value) {
        return with(Flags.TYPE_OF_SERVICE, value);
    }

    /** Waits 4.096 us times 2 to this power for an acknowledgement: {@code -u}. */
    public TestSpec ackTimeout(int power) {
        return with(Flags.ACK_TIMEOUT, power);
    }

    /** The partition key table entry: {@code --pkey_index}. */
    public TestSpec partitionKeyIndex(int index) {
        return with(Flags.PARTITION, index);
    }

    /** This end's address for the side channel: {@code --bind_source_ip}. */
    public TestSpec sourceAddress(String address) {
        return with(Flags.SOURCE_ADDRESS, address);
    }

    /** Looks up the server's IPv6 address: {@code --ipv6-addr}. */
    public TestSpec ipv6Address() {
        return with(Flags.IPV6_ADDRESS, true);
    }

    /** Chooses among the IPv6 GIDs: {@code --ipv6}. */
    public TestSpec ipv6Gid() {
        return with(Flags.IPV6_GID, true);
    }

    /** Keeps this end's threads within these processors: {@code --pin_cores}. */
    public TestSpec cores(List<Integer> processors) {
        return with(Flags.CORES, processors);
    }

    /** Puts this end's threads and pools on a NUMA node: {@code --numa_node}. */
    public TestSpec numaNode(int node) {
        return with(Flags.NUMA_NODE, node);
    }

    /** Does not keep to the adapter's NUMA node: {@code --disable_numa}. */
    public TestSpec anyNumaNode() {
        return with(Flags.NO_NUMA, true);
    }

    /** Keeps the queue pairs for this long after the test: {@code --wait_destroy}. */
    public TestSpec waitBeforeTeardown(Duration wait) {
        return with(Flags.WAIT_DESTROY, wait);
    }

    /** How often an unacknowledged request is sent again: {@code --retry_count}. */
    public TestSpec retryCount(int count) {
        return with(Flags.RETRY_COUNT, count);
    }

    /** The flow labels of the queue pairs in turn: {@code --flow_label}. */
    public TestSpec flowLabels(List<Integer> labels) {
        return with(Flags.FLOW_LABELS, labels);
    }

    /** The hop limit in the GRH: {@code -L}. */
    public TestSpec hopLimit(int hops) {
        return with(Flags.HOP_LIMIT, hops);
    }

    /** Sends to this LID: {@code --dlid}. */
    public TestSpec destinationLid(int lid) {
        return with(Flags.DESTINATION_LID, lid);
    }

    /** Registers this end's pools for on-demand paging: {@code --odp}. */
    public TestSpec onDemandPaging() {
        return with(Flags.ON_DEMAND, true);
    }

    /** Maps this end's pools from a file, which it overwrites: {@code --mmap}. */
    public TestSpec mappedFile(String path) {
        return with(Flags.MAPPED_FILE, path);
    }

    /** Where in that file they start: {@code --mmap-offset}. */
    public TestSpec mappedOffset(long bytes) {
        return with(Flags.MAPPED_OFFSET, bytes);
    }

    /** Fills this end's messages with a file's words: {@code --payload_file_path}. */
    public TestSpec payloadFile(String path) {
        return with(Flags.PAYLOAD_FILE, path);
    }

    /** Registers each queue pair's pools separately: {@code --mr_per_qp}. */
    public TestSpec regionPerQueuePair() {
        return with(Flags.REGION_PER_QP, true);
    }

    /** Further threads that compare bodies: {@code --compare-threads}. */
    public TestSpec compareThreads(int count) {
        return with(Flags.COMPARE_THREADS, count);
    }

    /** Puts this end's pools in reserved huge pages: {@code --use_hugepages}. */
    public TestSpec hugePages() {
        return with(Flags.HUGE_PAGES, true);
    }

    /** Puts this end's pools on the GPU with this number: {@code --use_cuda}. */
    public TestSpec cuda(int index) {
        return with(Flags.CUDA, Integer.toString(index));
    }

    /** Puts them on the GPU nearest to the adapter: {@code --use_cuda auto}. */
    public TestSpec nearestGpu() {
        return with(Flags.CUDA, GpuOptions.NEAREST);
    }

    /** Puts them on the GPU with this PCI address: {@code --use_cuda_bus_id}. */
    public TestSpec cudaAt(String pciAddress) {
        return of(
                settings.overriddenBy(
                        Settings.parse(kind(), Map.of(Flags.CUDA_BUS_ID.name(), pciAddress))));
    }

    /** Registers GPU memory only as a dma-buf: {@code --use_cuda_dmabuf}. */
    public TestSpec cudaDmabuf() {
        return with(Flags.CUDA_DMABUF, true);
    }

    /** Maps that dma-buf through the GPU's BAR1: {@code --use_cuda_pcie_mapping}. */
    public TestSpec cudaPcieMapping() {
        return with(Flags.CUDA_PCIE_MAPPING, true);
    }

    /** Has the server use the GPU with this number: {@code --remote-cuda}. */
    public TestSpec remoteCuda(int index) {
        return with(Flags.REMOTE_CUDA, Integer.toString(index));
    }

    /** Has it use the GPU nearest to its adapter: {@code --remote-cuda auto}. */
    public TestSpec remoteNearestGpu() {
        return with(Flags.REMOTE_CUDA, GpuOptions.NEAREST);
    }

    /** Registers memory without relaxed ordering: {@code --disable_pcie_relaxed}. */
    public TestSpec strictOrdering() {
        return with(Flags.STRICT_ORDERING, true);
    }

    /** With a rate limit, the messages that are posted together: {@code --burst_size}. */
    public TestSpec burst(int count) {
        return with(Flags.BURST, count);
    }

    /** The most completions that one poll takes: {@code --cqe_poll}. */
    public TestSpec pollBatch(int count) {
        return with(Flags.POLL_BATCH, count);
    }

    /** Both ends post: {@code -b}. */
    public TestSpec bidirectional() {
        return with(Flags.BIDIRECTIONAL, true);
    }

    /** Queue pairs in all: {@code -q}. */
    public TestSpec queuePairs(int count) {
        return with(Flags.QUEUE_PAIRS, count);
    }

    /** Threads on each end: {@code --threads}. */
    public TestSpec threads(int count) {
        return with(Flags.THREADS, count);
    }

    /** Work requests in flight on each queue pair: {@code -t}. */
    public TestSpec txDepth(int count) {
        return with(Flags.TX_DEPTH, count);
    }

    /** Signals at least every so many work requests: {@code -Q}. */
    public TestSpec cqModeration(int count) {
        return with(Flags.CQ_MOD, count);
    }

    /** Work requests in each post call: {@code -l}. */
    public TestSpec postList(int count) {
        return with(Flags.POST_LIST, count);
    }

    /** Paces the posts to so many Gb/s: {@code --rate_limit}. */
    public TestSpec gigabitsLimit(double perSecond) {
        return limit(perSecond, "g", "SW");
    }

    /**
     * Paces the posts to so many messages a second: {@code --rate_limit} with {@code --rate_units
     * p}.
     */
    public TestSpec messagesLimit(double perSecond) {
        return limit(perSecond, "p", "SW");
    }

    /** Sets each queue pair's static rate in Gb/s: {@code --rate_limit_type HW}. */
    public TestSpec hardwareGigabitsLimit(double perSecond) {
        return limit(perSecond, "g", "HW");
    }

    /** Fails the test below so many Gb/s: {@code -w}. */
    public TestSpec leastGigabits(double perSecond) {
        return with(Flags.GIGABITS, true).with(Flags.LEAST_BANDWIDTH, perSecond);
    }

    /** Fails the test below so many messages a second: {@code -y}. */
    public TestSpec leastMessages(double perSecond) {
        return with(Flags.LEAST_MESSAGE_RATE, perSecond / 1e6);
    }

    /** The message size: {@code -s}. */
    public TestSpec size(long bytes) {
        return sizes(bytes);
    }

    /** A row for each of these sizes, in ascending order: {@code -s} with a list. */
    public TestSpec sizes(long... bytes) {
        return with(Flags.SIZE, LongStream.of(bytes).boxed().toList());
    }

    /** Every size from 2 bytes to 8 MiB: {@code -a}. */
    public TestSpec allSizes() {
        return with(Flags.ALL_SIZES, true);
    }

    /** Sleeps on completion events in place of polling: {@code -e}. */
    public TestSpec events() {
        return with(Flags.EVENTS, true);
    }

    /** The transport: {@code -c}. */
    public TestSpec transport(Transport transport) {
        return with(Flags.CONNECTION, transport);
    }

    /** Each message carries immediate data: {@code --send_with_imm} or {@code --write_with_imm}. */
    public TestSpec immediateData() {
        return with(
                kind().operation() == Operation.SEND
                        ? Flags.SEND_WITH_IMMEDIATE
                        : Flags.WRITE_WITH_IMMEDIATE,
                true);
    }

    /** A thread's queue pairs share one receive queue: {@code --use-srq}. */
    public TestSpec sharedReceiveQueue() {
        return with(Flags.SHARED_RECEIVES, true);
    }

    /** Posts messages up to this size inline: {@code -I}. */
    public TestSpec inlineSize(int bytes) {
        return with(Flags.INLINE, bytes);
    }

    /** Receives, or slots for validated writes, on each queue pair: {@code -r}. */
    public TestSpec rxDepth(int count) {
        return with(Flags.RX_DEPTH, count);
    }

    /** Receives in each post call: {@code --recv_post_list}. */
    public TestSpec receivePostList(int count) {
        return with(Flags.RECEIVE_POST_LIST, count);
    }

    /** Has the receiver spend this long on each message: {@code --recv-delay}. */
    public TestSpec receiveDelay(Duration delay) {
        return with(Flags.RECEIVE_DELAY, delay.toNanos());
    }

    /** Gathers each message from this many SGEs: {@code --sge}. */
    public TestSpec sges(int count) {
        return with(Flags.SGES, count);
    }

    /** Reads or atomics outstanding: {@code -o}. */
    public TestSpec outstanding(int count) {
        return with(Flags.READS, count);
    }

    /** The operation: {@code -A}. */
    public TestSpec atomicType(AtomicType type) {
        return with(Flags.ATOMIC_TYPE, type);
    }

    /** Waits so many microseconds before each request: {@code --latency_gap}. */
    public TestSpec gapMicros(int micros) {
        return with(Flags.LATENCY_GAP, micros);
    }

    /** Posts on a fixed schedule, and times each request from its planned start: {@code --rate}. */
    public TestSpec rate(double perSecond) {
        return with(Flags.RATE, perSecond);
    }

    /** Validated writes for each one that carries immediate data: {@code --announce}. */
    public TestSpec announce(int count) {
        return with(Flags.ANNOUNCE, count);
    }

    private TestSpec limit(double rate, String units, String type) {
        return with(Flags.RATE_LIMIT, rate)
                .with(Flags.RATE_UNITS, units)
                .with(Flags.RATE_LIMIT_TYPE, type);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TestSpec spec && spec.settings.equals(settings);
    }

    @Override
    public int hashCode() {
        return settings.hashCode();
    }

    @Override
    public String toString() {
        return settings.toString();
    }
}
