package org.jperftest.host;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The counters of real drivers, in a folder of sysfs's shape. */
class PortCountersTest {
    private static final String WRITES = "hw_counters/rx_write_requests";
    private static final Duration NEVER = Duration.ofDays(1);

    @TempDir Path port;

    @ParameterizedTest
    @CsvSource({
        "symbol_error, 65535",
        "VL15_dropped, 65535",
        "link_downed, 255",
        "port_rcv_constraint_errors, 255",
        "local_link_integrity_errors, 15",
        "port_xmit_wait, 4294967295"
    })
    void aCounterIsStuckOnlyAtItsOwnMaximum(String name, long maximum) throws IOException {
        write("counters/port_rcv_errors", 255);
        write(WRITES, 4294967295L);
        write("counters/" + name, maximum - 1);
        assertThat(PortCounters.read(port).stuck()).isEmpty();
        write("counters/" + name, maximum);
        assertThat(PortCounters.read(port).stuck()).containsExactly("counters/" + name);
    }

    @Test
    void aWrapIsAddedButNotToAGaugeOrAReset() throws IOException {
        write(WRITES, 4_294_967_000L);
        write("hw_counters/active_qps", 5);
        write("hw_counters/rx_bytes", 9_000_000_000L);
        write("counters/port_xmit_wait", 4_294_967_295L);
        try (var watch = new CounterWatch(port, NEVER)) {
            write(WRITES, 704);
            write("hw_counters/active_qps", 4);
            write("hw_counters/rx_bytes", 0);
            write("counters/port_xmit_wait", 0);
            assertThat(watch.read().changeSince(watch.first()))
                    .containsOnly(
                            entry(WRITES, 1000L),
                            entry("hw_counters/active_qps", -1L),
                            entry("hw_counters/rx_bytes", -9_000_000_000L),
                            entry("counters/port_xmit_wait", -4_294_967_295L));
        }
    }

    @Test
    @Timeout(60)
    void severalWrapsBetweenTwoReadingsAreAllCounted() throws Exception {
        write(WRITES, 0);
        try (var watch = new CounterWatch(port, Duration.ofMillis(1))) {
            for (long count = 1_000_000_000; count <= 14_000_000_000L; count += 1_000_000_000) {
                write(WRITES, count % (1L << 32));
                while (!watch.latest().changeSince(watch.first()).containsValue(count)) {
                    Thread.sleep(1);
                }
            }
            assertThat(watch.read().changeSince(watch.first()))
                    .containsExactly(entry(WRITES, 14_000_000_000L));
        }
    }

    @Test
    void aFreshReadingOutlastsTheKernelsCache() throws IOException {
        write("hw_counters/lifespan", 100);
        write(WRITES, 0);
        try (var watch = new CounterWatch(port, NEVER)) {
            long start = System.nanoTime();
            assertThat(watch.readFresh().names()).containsExactly(WRITES);
            assertThat(Duration.ofNanos(System.nanoTime() - start))
                    .isGreaterThanOrEqualTo(Duration.ofMillis(110));
        }
    }

    /** The names are those of Linux's drivers/infiniband, and of ethtool for the pauses. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    true  | true  | symbol_error link_error_recovery link_downed VL15_dropped port_xmit_discards excessive_buffer_overrun_errors
                    true  | true  | rx_icrc_encapsulated req_remote_invalid_request out_of_sequence duplicate_request packet_seq_err implied_nak_seq_err local_ack_timeout_err roce_adp_retrans req_transport_retries_exceeded
                    true  | true  | missing_resp res_length_mismatch res_rx_invalid_rkey to_retransmits dup_req res_exceed_max res_exceeds_wqe res_rx_no_perm res_irrq_oflow res_unsup_opcode res_unaligned_atomic oos_drop_count
                    true  | true  | ip4InDiscards ip4InTruncatedPkts ip4OutNoRoutes rxVlanErrors tcpRetransSegs RTO out_of_seq_request completer_retry_err rx_drops
                    false | true  | RxECNMrkd cnpSent np_cnp_sent rx_ecn_marked_pkts port_xmit_wait out_of_buffer roce_slow_restart rx_prio3_pause
                    false | true  | rnr_nak_retry_err req_rnr_retries_exceeded rcvd_rnr_err rnr_naks_rcvd req_cqe_flush_error
                    false | false | port_xmit_data unicast_rcv_packets rx_write_requests rx_dct_connect active_qps rx_roce_good_pkts tx_read_resp ip4InOctets iwRdmaInv ack_deferred rdma_recvs
                    """)
    void namesAreToldApart(boolean errors, boolean trouble, String names) {
        assertThat(Stream.of(names.split(" ")).map(name -> "hw_counters/" + name))
                .allMatch(key -> PortCounters.countsErrors(key) == errors)
                .allMatch(key -> PortCounters.countsTrouble(key) == trouble);
    }

    /** In one step, as the kernel's files change. */
    private void write(String name, long value) throws IOException {
        Path file = port.resolve(name);
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.move(
                Files.writeString(port.resolve("draft"), value + "\n"),
                file,
                StandardCopyOption.ATOMIC_MOVE);
    }
}
