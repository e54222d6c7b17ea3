package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.SEND_LAT;
import static org.jperftest.spec.TestKind.WRITE_BW;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.jperftest.report.Json;
import org.jperftest.report.Table;
import org.jperftest.result.BandwidthDetail;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.Validation;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What scripts read. The expected text is that of perftest 4.5-0.17. */
class OutputTest {
    private static final String RULE = "-".repeat(87);
    private static final String BANDWIDTH_HEADER =
            " #bytes     #iterations    BW peak[MB/sec]    BW average[MB/sec]   MsgRate[Mpps]";
    private static final String LATENCY_HEADER =
            " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]   "
                    + " t_stdev[usec]   99% percentile[usec]   99.9% percentile[usec] ";

    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource
    void stdoutIsPerftestsAloneInACommaLocaleToo(TestKind kind) {
        Locale before = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
        Tool.Ends ends;
        try {
            ends =
                    Tool.pair(
                                    kind,
                                    "",
                                    "-n 20"
                                            + (kind.operation() == TestKind.Operation.ATOMIC
                                                    ? ""
                                                    : " -s 98765"))
                            .expect(0);
        } finally {
            Locale.setDefault(before);
        }
        for (Outcome end : ends.both()) {
            assertThat(end.out().split("#bytes", -1)[0].replaceAll("0x\\w+", ""))
                    .doesNotContain("98765");
            assertThat(end.out()).doesNotContain(",", "Validation").endsWith(RULE + "\n");
            assertThat(end.out() + end.err()).doesNotContainIgnoringCase("error", "fail");
            assertThat(end.out().contains("BW")).isEqualTo(!kind.isLatency());
        }
        assertThat(ends.client().out().lines())
                .contains(kind.isLatency() ? LATENCY_HEADER : BANDWIDTH_HEADER);
        assertThat(Tool.rows(ends.client()))
                .singleElement()
                .satisfies(
                        row ->
                                assertThat(row)
                                        .hasSize(kind.isLatency() ? 9 : 5)
                                        .element(1)
                                        .isEqualTo(20.0));
        assertThat(Tool.rows(ends.server()))
                .isEqualTo(
                        kind.isLatency() && kind.fetches() ? List.of() : Tool.rows(ends.client()));
    }

    @Test
    void theBannerIsStocks() {
        String out = Tool.pair(SEND_BW, "", "-n 600 -s 16k").expect(0).server().out();
        assertThat(out.replace(RULE, "-").replaceAll("LID .*|(?<=GID: )(\\d\\d+:){15}\\d\\d+", "*"))
                .startsWith(
                        """

                        ************************************
                        * Waiting for client to connect... *
                        ************************************
                        -
                                            Send BW Test
                         Dual-port       : OFF\t\tDevice         : shm0
                         Number of qps   : 1\t\tTransport type : IB
                         Connection type : RC\t\tUsing SRQ      : OFF
                         PCIe relax order: ON
                         ibv_wr* API     : OFF
                         RX depth        : 512
                         CQ Moderation   : 1
                         Mtu             : 4096[B]
                         Link type       : Ethernet
                         GID index       : 0
                         Max inline data : 0[B]
                         rdma_cm QPs\t : OFF
                         Data ex. method : Ethernet
                        -
                         local address: *
                         GID: *
                         remote address: *
                         GID: *
                        -
                        """);
        assertThat(out).containsPattern(" local address: LID 0000 QPN 0x\\w{4,6} PSN \\w{6,8}\n");
    }

    @Test
    void eachEndOfAPingPongShowsOneDepth() {
        Tool.Ends ends = Tool.pair(SEND_LAT, "", "-n 6").expect(0);
        assertThat(ends.client().out())
                .contains(" TX depth        : 1\n")
                .doesNotContain("RX depth");
        assertThat(ends.server().out())
                .contains(" RX depth        : 6\n")
                .doesNotContain("TX depth");
    }

    @Test
    void rowsAreStocksCharacterForCharacter() {
        var latency = new Latency(100, 110, 150L, 160L, 2500, 112, 4, 5, null);
        var bandwidth = new BandwidthDetail(16, 0, 0, List.of(), 0, 0);
        Function<BandwidthDetail, Measurement> row =
                detail ->
                        new Measurement(
                                65536,
                                1000,
                                1,
                                8.388608,
                                16000,
                                Validation.OFF,
                                latency,
                                detail,
                                null,
                                null,
                                null,
                                12.5,
                                null,
                                null,
                                null);
        assertThat(table(SEND_BW, Map.of()).row(row.apply(bandwidth)))
                .isEqualTo(
                        " 65536      1000             1907.35            1000.00\t\t   0.016000\n");
        assertThat(
                        table(SEND_BW, Map.of("report_gbits", "true", "noPeak", "true"))
                                .row(row.apply(bandwidth)))
                .isEqualTo(
                        " 65536      1000             0.00               8.39   \t\t   0.016000\n");
        assertThat(table(READ_LAT, Map.of()).row(row.apply(null)))
                .isEqualTo(
                        " 65536   1000          0.10           2.50         0.11     \t       0.11 "
                                + "       \t0.00   \t\t0.15    \t\t0.16   \n");
        Table timed = table(READ_LAT, Map.of("duration", "1", "cpu_util", "true"));
        assertThat(timed.header() + timed.row(row.apply(null)))
                .isEqualTo(
                        " #bytes        #iterations       t_avg[usec]    tps average   "
                                + " CPU_Util[%]\n"
                                + " 65536         1000            0.11           16000.00\t   "
                                + " 12.50\n");
    }

    @Test
    void thePeakIsNeverBelowTheAverageUnlessItIsOff() {
        List<Double> row =
                Tool.rows(Tool.loopback(WRITE_BW, "-s 64 -D 0.05 --cpu_util").expect(0)).getFirst();
        assertThat(row.get(2)).isGreaterThanOrEqualTo(row.get(3));
        assertThat(row).hasSize(6).last().satisfies(load -> assertThat(load).isBetween(0.0, 100.0));
        assertThat(Tool.rows(Tool.loopback(WRITE_BW, "-s 64 -n 9 -N").expect(0)).getFirst().get(2))
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"SEND_BW,bandwidth", "WRITE_BW,message_rate", "WRITE_LAT,latency"})
    void outputIsOneNumberOnBothEnds(TestKind kind, String figure) {
        Tool.Ends ends = Tool.pair(kind, "--output=" + figure, "-n 9 --output=" + figure).expect(0);
        assertThat(ends.client().out()).matches("\\d+\\.\\d{6}\n").isEqualTo(ends.server().out());
    }

    @ParameterizedTest
    @CsvSource({
        "WRITE_BW,-n 9,RDMA_Write_BW_Test,BW_peak BW_average MsgRate",
        "READ_LAT,-D 0.02,RDMA_Read_Latency_Test,t_avg tps_average",
        "SEND_LAT,-n 9,Send_Latency_Test,t_min t_max t_typical t_avg t_stdev percentile_99"
                + " percentile_99.9"
    })
    void perftestsJsonIsValidWithOneKeyALine(TestKind kind, String flags, String title, String keys)
            throws IOException {
        Path file = folder.resolve("out.json");
        Tool.loopback(kind, flags + " --out_json --out_json_file " + file).expect(0);
        JsonNode json = Json.mapper().readTree(file.toFile());
        assertThat(json.at("/test_info/test").asText()).isEqualTo(title);
        assertThat(json.get("results").fieldNames())
                .toIterable()
                .containsExactly(("MsgSize n_iterations " + keys).split(" "));
        assertThat(Files.readAllLines(file))
                .allMatch(line -> line.matches(" *([{}],?|\"[\\w.]+\": [^:]+)"));
    }

    @ParameterizedTest
    @EnumSource(names = ".*_LAT", mode = EnumSource.Mode.MATCH_ALL)
    void samplesComeInOrderOrSorted(TestKind kind) {
        String[] lists = Tool.loopback(kind, "-n 20 -U -H").expect(0).out().split("#, usec\n", -1);
        assertThat(lists).hasSize(3);
        assertThat(samples(lists[2]))
                .hasSizeBetween(19, 20)
                .isSorted()
                .containsExactlyInAnyOrderElementsOf(samples(lists[1]));
    }

    @Test
    void aTimedLatencyTestPutsItsPercentilesOnStderr() {
        Outcome outcome = Tool.loopback(READ_LAT, "-D 0.02").expect(0);
        assertThat(Tool.rows(outcome).getFirst()).hasSize(4);
        assertThat(outcome.err()).contains("p99.9", "GC pauses");
    }

    @Test
    void hdrHistogramReadsTheLogAndTheResultsHistogram() throws Exception {
        Path log = folder.resolve("run.hlog");
        Latency latency =
                Tool.result(folder, READ_LAT, "-n 500 --perform_warm_up --hlog " + log)
                        .results()
                        .getFirst()
                        .latencyNanos();
        var logged = new Histogram(3);
        intervals(log).forEach(logged::add);
        assertThat(logged.getTotalCount()).isEqualTo(500);
        assertThat(logged.valuesAreEquivalent(logged.getMaxValue(), latency.max())).isTrue();
        assertThat(
                        Histogram.decodeFromCompressedByteBuffer(
                                ByteBuffer.wrap(Base64.getDecoder().decode(latency.histogram())),
                                0))
                .isEqualTo(logged);

        Tool.loopback(SEND_LAT, "-a -c UD -n 3 --hlog " + log).expect(0);
        assertThat(intervals(log).stream().map(Histogram::getTag).distinct())
                .hasSize(12)
                .startsWith("2B")
                .endsWith("4096B");
    }

    @ParameterizedTest
    @CsvSource({"'',-w 1e9,-w", "-y 1e6,'',-y", "'',--report_gbits -w 1e6 -y 0,Gb/s"})
    void aMissedLimitIsExit4OnBothEnds(String server, String client, String named) {
        Tool.Ends ends = Tool.pair(WRITE_BW, server, "-s 64 -n 9 " + client).expect(4);
        assertThat(ends.both())
                .allSatisfy(end -> assertThat(end.err()).contains("below the limit", named));
        assertThat(Tool.rows(ends.client())).hasSize(1);
    }

    @Test
    void aLimitThatIsMetPasses() {
        Tool.loopback(WRITE_BW, "-n 9 -w 1e-6 -y 1e-9").expect(0);
    }

    private static Table table(TestKind kind, Map<String, String> flags) {
        return new Table(Settings.parse(kind, flags));
    }

    private static List<Double> samples(String list) {
        return list.lines()
                .takeWhile(line -> line.matches("\\d+, [\\d.]+"))
                .map(line -> Double.valueOf(line.split(" ", -1)[1]))
                .toList();
    }

    private static List<Histogram> intervals(Path log) throws IOException {
        var intervals = new ArrayList<Histogram>();
        try (var reader = new HistogramLogReader(log.toFile())) {
            while (reader.nextIntervalHistogram() instanceof Histogram interval) {
                intervals.add(interval);
            }
        }
        return intervals;
    }
}
