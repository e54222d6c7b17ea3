package org.jperftest.spec;

import static org.jperftest.spec.Flag.Scope.CLIENT;
import static org.jperftest.spec.Flag.Scope.FOLLOWS;
import static org.jperftest.spec.Flag.Scope.OUTPUT;
import static org.jperftest.spec.Flag.Scope.OWN;
import static org.jperftest.spec.Flag.Trait.ALWAYS_RECORDED;
import static org.jperftest.spec.Flag.Trait.CHOOSES_ENDS;
import static org.jperftest.spec.Flag.Trait.CHOSEN_BY_CM;
import static org.jperftest.spec.Flag.Trait.IGNORED_ELSEWHERE;
import static org.jperftest.spec.Flag.Trait.IN_PROBE;
import static org.jperftest.spec.Flag.Trait.LENGTH;
import static org.jperftest.spec.Flag.Trait.NEEDS_GID;
import static org.jperftest.spec.Flag.Trait.NOT_IN_SWEEP;
import static org.jperftest.spec.Flag.Trait.NOT_IN_WARM_UP;
import static org.jperftest.spec.Flag.Trait.NOT_RECORDED;
import static org.jperftest.spec.Flag.Trait.OURS;
import static org.jperftest.spec.Flag.Trait.PER_NODE;
import static org.jperftest.spec.Flag.Trait.QUIETLY_IDLE;
import static org.jperftest.spec.Flag.Trait.REPEATABLE;
import static org.jperftest.spec.Flag.Trait.USES_CM;
import static org.jperftest.spec.Syntax.bytes;
import static org.jperftest.spec.Syntax.count;
import static org.jperftest.spec.Syntax.decimal;
import static org.jperftest.spec.Syntax.oneOf;
import static org.jperftest.spec.Syntax.small;
import static org.jperftest.spec.Syntax.time;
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
import org.jperftest.result.Level;
import org.jperftest.verbs.Transport;
import org.jspecify.annotations.Nullable;

/**
 * Every flag of the perftest tools, in the order of their help. A flag is one row, with all of its
 * properties.
 */
public final class Flags {
    /** The most samples that -H and -U keep. */
    public static final int MAX_RAW_SAMPLES = 10_000_000;

    public static final int MAX_QUEUE_PAIRS = 16384;

    public static final int MAX_THREADS = 256;

    private static final Map<String, Flag<?>> ALL = new LinkedHashMap<>();
    private static final Set<TestKind> EVERY = EnumSet.allOf(TestKind.class);
    private static final Set<TestKind> BW = EnumSet.of(SEND_BW, WRITE_BW, READ_BW, ATOMIC_BW);
    private static final Set<TestKind> LAT = EnumSet.of(SEND_LAT, WRITE_LAT, READ_LAT, ATOMIC_LAT);
    private static final Set<TestKind> PUSHING = EnumSet.of(SEND_BW, WRITE_BW, SEND_LAT, WRITE_LAT);
    private static final Set<TestKind> STREAMING = EnumSet.of(SEND_BW, WRITE_BW);
    private static final EnumSet<TestKind> ATOMICS = EnumSet.of(ATOMIC_BW, ATOMIC_LAT);
    private static final double YEAR = 366 * 86_400;

    public static final Flag<Boolean> SERVER =
            toggle("--server", OWN)
                    .opensTopic("Where it runs")
                    .with(OURS, NOT_RECORDED, CHOOSES_ENDS, NOT_IN_SWEEP)
                    .help("Wait for a client. That is also the meaning of no host.");
    public static final Flag<Boolean> LOOPBACK =
            toggle("--loopback", OWN)
                    .with(OURS, NOT_RECORDED, CHOOSES_ENDS, NOT_IN_SWEEP)
                    .help("Run both ends in this command.");
    public static final Flag<Integer> PORT =
            flag("--port -p PORT", small(1, 65535), 18515, OWN)
                    .with(NOT_RECORDED, PER_NODE)
                    .help("The side channel's port (default 18515; a free one with --loopback).");
    public static final Flag<String> BIND =
            text("--bind ADDRESS", OWN)
                    .with(OURS, NOT_RECORDED, PER_NODE, NOT_IN_SWEEP)
                    .help("The server listens only on this address.");
    public static final Flag<String> SOURCE_ADDRESS =
            text("--bind_source_ip --source_ip -j ADDRESS", OWN)
                    .with(NOT_RECORDED)
                    .help(
                            "This end's address for the side channel, and so for choosing its"
                                    + " device.");
    public static final Flag<Boolean> IPV6_ADDRESS =
            toggle("--ipv6-addr", OWN)
                    .with(NOT_RECORDED)
                    .help("Look up the IPv6 address of HOST. A literal needs no flag.");
    public static final Flag<Boolean> FRESH_SERVER =
            toggle("--fresh-server", OWN)
                    .with(OURS, NOT_RECORDED, CHOOSES_ENDS, NOT_IN_SWEEP)
                    .help("Have `jperftest serve` run this test in a new JVM.");
    public static final Flag<String> DEVICE =
            text("--ib-dev -d DEVICE", OWN)
                    .with(ALWAYS_RECORDED, PER_NODE)
                    .help("The device (default: the one that has the side channel's address).");
    public static final Flag<Integer> DEVICE_PORT =
            flag("--ib-port -i PORT", small(1, 255), 1, OWN)
                    .with(ALWAYS_RECORDED, CHOSEN_BY_CM, PER_NODE)
                    .help("The device's port (default: chosen likewise).");
    public static final Flag<Integer> GID_INDEX =
            flag("--gid-index -x INDEX", small(0, 255), 0, OWN)
                    .with(CHOSEN_BY_CM, PER_NODE)
                    .help(
                            "The GID table entry (default: none on InfiniBand; on RoCE the v2 entry"
                                    + " of the side channel's address).");
    public static final Flag<Boolean> IPV6_GID =
            toggle("--ipv6", FOLLOWS)
                    .yieldsTo(GID_INDEX)
                    .with(NEEDS_GID)
                    .help("On RoCE, choose among the IPv6 GIDs.");
    public static final Flag<String> REMOTE_DEVICE =
            text("--remote-ib-dev DEVICE", FOLLOWS)
                    .choosesOnServer(DEVICE)
                    .help("Choose the server's device from the client.");
    public static final Flag<Integer> REMOTE_DEVICE_PORT =
            flag("--remote-ib-port PORT", small(1, 255), 1, FOLLOWS)
                    .choosesOnServer(DEVICE_PORT)
                    .help("Likewise its port.");
    public static final Flag<Integer> REMOTE_GID_INDEX =
            flag("--remote-gid-index INDEX", small(0, 255), 0, FOLLOWS)
                    .choosesOnServer(GID_INDEX)
                    .help("Likewise its GID table entry.");
    public static final Flag<Boolean> RDMA_CM =
            toggle("--rdma_cm -R", CLIENT)
                    .overrides(IPV6_GID)
                    .with(ALWAYS_RECORDED, USES_CM, IN_PROBE)
                    .help("Connect everything with rdma_cm. Both ends need it.");
    public static final Flag<Boolean> CM_SIDE_CHANNEL =
            toggle("--comm_rdma_cm --com_rdma_cm -z", OWN)
                    .with(ALWAYS_RECORDED, USES_CM, IN_PROBE)
                    .help("Run only the side channel over rdma_cm. Both ends need it.");
    public static final Flag<Transport> CONNECTION =
            flag("--connection -c TYPE", oneOf(Transport.values()), Transport.RC, CLIENT)
                    .opensTopic("The test")
                    .with(ALWAYS_RECORDED)
                    .help("RC (default), UC (send, write) or UD (send).");
    public static final Flag<List<Long>> SIZE =
            flag("--size -s BYTES", bytes(1, Integer.MAX_VALUE).list(256), List.of(65536L), CLIENT)
                    .byDefault(Flags::defaultSize)
                    .with(ALWAYS_RECORDED)
                    .help(
                            "The message size, such as 4096 or 64K, or a list such as 64,4K,1M"
                                + " (default 64K for bandwidth, 2 for latency, 8 for atomics).");
    public static final Flag<Boolean> ALL_SIZES =
            toggle("--all -a", CLIENT)
                    .onlyIn(EnumSet.complementOf(ATOMICS))
                    .with(ALWAYS_RECORDED)
                    .help("Every size from 2 bytes to 8 MiB, in place of -s.");
    public static final Flag<Long> ITERATIONS =
            flag("--iters -n COUNT", count(1, 1L << 44), 1000L, CLIENT)
                    .byDefault(test -> test.kind() == WRITE_BW ? 5000L : 1000L)
                    .with(ALWAYS_RECORDED, LENGTH)
                    .help(
                            "Messages per queue pair (default: half a second's worth for bandwidth;"
                                    + " for latency, or with a stock peer, 1000, and 5000 in"
                                    + " write-bw).");
    public static final Flag<Duration> DURATION =
            flag("--duration -D SECONDS", time(0.001, YEAR), Duration.ZERO, CLIENT)
                    .byDefault(test -> Duration.ofSeconds(test.get(Flags.INFINITE) ? 5 : 0))
                    .with(ALWAYS_RECORDED, LENGTH, IN_PROBE)
                    .help("Run for this long, in place of -n: seconds, or 90s, 30m, 12h.");
    public static final Flag<Duration> MARGIN =
            flag("--margin -f SECONDS", time(0, YEAR), Duration.ZERO, CLIENT)
                    .byDefault(Flags::defaultMargin)
                    .needs(DURATION)
                    .with(ALWAYS_RECORDED, LENGTH, IN_PROBE)
                    .help(
                            "With -D, the unmeasured time at each end (default: a quarter, in whole"
                                    + " seconds; none with --interval).");
    public static final Flag<Boolean> INFINITE =
            toggle("--run_infinitely", CLIENT)
                    .overrides(MARGIN)
                    .with(ALWAYS_RECORDED, LENGTH, NOT_IN_SWEEP)
                    .help("Print a row every -D seconds (default 5) until interrupted.");
    public static final Flag<Boolean> BIDIRECTIONAL =
            toggle("--bidirectional -b", CLIENT)
                    .onlyIn(BW)
                    .with(ALWAYS_RECORDED)
                    .help("Both ends post; the figures are their sum.");
    public static final Flag<Boolean> REVERSED =
            toggle("--reversed", CLIENT)
                    .with(ALWAYS_RECORDED, CHOOSES_ENDS)
                    .help("The server posts, not the client.");
    public static final Flag<Integer> QUEUE_PAIRS =
            flag("--qp -q COUNT", small(1, MAX_QUEUE_PAIRS), 1, CLIENT)
                    .byDefault(test -> test.get(Flags.THREADS))
                    .onlyIn(BW)
                    .neutralAt(1)
                    .with(ALWAYS_RECORDED)
                    .help("Queue pairs in all (default: one per thread).");
    public static final Flag<Integer> THREADS =
            flag("--threads COUNT", small(1, MAX_THREADS), 1, CLIENT)
                    .onlyIn(BW)
                    .with(OURS, ALWAYS_RECORDED, NOT_IN_WARM_UP)
                    .help(
                            "Threads on each end, each with its own queue pairs and completion"
                                    + " queues (default 1).");
    public static final Flag<List<Integer>> CPUS =
            flag("--cpus LIST", Syntax.CPUS, List.of(), OWN)
                    .with(OURS, PER_NODE)
                    .help(
                            "Pin the threads to these processors in turn, such as 2,4-7. With"
                                    + " --loopback the server's come after the client's.");
    public static final Flag<List<Integer>> CORES =
            flag("--pin_cores LIST", Syntax.CPUS, List.of(), OWN)
                    .excludes(CPUS)
                    .help("Keep the threads within these processors.");
    public static final Flag<Integer> NUMA_NODE =
            flag("--numa_node NODE", small(0, 1023), 0, OWN)
                    .excludes(CPUS, CORES)
                    .help("Put the threads and pools on this NUMA node (default: the adapter's).");
    public static final Flag<Boolean> NO_NUMA =
            toggle("--disable_numa", OWN)
                    .overrides(NUMA_NODE)
                    .help("Leave the threads and pools where the kernel puts them.");
    public static final Flag<Boolean> WRITE_WITH_IMMEDIATE =
            toggle("--write_with_imm", CLIENT)
                    .onlyIn(EnumSet.of(WRITE_BW, WRITE_LAT))
                    .help("Every write carries immediate data, and so takes a receive.");
    public static final Flag<Boolean> SEND_WITH_IMMEDIATE =
            toggle("--send_with_imm", CLIENT)
                    .onlyIn(EnumSet.of(SEND_BW, SEND_LAT))
                    .help("Every send carries immediate data.");
    public static final Flag<AtomicType> ATOMIC_TYPE =
            flag(
                            "--atomic_type -A TYPE",
                            oneOf(AtomicType.values()),
                            AtomicType.FETCH_AND_ADD,
                            CLIENT)
                    .onlyIn(ATOMICS)
                    .with(ALWAYS_RECORDED)
                    .help("FETCH_AND_ADD (default) or CMP_AND_SWAP.");
    public static final Flag<Level> VALIDATE =
            flag("--validate LEVEL", oneOf(Level.values()), Level.AUTO, CLIENT)
                    .byDefault(test -> test.get(Flags.DATA_VALIDATION) ? Level.FULL : Level.AUTO)
                    .with(OURS, ALWAYS_RECORDED, IN_PROBE)
                    .help(
                            "auto (default) checks a counter at both ends of each message, and"
                                    + " compares its body whenever that does not lower the rate."
                                    + " sequence checks only the counters, full every byte of every"
                                    + " message; off is perftest's single buffer.");
    public static final Flag<Integer> COMPARE_THREADS =
            flag("--compare-threads COUNT", small(0, MAX_THREADS), 0, OWN)
                    .onlyIn(EnumSet.of(SEND_BW, WRITE_BW, READ_BW))
                    .with(OURS, PER_NODE)
                    .help(
                            "Under auto, further threads that compare bodies for each polling"
                                    + " thread (default: by the spare cores, at most 6).");
    public static final Flag<Boolean> DATA_VALIDATION =
            toggle("--data_validation", OUTPUT).help("The same as --validate full.");
    public static final Flag<Long> POOL_MEMORY =
            flag("--pool-memory BYTES", bytes(1, 1L << 40), 256L << 20, FOLLOWS)
                    .with(OURS, ALWAYS_RECORDED)
                    .help("The cap on the pools (default 256M, or what the memlock limit leaves).");
    public static final Flag<Duration> WARMUP =
            flag("--warmup SECONDS", time(0, 60), Duration.ofSeconds(2), FOLLOWS)
                    .byDefault(test -> Duration.ofSeconds(test.usesGpu() ? 8 : 2))
                    .with(OURS, ALWAYS_RECORDED, IN_PROBE)
                    .help(
                            "The longest that the JIT's warm-up may take (default 2, and 8 on a"
                                    + " GPU); 0 for none.");
    public static final Flag<Boolean> WARM_LAP =
            toggle("--perform_warm_up", FOLLOWS)
                    .with(ALWAYS_RECORDED)
                    .help(
                            "One unmeasured lap of the queues first, even with --warmup 0 or a"
                                + " stock peer (except in its send and ping-pong tests, which take"
                                + " no extra message).");
    public static final Flag<Duration> TIMEOUT =
            flag("--timeout SECONDS", time(1, YEAR), Duration.ofSeconds(10), OWN)
                    .with(OURS, NOT_RECORDED, IN_PROBE)
                    .help(
                            "The longest silence (default 10). A server waits for its client"
                                    + " without limit.");
    public static final Flag<Duration> WAIT_DESTROY =
            flag("--wait_destroy SECONDS", time(0, YEAR), Duration.ZERO, OWN)
                    .with(NOT_RECORDED)
                    .help("Keep the queue pairs and regions for this long after the test.");
    public static final Flag<Integer> LATENCY_GAP =
            flag("--latency_gap MICROS", small(0, 1_000_000), 0, FOLLOWS)
                    .onlyIn(LAT)
                    .neutralAt(0)
                    .help("Wait this long before each request. The wait is in no sample.");
    public static final Flag<Long> RECEIVE_DELAY =
            flag("--recv-delay NANOS", count(0, 1_000_000_000), 0L, FOLLOWS)
                    .onlyIn(STREAMING)
                    .with(OURS, ALWAYS_RECORDED, NOT_IN_WARM_UP)
                    .help(
                            "Make the receiver spend this long on each message, to show"
                                    + " back-pressure.");
    public static final Flag<Integer> ANNOUNCE =
            flag("--announce COUNT", small(1, 16384), 1, FOLLOWS)
                    .onlyIn(EnumSet.of(WRITE_BW))
                    .excludes(WRITE_WITH_IMMEDIATE)
                    .with(OURS)
                    .help(
                            "Validated writes per announcement (default: by size, at most 128;"
                                    + " never over a quarter of the ring).");
    public static final Flag<Integer> SGES =
            flag("--sge COUNT", small(1, 1024), 1, FOLLOWS)
                    .onlyIn(STREAMING)
                    .with(OURS, ALWAYS_RECORDED)
                    .help(
                            "Gather each message from this many pieces, whatever the device's"
                                    + " limit.");
    public static final Flag<Double> RATE =
            flag("--rate PER_SECOND", decimal(0.1, 1e9), 0.0, FOLLOWS)
                    .onlyIn(EnumSet.of(READ_LAT, ATOMIC_LAT))
                    .excludes(LATENCY_GAP)
                    .with(OURS, IN_PROBE)
                    .help(
                            "Post on a fixed schedule, and time each request from its planned"
                                    + " start.");
    public static final Flag<Double> RATE_LIMIT =
            flag("--rate_limit RATE", decimal(1e-6, 1e12), 0.0, FOLLOWS)
                    .onlyIn(BW)
                    .with(IGNORED_ELSEWHERE)
                    .help("The most that an end posts, in --rate_units.");
    public static final Flag<String> RATE_UNITS =
            flag("--rate_units UNIT", oneOf("g", "M", "p"), "g", FOLLOWS)
                    .onlyIn(BW)
                    .needs(RATE_LIMIT)
                    .with(IGNORED_ELSEWHERE)
                    .help("g for Gb/s (default), M for MiB/s, p for messages per second.");
    public static final Flag<String> RATE_LIMIT_TYPE =
            flag("--rate_limit_type TYPE", oneOf("SW", "HW"), "SW", FOLLOWS)
                    .onlyIn(BW)
                    .needs(RATE_LIMIT)
                    .with(IGNORED_ELSEWHERE)
                    .help("SW (default) paces the posts; HW sets each queue pair's static rate.");
    public static final Flag<Integer> BURST =
            flag("--burst_size COUNT", small(1, Integer.MAX_VALUE), 1, FOLLOWS)
                    .onlyIn(BW)
                    .needs(RATE_LIMIT)
                    .with(IGNORED_ELSEWHERE, NOT_IN_WARM_UP)
                    .help(
                            "With --rate_limit, each queue pair posts this many messages together"
                                    + " (default 1).");
    public static final Flag<Integer> TX_DEPTH =
            flag("--tx-depth -t COUNT", small(1, 15000), 128, FOLLOWS)
                    .byDefault(test -> Math.max(128, test.get(Flags.POST_LIST)))
                    .idleIn(LAT)
                    .opensTopic("Queues")
                    .with(ALWAYS_RECORDED, QUIETLY_IDLE)
                    .help(
                            "Requests in flight per queue pair (default 128, or -l if that is"
                                    + " more).");
    public static final Flag<Integer> RX_DEPTH =
            flag("--rx-depth -r COUNT", small(1, 16384), 512, FOLLOWS)
                    .byDefault(Flags::defaultRxDepth)
                    .idleIn(EnumSet.of(READ_BW, ATOMIC_BW, WRITE_LAT, READ_LAT, ATOMIC_LAT))
                    .with(ALWAYS_RECORDED, QUIETLY_IDLE)
                    .help(
                            "Receives, or slots for validated writes, per queue pair (default 512;"
                                    + " with validation, by -t and the size).");
    public static final Flag<Integer> CQ_MOD =
            flag("--cq-mod -Q COUNT", small(1, 1024), 100, FOLLOWS)
                    .idleIn(LAT)
                    .with(QUIETLY_IDLE)
                    .help(
                            "Signal at least every so many requests (default 100; 1 above 8 KiB;"
                                + " from 2 to 8 KiB, each 64 KiB of validated sends or writes).");
    public static final Flag<Integer> POST_LIST =
            flag("--post_list -l COUNT", small(1, 15000), 1, FOLLOWS)
                    .onlyIn(BW)
                    .neutralAt(1)
                    .with(ALWAYS_RECORDED)
                    .help("Requests per post call (default 1).");
    public static final Flag<Integer> RECEIVE_POST_LIST =
            flag("--recv_post_list COUNT", small(1, 16384), 16, FOLLOWS)
                    .onlyIn(BW)
                    .idleIn(EnumSet.of(READ_BW, ATOMIC_BW))
                    .neutralAt(1)
                    .with(ALWAYS_RECORDED, QUIETLY_IDLE)
                    .help("Receives per post call (default 16; never over a quarter of the ring).");
    public static final Flag<Integer> INLINE =
            flag("--inline_size -I BYTES", small(0, 1024), 0, FOLLOWS)
                    .byDefault(Flags::defaultInline)
                    .onlyIn(PUSHING)
                    .neutralAt(0)
                    .with(ALWAYS_RECORDED)
                    .help(
                            "Post messages up to this size inline (default 0 for bandwidth; for"
                                + " latency perftest's for the adapter, about 220 on ConnectX).");
    public static final Flag<Integer> READS =
            flag("--outs -o COUNT", small(1, 255), 255, FOLLOWS)
                    .onlyIn(EnumSet.of(READ_BW, ATOMIC_BW, READ_LAT, ATOMIC_LAT))
                    .with(ALWAYS_RECORDED)
                    .help("Reads or atomics outstanding (default: the most that both ends allow).");
    public static final Flag<Boolean> EVENTS =
            toggle("--events -e", FOLLOWS)
                    .onlyIn(EnumSet.complementOf(EnumSet.of(WRITE_LAT)))
                    .with(ALWAYS_RECORDED)
                    .help("Sleep on completion events in place of polling.");
    public static final Flag<Boolean> SHARED_RECEIVES =
            toggle("--use-srq", FOLLOWS)
                    .onlyIn(EnumSet.of(SEND_BW, SEND_LAT))
                    .with(ALWAYS_RECORDED)
                    .help("A thread's queue pairs share one receive queue of -r entries.");
    public static final Flag<Integer> POLL_BATCH =
            flag("--cqe_poll COUNT", small(1, 65535), 65535, FOLLOWS)
                    .idleIn(LAT)
                    .help("The most completions that one poll takes (default: all).");
    public static final Flag<Integer> VECTOR =
            flag("--vector -X NUMBER", small(0, 65535), 0, OUTPUT)
                    .idleIn(EVERY)
                    .help("Completion events always use vector 0.");
    public static final Flag<Integer> INLINE_RECEIVE =
            flag("--inline_recv BYTES", small(0, 65535), 0, OUTPUT)
                    .idleIn(EVERY)
                    .help("The provider decides on inline receives.");
    public static final Flag<Boolean> FIXED_POLLING =
            toggle("--disable_dynamic_polling", OUTPUT)
                    .idleIn(EVERY)
                    .help("The size of a poll never changes.");
    public static final Flag<Boolean> NO_LOCK =
            toggle("--no_lock", OUTPUT)
                    .idleIn(EVERY)
                    .help("Only --threads gives queue pairs a thread domain.");
    public static final Flag<Boolean> IN_ORDER =
            toggle("--no_enhanced_reorder --no_ddp", OUTPUT)
                    .help("Give it if a stock server has it. We always place in order.");
    public static final Flag<Boolean> VALIDATION_DEBUG =
            toggle("--data_validation_debug", OUTPUT)
                    .idleIn(EVERY)
                    .help("The first bad message is always described.");
    public static final Flag<Boolean> OLD_POST_SEND =
            toggle("--use_old_post_send", OUTPUT)
                    .idleIn(EVERY)
                    .with(QUIETLY_IDLE)
                    .help("Posting always uses ibv_post_send.");
    public static final Flag<Integer> MTU =
            flag("--mtu -m BYTES", oneOf(256, 512, 1024, 2048, 4096), 4096, OWN)
                    .opensTopic("The path")
                    .with(ALWAYS_RECORDED, CHOSEN_BY_CM, IN_PROBE)
                    .help(
                            "256 to 4096 (default: the port's). The smaller of the two ends'"
                                    + " counts.");
    public static final Flag<Integer> SERVICE_LEVEL =
            flag("--sl -S LEVEL", small(0, 15), 0, FOLLOWS)
                    .with(ALWAYS_RECORDED, CHOSEN_BY_CM, IN_PROBE)
                    .help("The service level (default 0).");
    public static final Flag<Integer> TRAFFIC_CLASS =
            flag("--tclass CLASS", small(0, 255), 0, FOLLOWS)
                    .with(ALWAYS_RECORDED, CHOSEN_BY_CM, IN_PROBE)
                    .help("The traffic class in the GRH (default 0).");
    public static final Flag<Integer> TYPE_OF_SERVICE =
            flag("--tos -T VALUE", small(0, 255), 0, FOLLOWS)
                    .with(USES_CM, IN_PROBE)
                    .help("With -R, the IP type of service.");
    public static final Flag<Integer> ACK_TIMEOUT =
            flag("--qp-timeout -u POWER", small(0, 31), 14, FOLLOWS)
                    .with(ALWAYS_RECORDED, IN_PROBE)
                    .help(
                            "Wait 4.096 us times 2 to this power for an acknowledgement (default"
                                    + " 14).");
    public static final Flag<Integer> RETRY_COUNT =
            flag("--retry_count COUNT", small(0, 7), 7, FOLLOWS)
                    .help("How often an unacknowledged request is sent again (default 7).");
    public static final Flag<List<Integer>> FLOW_LABELS =
            flag("--flow_label LIST", small(0, 0xfffff).list(MAX_QUEUE_PAIRS), List.of(0), FOLLOWS)
                    .yieldsTo(RDMA_CM)
                    .with(NEEDS_GID)
                    .help("The flow labels in the GRH, for the queue pairs in turn.");
    public static final Flag<Integer> HOP_LIMIT =
            flag("--hop_limit -L COUNT", small(0, 255), 255, FOLLOWS)
                    .yieldsTo(RDMA_CM)
                    .with(NEEDS_GID)
                    .help("The hop limit in the GRH (default 255).");
    public static final Flag<Integer> DESTINATION_LID =
            flag("--dlid LID", small(0, 65535), 0, OWN)
                    .yieldsTo(RDMA_CM)
                    .with(NOT_IN_WARM_UP)
                    .help("Send to this LID, not to the one that the peer names.");
    public static final Flag<String> FORCE_LINK =
            flag("--force-link LAYER", oneOf("IB", "Ethernet"), "", OUTPUT)
                    .idleIn(EVERY)
                    .help("The port's own link layer always counts.");
    public static final Flag<Integer> PARTITION =
            flag("--pkey_index INDEX", small(0, 65535), 0, OWN)
                    .with(ALWAYS_RECORDED, CHOSEN_BY_CM, IN_PROBE)
                    .help("The partition key table entry (default 0).");
    public static final Flag<Boolean> REGION_PER_QP =
            toggle("--mr_per_qp", FOLLOWS)
                    .opensTopic("Memory")
                    .with(ALWAYS_RECORDED)
                    .help("Register each queue pair's pools separately.");
    public static final Flag<Boolean> HUGE_PAGES =
            toggle("--use_hugepages", OWN)
                    .with(ALWAYS_RECORDED, NOT_IN_WARM_UP)
                    .help("Put the pools in reserved huge pages.");
    public static final Flag<Boolean> ON_DEMAND =
            toggle("--odp", OWN).help("Register the pools for on-demand paging.");
    public static final Flag<String> MAPPED_FILE =
            text("--mmap FILE", OWN)
                    .excludes(HUGE_PAGES, SHARED_RECEIVES)
                    .with(NOT_IN_WARM_UP)
                    .help("Map the pools from this file, and so overwrite it.");
    public static final Flag<Long> MAPPED_OFFSET =
            flag("--mmap-offset BYTES", bytes(0, 1L << 60), 0L, OWN)
                    .needs(MAPPED_FILE)
                    .help("Where in that file they start (default 0).");
    public static final Flag<String> CUDA =
            flag("--use_cuda GPU", Syntax.GPU, GpuOptions.NEAREST, OWN)
                    .excludes(HUGE_PAGES, ON_DEMAND, MAPPED_FILE)
                    .with(IN_PROBE)
                    .help(
                            "Put this end's pools on this GPU: its number, or auto for the one"
                                    + " nearest to the adapter.");
    public static final Flag<String> CUDA_BUS_ID =
            flag("--use_cuda_bus_id ADDRESS", Syntax.PCI_ADDRESS, "", OWN)
                    .excludes(HUGE_PAGES, ON_DEMAND, MAPPED_FILE)
                    .overrides(CUDA)
                    .with(IN_PROBE)
                    .help("The same by the GPU's PCI address.");
    public static final Flag<Boolean> CUDA_DMABUF =
            toggle("--use_cuda_dmabuf", OWN)
                    .with(IN_PROBE)
                    .help(
                            "Register GPU memory only as a dma-buf (default: that, or else by"
                                    + " peermem).");
    public static final Flag<Boolean> CUDA_PCIE_MAPPING =
            toggle("--use_cuda_pcie_mapping", OWN)
                    .with(IN_PROBE)
                    .help("With --use_cuda_dmabuf, map it through the GPU's BAR1.");
    public static final Flag<String> REMOTE_CUDA =
            flag("--remote-cuda GPU", Syntax.GPU, GpuOptions.NEAREST, FOLLOWS)
                    .choosesOnServer(CUDA)
                    .help("Choose the server's GPU from the client.");
    public static final Flag<String> PAYLOAD_FILE =
            text("--payload_file_path FILE", OWN)
                    .help(
                            "Fill the messages with this file's 32-bit words, such as"
                                    + " 0xaaaaaaaa,0xbbbbbbbb.");
    public static final Flag<Boolean> STRICT_ORDERING =
            toggle("--disable_pcie_relaxed", FOLLOWS)
                    .with(ALWAYS_RECORDED)
                    .help("Register memory without relaxed ordering.");
    public static final Flag<Boolean> GIGABITS =
            toggle("--report_gbits", OUTPUT)
                    .idleIn(LAT)
                    .opensTopic("Output")
                    .with(QUIETLY_IDLE)
                    .help("Print Gb/s, not MiB/s.");
    public static final Flag<Boolean> BOTH_DIRECTIONS =
            toggle("--report-both", OUTPUT)
                    .onlyIn(BW)
                    .needs(BIDIRECTIONAL)
                    .with(IGNORED_ELSEWHERE)
                    .help("With -b, also print each direction by itself.");
    public static final Flag<Boolean> CYCLES =
            toggle("--report-cycles -C", OUTPUT)
                    .onlyIn(LAT)
                    .help("Print times in cycles of the processor's stated frequency.");
    public static final Flag<Boolean> NO_PEAK =
            toggle("--noPeak -N", OUTPUT).onlyIn(BW).help("Print 0.00 as the peak.");
    public static final Flag<Boolean> CPU_LOAD =
            toggle("--cpu_util", OUTPUT).help("Add a column with the whole machine's load.");
    public static final Flag<String> ONE_NUMBER =
            flag("--output FIGURE", oneOf("bandwidth", "message_rate", "latency"), "", OUTPUT)
                    .overrides(BOTH_DIRECTIONS)
                    .help("Print only one number per size: bandwidth, message_rate or latency.");
    public static final Flag<String> JSON =
            text("--json FILE", OUTPUT).with(OURS, NOT_IN_SWEEP).help("Write the full result.");
    public static final Flag<Boolean> STOCK_JSON =
            toggle("--out_json", OUTPUT)
                    .with(NOT_IN_SWEEP)
                    .help("Write perftest's JSON, with the last size's row.");
    public static final Flag<String> STOCK_JSON_FILE =
            flag("--out_json_file FILE", Syntax.TEXT, "perftest_out.json", OUTPUT)
                    .needs(STOCK_JSON)
                    .with(NOT_IN_SWEEP)
                    .help("Where --out_json writes (default perftest_out.json).");
    public static final Flag<Boolean> SORTED_SAMPLES =
            toggle("--report-histogram --report-histogrm -H", OUTPUT)
                    .onlyIn(LAT)
                    .yieldsTo(DURATION, INFINITE, ONE_NUMBER)
                    .help("Print every sample, sorted; at most 10,000,000.");
    public static final Flag<Boolean> UNSORTED_SAMPLES =
            toggle("--report-unsorted -U", OUTPUT)
                    .onlyIn(LAT)
                    .yieldsTo(DURATION, INFINITE, ONE_NUMBER)
                    .help("Print every sample, in order; at most 10,000,000.");
    public static final Flag<String> HISTOGRAM_LOG =
            text("--hlog FILE", OUTPUT)
                    .with(OURS, NOT_IN_SWEEP)
                    .help("Write an HdrHistogram interval log, in nanoseconds, one line a second.");
    public static final Flag<Boolean> PERCENTILES =
            toggle("--percentiles", OUTPUT)
                    .with(OURS)
                    .help("Print a ladder of latency percentiles on stderr.");
    public static final Flag<List<String>> COUNTERS =
            flag(
                            "--report-counters -W NAMES",
                            Syntax.TEXT.list(Integer.MAX_VALUE),
                            List.of(),
                            OUTPUT)
                    .yieldsTo(ONE_NUMBER)
                    .help(
                            "Print the change in these port counters, such as"
                                    + " counters/port_xmit_data.");
    public static final Flag<Double> LEAST_BANDWIDTH =
            flag("--limit_bw -w RATE", decimal(0, 1e12), 0.0, OUTPUT)
                    .onlyIn(BW)
                    .with(IGNORED_ELSEWHERE)
                    .help(
                            "Exit 4 unless the average reaches this, in the printed unit (with -a,"
                                    + " at some size; with --run_infinitely, in every period).");
    public static final Flag<Double> LEAST_MESSAGE_RATE =
            flag("--limit_msgrate -y MPPS", decimal(0, 1e12), 0.0, OUTPUT)
                    .onlyIn(BW)
                    .with(IGNORED_ELSEWHERE)
                    .help("The same for the message rate, in millions a second.");
    public static final Flag<List<Limit>> MIN =
            flag("--min NAME=VALUE", Syntax.limits(true), List.of(), OUTPUT)
                    .with(OURS, REPEATABLE)
                    .help(
                            "Exit 4 below this, on both ends: bandwidth or interval-bandwidth, in"
                                + " Gb/s or percent of the port's rate, or rate. Can be repeated.");
    public static final Flag<List<Limit>> MAX =
            flag("--max NAME=VALUE", Syntax.limits(false), List.of(), OUTPUT)
                    .with(OURS, REPEATABLE)
                    .help(
                            "Exit 4 above this: p50, p99, p99.9 or latency, such as p99=3us; loss;"
                                    + " port-errors. Can be repeated.");
    public static final Flag<String> JUNIT =
            text("--junit FILE", OUTPUT)
                    .with(OURS, NOT_IN_SWEEP)
                    .help("Write the verdict and each limit as JUnit XML.");
    public static final Flag<Duration> INTERVAL =
            flag("--interval SECONDS", time(0.1, 86_400), Duration.ofSeconds(1), OUTPUT)
                    .with(OURS)
                    .help("Sample the running test this often, with a line on stderr for each.");
    public static final Flag<String> CSV =
            text("--csv FILE", OUTPUT)
                    .with(OURS, NOT_IN_SWEEP)
                    .help("Write a line for each interval (default 1 s) as the run goes.");
    public static final Flag<Boolean> CPU_FREQUENCY =
            toggle("--CPU-freq -F", OUTPUT)
                    .idleIn(EVERY)
                    .with(QUIETLY_IDLE)
                    .help("The clock does not depend on the processor's frequency.");

    /** The operation of the atomic tests, by perftest's names. */
    public enum AtomicType {
        FETCH_AND_ADD,
        CMP_AND_SWAP
    }

    private Flags() {}

    public static Collection<Flag<?>> all() {
        return Collections.unmodifiableCollection(ALL.values());
    }

    /** The flag with this long name, given without its dashes. */
    public static @Nullable Flag<?> named(String name) {
        return ALL.get(name);
    }

    /** perftest's, which fill whole cache lines of an mlx5 work request. */
    private static int defaultInline(Settings test) {
        if (test.usesGpu()) {
            return 0;
        }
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

    private static List<Long> defaultSize(Settings test) {
        return List.of(
                ATOMICS.contains(test.kind()) ? Long.BYTES : test.kind().isLatency() ? 2L : 65536L);
    }

    private static Duration defaultMargin(Settings test) {
        return Duration.ofSeconds(test.get(INFINITE) ? 0 : test.get(DURATION).toSeconds() / 4);
    }

    private static Flag<Boolean> toggle(String usage, Flag.Scope scope) {
        return flag(usage, Syntax.SWITCH, false, scope);
    }

    private static Flag<String> text(String usage, Flag.Scope scope) {
        return flag(usage, Syntax.TEXT, "", scope);
    }

    private static <T> Flag<T> flag(String usage, Syntax<T> syntax, T fallback, Flag.Scope scope) {
        var flag = new Flag<>(usage, syntax, fallback, scope);
        ALL.put(flag.name(), flag);
        return flag;
    }
}
