package org.jperftest.spec;

import static org.jperftest.spec.Flag.Scope.CLIENT;
import static org.jperftest.spec.Flag.Scope.FOLLOWS;
import static org.jperftest.spec.Flag.Scope.OUTPUT;
import static org.jperftest.spec.Flag.Scope.OWN;
import static org.jperftest.spec.TestKind.ATOMIC_BW;
import static org.jperftest.spec.TestKind.ATOMIC_LAT;
import static org.jperftest.spec.TestKind.READ_BW;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.SEND_LAT;
import static org.jperftest.spec.TestKind.WRITE_BW;
import static org.jperftest.spec.TestKind.WRITE_LAT;

import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jperftest.channel.SideChannel;
import org.jperftest.result.Level;
import org.jperftest.spec.Flag.Scope;
import org.jperftest.spec.Syntax.Bytes;
import org.jperftest.spec.Syntax.Count;
import org.jperftest.spec.Syntax.Decimal;
import org.jperftest.spec.Syntax.OneOf;
import org.jperftest.spec.Syntax.Small;
import org.jperftest.spec.Syntax.Text;
import org.jperftest.spec.Syntax.Time;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** Every flag of the perftest tools, in the order of their help. */
public final class Flags {
    /** The most samples that -H and -U keep. */
    public static final int MAX_RAW_SAMPLES = 10_000_000;

    public static final int MAX_QUEUE_PAIRS = 16384;

    private static final Map<String, Flag<?>> ALL = new LinkedHashMap<>();
    private static final Set<TestKind> EVERY = EnumSet.allOf(TestKind.class);
    private static final Set<TestKind> BW = EnumSet.of(SEND_BW, WRITE_BW, READ_BW, ATOMIC_BW);
    private static final Set<TestKind> LAT = EnumSet.of(SEND_LAT, WRITE_LAT, READ_LAT, ATOMIC_LAT);
    private static final Set<TestKind> PUSHING = EnumSet.of(SEND_BW, WRITE_BW, SEND_LAT, WRITE_LAT);
    private static final Set<TestKind> STREAMING = EnumSet.of(SEND_BW, WRITE_BW);
    private static final double YEAR = 366 * 86_400;

    // Who runs where.
    public static final Flag<Boolean> SERVER =
            add(toggle("--server", OWN, "Wait for a client. That is also the meaning of no host."));
    public static final Flag<Boolean> LOOPBACK =
            add(toggle("--loopback", OWN, "Run both ends in this command."));
    public static final Flag<Integer> PORT =
            add(
                    Flag.of(
                            "--port -p PORT",
                            new Small(1, 65535),
                            18515,
                            OWN,
                            "The side channel's port (default 18515; a free one with"
                                    + " --loopback)."));
    public static final Flag<String> BIND =
            add(text("--bind ADDRESS", OWN, "The server listens only on this address."));
    public static final Flag<String> SOURCE_ADDRESS =
            add(
                    text(
                            "--bind_source_ip --source_ip -j ADDRESS",
                            OWN,
                            "This end's address for the side channel, and so for choosing its"
                                    + " device."));
    public static final Flag<Boolean> IPV6_ADDRESS =
            add(
                    toggle(
                            "--ipv6-addr",
                            OWN,
                            "Look up the IPv6 address of HOST. A literal needs no flag."));
    public static final Flag<Boolean> FRESH_SERVER =
            add(
                    toggle(
                            "--fresh-server",
                            OWN,
                            "Have `jperftest serve` run this test in a new JVM."));
    public static final Flag<String> DEVICE =
            add(
                    text(
                            "--ib-dev -d DEVICE",
                            OWN,
                            "The device (default: the one that has the side channel's address)."));
    public static final Flag<Integer> DEVICE_PORT =
            add(
                    Flag.of(
                            "--ib-port -i PORT",
                            new Small(1, 255),
                            1,
                            OWN,
                            "The device's port (default: chosen likewise)."));
    public static final Flag<Integer> GID_INDEX =
            add(
                    Flag.of(
                            "--gid-index -x INDEX",
                            new Small(0, 255),
                            0,
                            OWN,
                            "The GID table entry (default: none on InfiniBand; on RoCE the v2 entry"
                                    + " of the side channel's address)."));
    public static final Flag<Boolean> IPV6_GID =
            add(toggle("--ipv6", FOLLOWS, "On RoCE, choose among the IPv6 GIDs."));
    public static final Flag<String> REMOTE_DEVICE =
            add(
                    text(
                            "--remote-ib-dev DEVICE",
                            FOLLOWS,
                            "Choose the server's device from the client."));
    public static final Flag<Integer> REMOTE_DEVICE_PORT =
            add(
                    Flag.of(
                            "--remote-ib-port PORT",
                            new Small(1, 255),
                            1,
                            FOLLOWS,
                            "Likewise its port."));
    public static final Flag<Integer> REMOTE_GID_INDEX =
            add(
                    Flag.of(
                            "--remote-gid-index INDEX",
                            new Small(0, 255),
                            0,
                            FOLLOWS,
                            "Likewise its GID table entry."));
    public static final Flag<Boolean> RDMA_CM =
            add(
                    toggle(
                            "--rdma_cm -R",
                            CLIENT,
                            "Connect everything with rdma_cm. Both ends need it."));
    public static final Flag<Boolean> CM_SIDE_CHANNEL =
            add(
                    toggle(
                            "--comm_rdma_cm --com_rdma_cm -z",
                            OWN,
                            "Run only the side channel over rdma_cm. Both ends need it."));

    // The test.
    public static final Flag<Transport> CONNECTION =
            add(
                    Flag.of(
                            "--connection -c TYPE",
                            new OneOf<>(List.of(Transport.values())),
                            Transport.RC,
                            CLIENT,
                            "RC (default), UC (send, write) or UD (send)."));
    public static final Flag<Long> SIZE =
            add(
                    Flag.of(
                                    "--size -s BYTES",
                                    new Bytes(1, Integer.MAX_VALUE),
                                    65536L,
                                    CLIENT,
                                    "The message size, such as 4096 or 64K, or a list such as"
                                        + " 64,4K,1M (default 64K for bandwidth, 2 for latency, 8"
                                        + " for atomics).")
                            .byDefault(
                                    test ->
                                            test.kind().operation() == TestKind.Operation.ATOMIC
                                                    ? Long.BYTES
                                                    : test.kind().isLatency() ? 2L : 65536L));
    public static final Flag<Boolean> ALL_SIZES =
            add(
                    toggle("--all -a", CLIENT, "Every size from 2 bytes to 8 MiB, in place of -s.")
                            .onlyIn(EnumSet.complementOf(EnumSet.of(ATOMIC_BW, ATOMIC_LAT))));
    public static final Flag<Long> ITERATIONS =
            add(
                    Flag.of(
                                    "--iters -n COUNT",
                                    new Count(1, 1L << 44),
                                    1000L,
                                    CLIENT,
                                    "Messages per queue pair (default: half a second's worth for"
                                        + " bandwidth; for latency, or with a stock peer, 1000, and"
                                        + " 5000 in write-bw).")
                            .byDefault(test -> test.kind() == WRITE_BW ? 5000L : 1000L));
    public static final Flag<Duration> DURATION =
            add(
                    Flag.of(
                                    "--duration -D SECONDS",
                                    new Time(0.001, YEAR),
                                    Duration.ZERO,
                                    CLIENT,
                                    "Run for this long, in place of -n: seconds, or 90s, 30m, 12h.")
                            .byDefault(
                                    test -> Duration.ofSeconds(test.get(Flags.INFINITE) ? 5 : 0)));
    public static final Flag<Duration> MARGIN =
            add(
                    Flag.of(
                                    "--margin -f SECONDS",
                                    new Time(0, YEAR),
                                    Duration.ZERO,
                                    CLIENT,
                                    "With -D, the unmeasured time at each end (default: a quarter,"
                                            + " in whole seconds; none with --interval).")
                            .byDefault(
                                    test ->
                                            Duration.ofSeconds(
                                                    test.get(Flags.INFINITE)
                                                            ? 0
                                                            : test.get(DURATION).toSeconds() / 4)));
    public static final Flag<Boolean> INFINITE =
            add(
                    toggle(
                            "--run_infinitely",
                            CLIENT,
                            "Print a row every -D seconds (default 5) until interrupted."));
    public static final Flag<Boolean> BIDIRECTIONAL =
            add(
                    toggle(
                                    "--bidirectional -b",
                                    CLIENT,
                                    "Both ends post; the figures are their sum.")
                            .onlyIn(BW));
    public static final Flag<Boolean> REVERSED =
            add(toggle("--reversed", CLIENT, "The server posts, not the client."));
    public static final Flag<Integer> QUEUE_PAIRS =
            add(
                    Flag.of(
                                    "--qp -q COUNT",
                                    new Small(1, MAX_QUEUE_PAIRS),
                                    1,
                                    CLIENT,
                                    "Queue pairs in all (default: one per thread).")
                            .byDefault(test -> test.get(Flags.THREADS))
                            .onlyIn(BW));
    public static final Flag<Integer> THREADS =
            add(
                    Flag.of(
                                    "--threads COUNT",
                                    new Small(1, SideChannel.TOPICS - 1),
                                    1,
                                    CLIENT,
                                    "Threads on each end, each with its own queue pairs and"
                                            + " completion queues (default 1).")
                            .onlyIn(BW));
    public static final Flag<List<Integer>> CPUS =
            add(
                    Flag.of(
                            "--cpus LIST",
                            new Syntax.Cpus(),
                            List.of(),
                            OWN,
                            "Pin the threads to these processors in turn, such as 2,4-7. With"
                                    + " --loopback the server's come after the client's."));
    public static final Flag<List<Integer>> CORES =
            add(
                    Flag.of(
                            "--pin_cores LIST",
                            new Syntax.Cpus(),
                            List.of(),
                            OWN,
                            "Keep the threads within these processors."));
    public static final Flag<Integer> NUMA_NODE =
            add(
                    Flag.of(
                            "--numa_node NODE",
                            new Small(0, 1023),
                            0,
                            OWN,
                            "Put the threads and pools on this NUMA node (default: the"
                                    + " adapter's)."));
    public static final Flag<Boolean> NO_NUMA =
            add(
                    toggle(
                            "--disable_numa",
                            OWN,
                            "Leave the threads and pools where the kernel puts them."));
    public static final Flag<Boolean> WRITE_WITH_IMMEDIATE =
            add(
                    toggle(
                                    "--write_with_imm",
                                    CLIENT,
                                    "Every write carries immediate data, and so takes a receive.")
                            .onlyIn(EnumSet.of(WRITE_BW, WRITE_LAT)));
    public static final Flag<Boolean> SEND_WITH_IMMEDIATE =
            add(
                    toggle("--send_with_imm", CLIENT, "Every send carries immediate data.")
                            .onlyIn(EnumSet.of(SEND_BW, SEND_LAT)));
    public static final Flag<AtomicType> ATOMIC_TYPE =
            add(
                    Flag.of(
                                    "--atomic_type -A TYPE",
                                    new OneOf<>(List.of(AtomicType.values())),
                                    AtomicType.FETCH_AND_ADD,
                                    CLIENT,
                                    "FETCH_AND_ADD (default) or CMP_AND_SWAP.")
                            .onlyIn(EnumSet.of(ATOMIC_BW, ATOMIC_LAT)));
    public static final Flag<Level> VALIDATE =
            add(
                    Flag.of(
                            "--validate LEVEL",
                            new OneOf<>(List.of(Level.values())),
                            Level.AUTO,
                            CLIENT,
                            "auto (default) checks a counter at both ends of each message, and"
                                    + " compares its body whenever that does not lower the rate."
                                    + " sequence checks only the counters, full every byte of every"
                                    + " message; off is perftest's single buffer."));
    public static final Flag<Boolean> DATA_VALIDATION =
            add(toggle("--data_validation", OUTPUT, "The same as --validate full."));
    public static final Flag<Long> POOL_MEMORY =
            add(
                    Flag.of(
                            "--pool-memory BYTES",
                            new Bytes(1, 1L << 40),
                            256L << 20,
                            FOLLOWS,
                            "The cap on the pools (default 256M, or what the memlock limit"
                                    + " leaves)."));
    public static final Flag<Duration> WARMUP =
            add(
                    Flag.of(
                            "--warmup SECONDS",
                            new Time(0, 60),
                            Duration.ofSeconds(2),
                            FOLLOWS,
                            "The longest that the JIT's warm-up may take (default 2); 0 for"
                                    + " none."));
    public static final Flag<Boolean> WARM_LAP =
            add(
                    toggle(
                            "--perform_warm_up",
                            FOLLOWS,
                            "One unmeasured lap of the queues first, even with --warmup 0 or a"
                                + " stock peer (except in its send and ping-pong tests, which take"
                                + " no extra message)."));
    public static final Flag<Duration> TIMEOUT =
            add(
                    Flag.of(
                            "--timeout SECONDS",
                            new Time(1, YEAR),
                            Duration.ofSeconds(10),
                            OWN,
                            "The longest silence (default 10). A server waits for its client"
                                    + " without limit."));
    public static final Flag<Duration> WAIT_DESTROY =
            add(
                    Flag.of(
                            "--wait_destroy SECONDS",
                            new Time(0, YEAR),
                            Duration.ZERO,
                            OWN,
                            "Keep the queue pairs and regions for this long after the test."));
    public static final Flag<Integer> LATENCY_GAP =
            add(
                    Flag.of(
                                    "--latency_gap MICROS",
                                    new Small(0, 1_000_000),
                                    0,
                                    FOLLOWS,
                                    "Wait this long before each request. The wait is in no sample.")
                            .onlyIn(LAT));
    public static final Flag<Long> RECEIVE_DELAY =
            add(
                    Flag.of(
                                    "--recv-delay NANOS",
                                    new Count(0, 1_000_000_000),
                                    0L,
                                    FOLLOWS,
                                    "Make the receiver spend this long on each message, to show"
                                            + " back-pressure.")
                            .onlyIn(STREAMING));
    public static final Flag<Integer> ANNOUNCE =
            add(
                    Flag.of(
                                    "--announce COUNT",
                                    new Small(1, 16384),
                                    1,
                                    FOLLOWS,
                                    "Validated writes per announcement (default: by size, at most"
                                            + " 128; never over a quarter of the ring).")
                            .onlyIn(EnumSet.of(WRITE_BW)));
    public static final Flag<Integer> PIECES =
            add(
                    Flag.of(
                                    "--sge COUNT",
                                    new Small(1, 1024),
                                    1,
                                    FOLLOWS,
                                    "Gather each message from this many pieces, whatever the"
                                            + " device's limit.")
                            .onlyIn(STREAMING));
    public static final Flag<Double> RATE =
            add(
                    Flag.of(
                                    "--rate PER_SECOND",
                                    new Decimal(0.1, 1e9),
                                    0.0,
                                    FOLLOWS,
                                    "Post on a fixed schedule, and time each request from its"
                                            + " planned start.")
                            .onlyIn(EnumSet.of(READ_LAT, ATOMIC_LAT)));
    public static final Flag<Double> RATE_LIMIT =
            add(
                    Flag.of(
                                    "--rate_limit RATE",
                                    new Decimal(1e-6, 1e12),
                                    0.0,
                                    FOLLOWS,
                                    "The most that an end posts, in --rate_units.")
                            .onlyIn(BW));
    public static final Flag<String> RATE_UNITS =
            add(
                    Flag.of(
                                    "--rate_units UNIT",
                                    new OneOf<>(List.of("g", "M", "p")),
                                    "g",
                                    FOLLOWS,
                                    "g for Gb/s (default), M for MiB/s, p for messages per second.")
                            .onlyIn(BW));
    public static final Flag<String> RATE_LIMIT_TYPE =
            add(
                    Flag.of(
                                    "--rate_limit_type TYPE",
                                    new OneOf<>(List.of("SW", "HW")),
                                    "SW",
                                    FOLLOWS,
                                    "SW (default) paces the posts; HW sets each queue pair's static"
                                            + " rate.")
                            .onlyIn(BW));

    public static final Flag<Integer> BURST =
            add(
                    Flag.of(
                                    "--burst_size COUNT",
                                    new Small(1, Integer.MAX_VALUE),
                                    1,
                                    FOLLOWS,
                                    "With --rate_limit, each queue pair posts this many messages"
                                            + " together (default 1).")
                            .onlyIn(BW));

    // Queues.
    public static final Flag<Integer> TX_DEPTH =
            add(
                    Flag.of(
                                    "--tx-depth -t COUNT",
                                    new Small(1, 15000),
                                    128,
                                    FOLLOWS,
                                    "Requests in flight per queue pair (default 128, or -l if that"
                                            + " is more).")
                            .byDefault(test -> Math.max(128, test.get(Flags.POST_LIST)))
                            .idleIn(LAT));
    public static final Flag<Integer> RX_DEPTH =
            add(
                    Flag.of(
                                    "--rx-depth -r COUNT",
                                    new Small(1, 16384),
                                    512,
                                    FOLLOWS,
                                    "Receives, or slots for validated writes, per queue pair"
                                            + " (default 512; with validation, by -t and the"
                                            + " size).")
                            .byDefault(Flags::defaultRxDepth)
                            .idleIn(
                                    EnumSet.of(
                                            READ_BW, ATOMIC_BW, WRITE_LAT, READ_LAT, ATOMIC_LAT)));
    public static final Flag<Integer> CQ_MOD =
            add(
                    Flag.of(
                                    "--cq-mod -Q COUNT",
                                    new Small(1, 1024),
                                    100,
                                    FOLLOWS,
                                    "Signal at least every so many requests (default 100; 1 above 8"
                                            + " KiB).")
                            .idleIn(LAT));
    public static final Flag<Integer> POST_LIST =
            add(
                    Flag.of(
                                    "--post_list -l COUNT",
                                    new Small(1, 15000),
                                    1,
                                    FOLLOWS,
                                    "Requests per post call (default 1).")
                            .onlyIn(BW));
    public static final Flag<Integer> RECEIVE_POST_LIST =
            add(
                    Flag.of(
                                    "--recv_post_list COUNT",
                                    new Small(1, 16384),
                                    16,
                                    FOLLOWS,
                                    "Receives per post call (default 16; never over a quarter of"
                                            + " the ring).")
                            .onlyIn(BW)
                            .idleIn(EnumSet.of(READ_BW, ATOMIC_BW)));
    public static final Flag<Integer> INLINE =
            add(
                    Flag.of(
                                    "--inline_size -I BYTES",
                                    new Small(0, 1024),
                                    0,
                                    FOLLOWS,
                                    "Post messages up to this size inline (default 0 for bandwidth;"
                                        + " for latency perftest's for the adapter, about 220 on"
                                        + " ConnectX).")
                            .byDefault(Flags::defaultInline)
                            .onlyIn(PUSHING));
    public static final Flag<Integer> READS =
            add(
                    Flag.of(
                                    "--outs -o COUNT",
                                    new Small(1, 255),
                                    255,
                                    FOLLOWS,
                                    "Reads or atomics outstanding (default: the most that both ends"
                                            + " allow).")
                            .onlyIn(EnumSet.of(READ_BW, ATOMIC_BW, READ_LAT, ATOMIC_LAT)));
    public static final Flag<Boolean> EVENTS =
            add(
                    toggle(
                                    "--events -e",
                                    FOLLOWS,
                                    "Sleep on completion events in place of polling.")
                            .onlyIn(EnumSet.complementOf(EnumSet.of(WRITE_LAT))));
    public static final Flag<Boolean> SHARED_RECEIVES =
            add(
                    toggle(
                                    "--use-srq",
                                    FOLLOWS,
                                    "A thread's queue pairs share one receive queue of -r entries.")
                            .onlyIn(EnumSet.of(SEND_BW, SEND_LAT)));
    public static final Flag<Integer> POLL_BATCH =
            add(
                    Flag.of(
                                    "--cqe_poll COUNT",
                                    new Small(1, 65535),
                                    65535,
                                    FOLLOWS,
                                    "The most completions that one poll takes (default: all).")
                            .idleIn(LAT));
    public static final Flag<Integer> VECTOR =
            add(
                    Flag.of(
                                    "--vector -X NUMBER",
                                    new Small(0, 65535),
                                    0,
                                    OUTPUT,
                                    "Completion events always use vector 0.")
                            .idleIn(EVERY));
    public static final Flag<Integer> INLINE_RECEIVE =
            add(
                    Flag.of(
                                    "--inline_recv BYTES",
                                    new Small(0, 65535),
                                    0,
                                    OUTPUT,
                                    "The provider decides on inline receives.")
                            .idleIn(EVERY));
    public static final Flag<Boolean> FIXED_POLLING =
            add(
                    toggle("--disable_dynamic_polling", OUTPUT, "The size of a poll never changes.")
                            .idleIn(EVERY));
    public static final Flag<Boolean> NO_LOCK =
            add(
                    toggle("--no_lock", OUTPUT, "Only --threads gives queue pairs a thread domain.")
                            .idleIn(EVERY));
    public static final Flag<Boolean> IN_ORDER =
            add(
                    toggle(
                            "--no_enhanced_reorder --no_ddp",
                            OUTPUT,
                            "Give it if a stock server has it. We always place in order."));
    public static final Flag<Boolean> VALIDATION_DEBUG =
            add(
                    toggle(
                                    "--data_validation_debug",
                                    OUTPUT,
                                    "The first bad message is always described.")
                            .idleIn(EVERY));
    public static final Flag<Boolean> OLD_POST_SEND =
            add(
                    toggle("--use_old_post_send", OUTPUT, "Posting always uses ibv_post_send.")
                            .idleIn(EVERY));

    // The path.
    public static final Flag<Integer> MTU =
            add(
                    Flag.of(
                            "--mtu -m BYTES",
                            new OneOf<>(List.of(256, 512, 1024, 2048, 4096)),
                            4096,
                            OWN,
                            "256 to 4096 (default: the port's). The smaller of the two ends'"
                                    + " counts."));
    public static final Flag<Integer> SERVICE_LEVEL =
            add(
                    Flag.of(
                            "--sl -S LEVEL",
                            new Small(0, 15),
                            0,
                            FOLLOWS,
                            "The service level (default 0)."));
    public static final Flag<Integer> TRAFFIC_CLASS =
            add(
                    Flag.of(
                            "--tclass CLASS",
                            new Small(0, 255),
                            0,
                            FOLLOWS,
                            "The traffic class in the GRH (default 0)."));
    public static final Flag<Integer> TYPE_OF_SERVICE =
            add(
                    Flag.of(
                            "--tos -T VALUE",
                            new Small(0, 255),
                            0,
                            FOLLOWS,
                            "With -R, the IP type of service."));
    public static final Flag<Integer> ACK_TIMEOUT =
            add(
                    Flag.of(
                            "--qp-timeout -u POWER",
                            new Small(0, 31),
                            14,
                            FOLLOWS,
                            "Wait 4.096 us times 2 to this power for an acknowledgement (default"
                                    + " 14)."));
    public static final Flag<Integer> RETRY_COUNT =
            add(
                    Flag.of(
                            "--retry_count COUNT",
                            new Small(0, 7),
                            7,
                            FOLLOWS,
                            "How often an unacknowledged request is sent again (default 7)."));
    public static final Flag<List<Integer>> FLOW_LABELS =
            add(
                    Flag.of(
                            "--flow_label LIST",
                            new Syntax.Numbers(0, 0xfffff),
                            List.of(0),
                            FOLLOWS,
                            "The flow labels in the GRH, for the queue pairs in turn."));
    public static final Flag<Integer> HOP_LIMIT =
            add(
                    Flag.of(
                            "--hop_limit -L COUNT",
                            new Small(0, 255),
                            255,
                            FOLLOWS,
                            "The hop limit in the GRH (default 255)."));
    public static final Flag<Integer> DESTINATION_LID =
            add(
                    Flag.of(
                            "--dlid LID",
                            new Small(0, 65535),
                            0,
                            OWN,
                            "Send to this LID, not to the one that the peer names."));
    public static final Flag<String> FORCE_LINK =
            add(
                    Flag.of(
                                    "--force-link LAYER",
                                    new OneOf<>(List.of("IB", "Ethernet")),
                                    "",
                                    OUTPUT,
                                    "The port's own link layer always counts.")
                            .idleIn(EVERY));
    public static final Flag<Integer> PARTITION =
            add(
                    Flag.of(
                            "--pkey_index INDEX",
                            new Small(0, 65535),
                            0,
                            OWN,
                            "The partition key table entry (default 0)."));

    // Memory.
    public static final Flag<Boolean> REGION_PER_QP =
            add(toggle("--mr_per_qp", FOLLOWS, "Register each queue pair's pools separately."));
    public static final Flag<Boolean> HUGE_PAGES =
            add(toggle("--use_hugepages", OWN, "Put the pools in reserved huge pages."));
    public static final Flag<Boolean> ON_DEMAND =
            add(toggle("--odp", OWN, "Register the pools for on-demand paging."));
    public static final Flag<String> MAPPED_FILE =
            add(text("--mmap FILE", OWN, "Map the pools from this file, and so overwrite it."));
    public static final Flag<Long> MAPPED_OFFSET =
            add(
                    Flag.of(
                            "--mmap-offset BYTES",
                            new Bytes(0, 1L << 60),
                            0L,
                            OWN,
                            "Where in that file they start (default 0)."));
    public static final Flag<String> PAYLOAD_FILE =
            add(
                    text(
                            "--payload_file_path FILE",
                            OWN,
                            "Fill the messages with this file's 32-bit words, such as"
                                    + " 0xaaaaaaaa,0xbbbbbbbb."));
    public static final Flag<Boolean> STRICT_ORDERING =
            add(
                    toggle(
                            "--disable_pcie_relaxed",
                            FOLLOWS,
                            "Register memory without relaxed ordering."));

    // Output.
    public static final Flag<Boolean> GIGABITS =
            add(toggle("--report_gbits", OUTPUT, "Print Gb/s, not MiB/s.").idleIn(LAT));
    public static final Flag<Boolean> BOTH_DIRECTIONS =
            add(
                    toggle("--report-both", OUTPUT, "With -b, also print each direction by itself.")
                            .onlyIn(BW));
    public static final Flag<Boolean> CYCLES =
            add(
                    toggle(
                                    "--report-cycles -C",
                                    OUTPUT,
                                    "Print times in cycles of the processor's stated frequency.")
                            .onlyIn(LAT));
    public static final Flag<Boolean> NO_PEAK =
            add(toggle("--noPeak -N", OUTPUT, "Print 0.00 as the peak.").onlyIn(BW));
    public static final Flag<Boolean> CPU_LOAD =
            add(toggle("--cpu_util", OUTPUT, "Add a column with the whole machine's load."));
    public static final Flag<String> ONE_NUMBER =
            add(
                    Flag.of(
                            "--output FIGURE",
                            new OneOf<>(List.of("bandwidth", "message_rate", "latency")),
                            "",
                            OUTPUT,
                            "Print only one number per size: bandwidth, message_rate or latency."));
    public static final Flag<String> JSON =
            add(text("--json FILE", OUTPUT, "Write the full result."));
    public static final Flag<Boolean> STOCK_JSON =
            add(toggle("--out_json", OUTPUT, "Write perftest's JSON, with the last size's row."));
    public static final Flag<String> STOCK_JSON_FILE =
            add(
                    Flag.of(
                            "--out_json_file FILE",
                            new Text(),
                            "perftest_out.json",
                            OUTPUT,
                            "Where --out_json writes (default perftest_out.json)."));
    public static final Flag<Boolean> SORTED_SAMPLES =
            add(
                    toggle(
                                    "--report-histogram --report-histogrm -H",
                                    OUTPUT,
                                    "Print every sample, sorted; at most 10,000,000.")
                            .onlyIn(LAT));
    public static final Flag<Boolean> UNSORTED_SAMPLES =
            add(
                    toggle(
                                    "--report-unsorted -U",
                                    OUTPUT,
                                    "Print every sample, in order; at most 10,000,000.")
                            .onlyIn(LAT));
    public static final Flag<String> HISTOGRAM_LOG =
            add(
                    text(
                            "--hlog FILE",
                            OUTPUT,
                            "Write an HdrHistogram interval log, in nanoseconds, one line a"
                                    + " second."));
    public static final Flag<Boolean> PERCENTILES =
            add(
                    toggle(
                            "--percentiles",
                            OUTPUT,
                            "Print a ladder of latency percentiles on stderr."));
    public static final Flag<String> COUNTERS =
            add(
                    text(
                            "--report-counters -W NAMES",
                            OUTPUT,
                            "Print the change in these port counters, such as"
                                    + " counters/port_xmit_data."));
    public static final Flag<Double> LEAST_BANDWIDTH =
            add(
                    Flag.of(
                                    "--limit_bw -w RATE",
                                    new Decimal(0, 1e12),
                                    0.0,
                                    OUTPUT,
                                    "Exit 4 unless the average reaches this, in the printed unit"
                                        + " (with -a, at some size; with --run_infinitely, in every"
                                        + " period).")
                            .onlyIn(BW));
    public static final Flag<Double> LEAST_MESSAGE_RATE =
            add(
                    Flag.of(
                                    "--limit_msgrate -y MPPS",
                                    new Decimal(0, 1e12),
                                    0.0,
                                    OUTPUT,
                                    "The same for the message rate, in millions a second.")
                            .onlyIn(BW));
    public static final Flag<List<Limit>> MIN =
            add(
                    Flag.of(
                            "--min NAME=VALUE",
                            new Syntax.Limits(true),
                            List.of(),
                            OUTPUT,
                            "Exit 4 below this, on both ends: bandwidth or interval-bandwidth, in"
                                    + " Gb/s or percent of the port's rate, or rate. Can be"
                                    + " repeated."));
    public static final Flag<List<Limit>> MAX =
            add(
                    Flag.of(
                            "--max NAME=VALUE",
                            new Syntax.Limits(false),
                            List.of(),
                            OUTPUT,
                            "Exit 4 above this: p50, p99, p99.9 or latency, such as p99=3us; loss;"
                                    + " port-errors. Can be repeated."));
    public static final Flag<String> JUNIT =
            add(text("--junit FILE", OUTPUT, "Write the verdict and each limit as JUnit XML."));
    public static final Flag<Duration> INTERVAL =
            add(
                    Flag.of(
                            "--interval SECONDS",
                            new Time(0.1, 86_400),
                            Duration.ofSeconds(1),
                            OUTPUT,
                            "Sample the running test this often, with a line on stderr for each."));
    public static final Flag<String> CSV =
            add(
                    text(
                            "--csv FILE",
                            OUTPUT,
                            "Write a line for each interval (default 1 s) as the run goes."));
    public static final Flag<Boolean> CPU_FREQUENCY =
            add(
                    toggle(
                                    "--CPU-freq -F",
                                    OUTPUT,
                                    "The clock does not depend on the processor's frequency.")
                            .idleIn(EVERY));

    private static final List<Flag<?>> NOT_IN_STOCK =
            List.of(
                    SERVER,
                    LOOPBACK,
                    BIND,
                    FRESH_SERVER,
                    REMOTE_DEVICE,
                    REMOTE_DEVICE_PORT,
                    REMOTE_GID_INDEX,
                    THREADS,
                    CPUS,
                    VALIDATE,
                    POOL_MEMORY,
                    WARMUP,
                    TIMEOUT,
                    RECEIVE_DELAY,
                    ANNOUNCE,
                    PIECES,
                    RATE,
                    JSON,
                    HISTOGRAM_LOG,
                    PERCENTILES,
                    MIN,
                    MAX,
                    JUNIT,
                    INTERVAL,
                    CSV);

    /** The operation of the atomic tests, by perftest's names. */
    public enum AtomicType {
        FETCH_AND_ADD,
        CMP_AND_SWAP
    }

    private Flags() {}

    public static Collection<Flag<?>> all() {
        return Collections.unmodifiableCollection(ALL.values());
    }

    /** Whether perftest has the flag too. */
    public static boolean isStock(Flag<?> flag) {
        return NOT_IN_STOCK.stream().noneMatch(own -> own.name().equals(flag.name()));
    }

    /** The flag with this long name, given without its dashes. */
    public static @Nullable Flag<?> named(String name) {
        return ALL.get(name);
    }

    /** perftest's, which fill whole cache lines of an mlx5 work request. */
    private static int defaultInline(Settings test) {
        return switch (test.kind()) {
            case WRITE_LAT -> 220;
            case SEND_LAT -> test.get(CONNECTION) == Transport.UD ? 188 : 236;
            default -> 0;
        };
    }

    /** A validated message holds its slot until it is checked, so a deep -t needs a deeper ring. */
    private static int defaultRxDepth(Settings test) {
        boolean follows = STREAMING.contains(test.kind()) && test.get(VALIDATE) != Level.OFF;
        return follows ? Math.clamp(4L * test.get(TX_DEPTH), 512, 16384) : 512;
    }

    private static Flag<Boolean> toggle(String usage, Scope scope, String help) {
        return Flag.of(usage, new Syntax.Switch(), false, scope, help);
    }

    private static Flag<String> text(String usage, Scope scope, String help) {
        return Flag.of(usage, new Text(), "", scope, help);
    }

    private static <T> Flag<T> add(Flag<T> flag) {
        ALL.put(flag.name(), flag);
        return flag;
    }
}
