package org.jperftest.api;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jperftest.result.Failure;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Flags.AtomicType;
import org.jperftest.spec.Limit;
import org.jperftest.verbs.Transport;

/**
 * The options of the tests, grouped by which tests have them, so that one that a test lacks does
 * not compile. Each names its flag, whose default and meaning it shares, and returns a changed
 * copy. A number out of range throws a {@link Failure} at once.
 */
public final class Options {
    private Options() {}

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

    /** The transports that can carry an RDMA write. */
    public enum Connected {
        RC,
        UC
    }

    /** What every test has. */
    public interface Common<S extends TestSpec> {
        /**
         * Any flag, also one that has no method here. Throws a {@link Failure} if this test lacks
         * it.
         */
        @SuppressWarnings("unchecked") // Each kind of test has one class, which is S.
        default <T> S with(Flag<T> flag, T value) {
            return (S) TestSpec.of(((TestSpec) this).settings().with(flag, value));
        }

        /** Messages on each queue pair: {@code -n}. */
        default S iterations(long count) {
            return with(Flags.ITERATIONS, count);
        }

        /** Runs for this long, in place of a count: {@code -D}. */
        default S duration(Duration length) {
            return with(Flags.DURATION, length);
        }

        /** The unmeasured time at each end of a timed run: {@code -f}. */
        default S margin(Duration length) {
            return with(Flags.MARGIN, length);
        }

        /** Measures one period after another until it is stopped: {@code --run_infinitely}. */
        default S endless() {
            return with(Flags.INFINITE, true);
        }

        /**
         * Samples the running test this often, for {@code Observer.sampled}: {@code --interval}.
         */
        default S interval(Duration length) {
            return with(Flags.INTERVAL, length);
        }

        /** Adds a limit of {@code --min} or {@code --max}, from {@link Limit#parse}. */
        default S limit(Limit limit) {
            Flag<List<Limit>> flag = limit.figure().isLeast() ? Flags.MIN : Flags.MAX;
            var all = new ArrayList<>(((TestSpec) this).settings().get(flag));
            all.add(limit);
            return with(flag, all);
        }

        /** The server posts: {@code --reversed}. */
        default S reversed() {
            return with(Flags.REVERSED, true);
        }

        /** How much of each message is checked: {@code --validate}. */
        default S validation(Level level) {
            return with(Flags.VALIDATE, level);
        }

        /** The cap on each end's pools: {@code --pool-memory}. */
        default S poolMemory(long bytes) {
            return with(Flags.POOL_MEMORY, bytes);
        }

        /** The longest that the warm-up may take; zero for none: {@code --warmup}. */
        default S warmup(Duration limit) {
            return with(Flags.WARMUP, limit);
        }

        /** An unmeasured lap of the queues even without a warm-up: {@code --perform_warm_up}. */
        default S warmLap() {
            return with(Flags.WARM_LAP, true);
        }

        /** The longest silence: {@code --timeout}. */
        default S timeout(Duration limit) {
            return with(Flags.TIMEOUT, limit);
        }

        /** Pins this end's threads to these processors in turn: {@code --cpus}. */
        default S cpus(List<Integer> processors) {
            return with(Flags.CPUS, processors);
        }

        /** Records the whole machine's load: {@code --cpu_util}. */
        default S cpuLoad() {
            return with(Flags.CPU_LOAD, true);
        }

        /** Connects everything with rdma_cm: {@code -R}. */
        default S rdmaCm() {
            return with(Flags.RDMA_CM, true);
        }

        /** Runs only the side channel over rdma_cm: {@code -z}. */
        default S sideChannelOverCm() {
            return with(Flags.CM_SIDE_CHANNEL, true);
        }

        /** Has {@code jperftest serve} start a new JVM: {@code --fresh-server}. */
        default S freshServer() {
            return with(Flags.FRESH_SERVER, true);
        }

        /** The server's device: {@code --remote-ib-dev}. */
        default S remoteDevice(String name) {
            return with(Flags.REMOTE_DEVICE, name);
        }

        /** That device's port: {@code --remote-ib-port}. */
        default S remotePort(int number) {
            return with(Flags.REMOTE_DEVICE_PORT, number);
        }

        /** That port's GID table entry: {@code --remote-gid-index}. */
        default S remoteGidIndex(int index) {
            return with(Flags.REMOTE_GID_INDEX, index);
        }

        /** The largest MTU to offer: {@code -m}. */
        default S mtu(Mtu mtu) {
            return with(Flags.MTU, mtu.bytes);
        }

        /** The service level: {@code -S}. */
        default S serviceLevel(int level) {
            return with(Flags.SERVICE_LEVEL, level);
        }

        /** The traffic class in the GRH: {@code --tclass}. */
        default S trafficClass(int value) {
            return with(Flags.TRAFFIC_CLASS, value);
        }

        /** With rdma_cm, the IP type of service: {@code -T}. */
        default S typeOfService(int value) {
            return with(Flags.TYPE_OF_SERVICE, value);
        }

        /** Waits 4.096 us times 2 to this power for an acknowledgement: {@code -u}. */
        default S ackTimeout(int power) {
            return with(Flags.ACK_TIMEOUT, power);
        }

        /** The partition key table entry: {@code --pkey_index}. */
        default S partitionKeyIndex(int index) {
            return with(Flags.PARTITION, index);
        }

        /** This end's address for the side channel: {@code --bind_source_ip}. */
        default S sourceAddress(String address) {
            return with(Flags.SOURCE_ADDRESS, address);
        }

        /** Looks up the server's IPv6 address: {@code --ipv6-addr}. */
        default S ipv6Address() {
            return with(Flags.IPV6_ADDRESS, true);
        }

        /** Chooses among the IPv6 GIDs: {@code --ipv6}. */
        default S ipv6Gid() {
            return with(Flags.IPV6_GID, true);
        }

        /** Keeps this end's threads within these processors: {@code --pin_cores}. */
        default S cores(List<Integer> processors) {
            return with(Flags.CORES, processors);
        }

        /** Puts this end's threads and pools on a NUMA node: {@code --numa_node}. */
        default S numaNode(int node) {
            return with(Flags.NUMA_NODE, node);
        }

        /** Does not keep to the adapter's NUMA node: {@code --disable_numa}. */
        default S anyNumaNode() {
            return with(Flags.NO_NUMA, true);
        }

        /** Keeps the queue pairs for this long after the test: {@code --wait_destroy}. */
        default S waitBeforeTeardown(Duration wait) {
            return with(Flags.WAIT_DESTROY, wait);
        }

        /** How often an unacknowledged request is sent again: {@code --retry_count}. */
        default S retryCount(int count) {
            return with(Flags.RETRY_COUNT, count);
        }

        /** The flow labels of the queue pairs in turn: {@code --flow_label}. */
        default S flowLabels(List<Integer> labels) {
            return with(Flags.FLOW_LABELS, labels);
        }

        /** The hop limit in the GRH: {@code -L}. */
        default S hopLimit(int hops) {
            return with(Flags.HOP_LIMIT, hops);
        }

        /** Sends to this LID: {@code --dlid}. */
        default S destinationLid(int lid) {
            return with(Flags.DESTINATION_LID, lid);
        }

        /** Registers this end's pools for on-demand paging: {@code --odp}. */
        default S onDemandPaging() {
            return with(Flags.ON_DEMAND, true);
        }

        /** Maps this end's pools from a file, which it overwrites: {@code --mmap}. */
        default S mappedFile(String path) {
            return with(Flags.MAPPED_FILE, path);
        }

        /** Where in that file they start: {@code --mmap-offset}. */
        default S mappedOffset(long bytes) {
            return with(Flags.MAPPED_OFFSET, bytes);
        }

        /** Fills this end's messages with a file's words: {@code --payload_file_path}. */
        default S payloadFile(String path) {
            return with(Flags.PAYLOAD_FILE, path);
        }

        /** Registers each queue pair's pools separately: {@code --mr_per_qp}. */
        default S regionPerQueuePair() {
            return with(Flags.REGION_PER_QP, true);
        }

        /** Puts this end's pools in reserved huge pages: {@code --use_hugepages}. */
        default S hugePages() {
            return with(Flags.HUGE_PAGES, true);
        }

        /** Registers memory without relaxed ordering: {@code --disable_pcie_relaxed}. */
        default S strictOrdering() {
            return with(Flags.STRICT_ORDERING, true);
        }
    }

    /** What the four bandwidth tests have. */
    public interface Bandwidth<S extends TestSpec> extends Events<S> {

        /** With a rate limit, the messages that are posted together: {@code --burst_size}. */
        default S burst(int count) {
            return with(Flags.BURST, count);
        }

        /** The most completions that one poll takes: {@code --cqe_poll}. */
        default S pollBatch(int count) {
            return with(Flags.POLL_BATCH, count);
        }

        /** Both ends post: {@code -b}. */
        default S bidirectional() {
            return with(Flags.BIDIRECTIONAL, true);
        }

        /** Queue pairs in all: {@code -q}. */
        default S queuePairs(int count) {
            return with(Flags.QUEUE_PAIRS, count);
        }

        /** Threads on each end: {@code --threads}. */
        default S threads(int count) {
            return with(Flags.THREADS, count);
        }

        /** Work requests in flight on each queue pair: {@code -t}. */
        default S txDepth(int count) {
            return with(Flags.TX_DEPTH, count);
        }

        /** Signals at least every so many work requests: {@code -Q}. */
        default S cqModeration(int count) {
            return with(Flags.CQ_MOD, count);
        }

        /** Work requests in each post call: {@code -l}. */
        default S postList(int count) {
            return with(Flags.POST_LIST, count);
        }

        /** Paces the posts to so many Gb/s: {@code --rate_limit}. */
        default S gigabitsLimit(double perSecond) {
            return limit(perSecond, "g", "SW");
        }

        /**
         * Paces the posts to so many messages a second: {@code --rate_limit} with {@code
         * --rate_units p}.
         */
        default S messagesLimit(double perSecond) {
            return limit(perSecond, "p", "SW");
        }

        /** Sets each queue pair's static rate in Gb/s: {@code --rate_limit_type HW}. */
        default S hardwareGigabitsLimit(double perSecond) {
            return limit(perSecond, "g", "HW");
        }

        /** Fails the test below so many Gb/s: {@code -w}. */
        default S leastGigabits(double perSecond) {
            return common(with(Flags.GIGABITS, true)).with(Flags.LEAST_BANDWIDTH, perSecond);
        }

        /** Fails the test below so many messages a second: {@code -y}. */
        default S leastMessages(double perSecond) {
            return with(Flags.LEAST_MESSAGE_RATE, perSecond / 1e6);
        }

        private S limit(double rate, String units, String type) {
            S limited = common(with(Flags.RATE_LIMIT, rate)).with(Flags.RATE_UNITS, units);
            return common(limited).with(Flags.RATE_LIMIT_TYPE, type);
        }

        @SuppressWarnings("unchecked") // A changed copy has the class of this test.
        private Common<S> common(S copy) {
            return (Common<S>) copy;
        }
    }

    /** What all tests but the atomic ones have. */
    public interface Sizes<S extends TestSpec> extends Common<S> {
        /** The message size: {@code -s}. */
        default S size(long bytes) {
            return with(Flags.SIZE, bytes);
        }

        /** A row for each of these sizes, in ascending order: {@code -s} with a list. */
        @SuppressWarnings("unchecked") // Each kind of test has one class, which is S.
        default S sizes(long... bytes) {
            return (S)
                    TestSpec.of(
                            ((TestSpec) this)
                                    .settings()
                                    .with(Flags.SIZE, LongStream.of(bytes).boxed().toList()));
        }

        /** Every size from 2 bytes to 8 MiB: {@code -a}. */
        default S allSizes() {
            return with(Flags.ALL_SIZES, true);
        }
    }

    /** What all tests but write-lat have. */
    public interface Events<S extends TestSpec> extends Common<S> {
        /** Sleeps on completion events in place of polling: {@code -e}. */
        default S events() {
            return with(Flags.EVENTS, true);
        }
    }

    /** What the send tests have. */
    public interface Sends<S extends TestSpec> extends Inline<S>, Receives<S> {
        /** The transport: {@code -c}. */
        default S transport(Transport transport) {
            return with(Flags.CONNECTION, transport);
        }

        /** Every send carries immediate data: {@code --send_with_imm}. */
        default S immediateData() {
            return with(Flags.SEND_WITH_IMMEDIATE, true);
        }

        /** A thread's queue pairs share one receive queue: {@code --use-srq}. */
        default S sharedReceiveQueue() {
            return with(Flags.SHARED_RECEIVES, true);
        }
    }

    /** What the write tests have. */
    public interface Writes<S extends TestSpec> extends Inline<S> {
        /** Every write carries immediate data: {@code --write_with_imm}. */
        default S immediateData() {
            return with(Flags.WRITE_WITH_IMMEDIATE, true);
        }

        /** The transport: {@code -c}. */
        default S transport(Connected transport) {
            return with(Flags.CONNECTION, transport == Connected.RC ? Transport.RC : Transport.UC);
        }
    }

    /** What the send and write tests have. */
    public interface Inline<S extends TestSpec> extends Sizes<S> {
        /** Posts messages up to this size inline: {@code -I}. */
        default S inlineSize(int bytes) {
            return with(Flags.INLINE, bytes);
        }
    }

    /** What the tests with a ring of receive buffers have. */
    public interface Receives<S extends TestSpec> extends Common<S> {
        /** Receives, or slots for validated writes, on each queue pair: {@code -r}. */
        default S rxDepth(int count) {
            return with(Flags.RX_DEPTH, count);
        }
    }

    /** What send-bw and write-bw have. */
    public interface Streams<S extends TestSpec> extends Bandwidth<S>, Receives<S> {
        /** Receives in each post call: {@code --recv_post_list}. */
        default S receivePostList(int count) {
            return with(Flags.RECEIVE_POST_LIST, count);
        }

        /** Has the receiver spend this long on each message: {@code --recv-delay}. */
        default S receiveDelay(Duration delay) {
            return with(Flags.RECEIVE_DELAY, delay.toNanos());
        }

        /** Gathers each message from this many SGEs: {@code --sge}. */
        default S sges(int count) {
            return with(Flags.PIECES, count);
        }
    }

    /** What the read and atomic tests have. */
    public interface Fetches<S extends TestSpec> extends Events<S> {
        /** Reads or atomics outstanding: {@code -o}. */
        default S outstanding(int count) {
            return with(Flags.READS, count);
        }
    }

    /** What the atomic tests have. */
    public interface Atomics<S extends TestSpec> extends Fetches<S> {
        /** The operation: {@code -A}. */
        default S atomicType(AtomicType type) {
            return with(Flags.ATOMIC_TYPE, type);
        }
    }

    /** What the four latency tests have. */
    public interface Gap<S extends TestSpec> extends Common<S> {
        /** Waits so many microseconds before each request: {@code --latency_gap}. */
        default S gapMicros(int micros) {
            return with(Flags.LATENCY_GAP, micros);
        }
    }

    /** What read-lat and atomic-lat have. */
    public interface Schedule<S extends TestSpec> extends Gap<S> {
        /**
         * Posts on a fixed schedule, and times each request from its planned start: {@code --rate}.
         */
        default S rate(double perSecond) {
            return with(Flags.RATE, perSecond);
        }
    }
}
