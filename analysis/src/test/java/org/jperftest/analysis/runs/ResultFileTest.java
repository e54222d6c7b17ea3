package org.jperftest.analysis.runs;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.analysis.Samples;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResultFileTest {
    private static final String ALL_SIZES = "perftest-4.5/send-bw-all.txt";

    @TempDir Path dir;

    private static String text(String name) throws IOException {
        return Files.readString(saved(name));
    }

    private List<Run> read(String text) {
        return ResultFile.read(write(dir.resolve("saved"), text));
    }

    private void assertRefused(String text, String cause) {
        assertThatThrownBy(() -> read(text))
                .isInstanceOf(UnusableFile.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "perftest-4.5/write-bw.txt, write-bw, 65536, BANDWIDTH, 24.9976",
        "perftest-4.5/write-bw.txt, write-bw, 65536, PEAK, 25.0003",
        "perftest-4.5/write-bw-server.txt, write-bw, 65536, RATE, 0.047679",
        "perftest-4.5/write-bw-both.txt, write-bw, 65536, BANDWIDTH, 49.8199",
        "perftest-4.5/read-bw-duration.txt, read-bw, 65536, BANDWIDTH, 24.9991",
        "perftest-4.5/atomic-bw.txt, atomic-bw, 8, BANDWIDTH, 0.593578",
        "perftest-4.5/send-bw-all.txt, send-bw, 4, BANDWIDTH, 0.189235",
        "perftest-4.5/send-bw-all.txt, send-bw, 8388608, BANDWIDTH, 25",
        "perftest-4.5/read-lat.txt, read-lat, 2, P50, 2.06",
        "perftest-4.5/read-lat.txt, read-lat, 2, P99, 2.08",
        "perftest-4.5/read-lat.json, read-lat, 2, P999, 29.48",
        "perftest-4.5/read-lat-duration.txt, read-lat, 2, MEAN, 2.09",
        "perftest-4.5/send-lat-unsorted.txt, send-lat, 2, P50, 2.10",
        "perftest-6.29/write-bw.txt, write-bw, 65536, BANDWIDTH, 22.0442",
        "perftest-6.29/write-bw.json, write-bw, 65536, BANDWIDTH, 22.0442",
        "perftest-6.29/read-lat.txt, read-lat, 2, P99, 2.19"
    })
    void readsPerftest(String file, String test, long bytes, Metric metric, double expected) {
        List<Run> runs = ResultFile.read(saved(file));
        assertThat(runs).singleElement().extracting(Run::test).isEqualTo(test);
        assertThat(runs.getFirst().setup().fabric()).isEqualTo(DeviceKind.SOFTWARE);
        assertThat(runs.getFirst().setup().settings())
                .containsEntry("mtu", "4096")
                .containsEntry("connection", "RC")
                .containsEntry("rdma_cm", "false");
        assertThat(Repeats.bySize(runs).get(bytes).sample(metric).orElseThrow().typical())
                .isCloseTo(expected, withinPercentage(0.001));
    }

    @Test
    void readsPerftestAsPeopleSaveIt() throws IOException {
        String clean = text(ALL_SIZES);
        List<Run> expected = read(clean);
        assertThat(expected.getFirst().points()).hasSize(23);
        for (String variant :
                List.of(
                        "\uFEFF" + clean.replace("\n", "\r\n"),
                        "[root@node1 ~]# ib_send_bw -a node2\n" + clean + "[root@node1 ~]# \n",
                        "\u001b[01;32mme@node1\u001b[00m:~$ ib_send_bw\n" + clean + "12 34\n",
                        clean.replace("\t", "    ").replace(' ', '\u00a0'),
                        clean.replace(
                                "0.047623\n",
                                "0.047623Conflicting CPU frequency values: 1200.0 !="
                                        + " 2000.0\n\n"))) {
            assertThat(read(variant)).isEqualTo(expected);
        }
        Path powerShell = Files.writeString(dir.resolve("saved"), "\uFEFF" + clean, UTF_16LE);
        assertThat(ResultFile.read(powerShell)).isEqualTo(expected);
    }

    @Test
    void readsPerftestsJsonAfterAToolHasRewrittenIt() {
        Run run =
                read("""
                {"results":{"BW_average":2.5e1,"MsgRate":0.047684,"MsgSize":65536},\
                "test_info":{"Device":"mlx5_0","test":"RDMA_Write_BW_Test"}}\
                """)
                        .getFirst();
        assertThat(run.setup().fabric()).isEqualTo(DeviceKind.HARDWARE);
        assertThat(run.points().getFirst().values().get(Metric.BANDWIDTH))
                .isCloseTo(25, withinPercentage(0.01));
    }

    @Test
    void eachRunInALogIsASampleButEachPeriodOfAnEndlessRunIsNot() throws IOException {
        assertThat(read(text("perftest-4.5/write-bw.txt").repeat(3))).hasSize(3);
        String endless =
                text("perftest-4.5/write-bw-gbits.txt")
                        .replaceFirst(
                                "(?s)\n 65536 .*",
                                "\n 65536 6 0.00 20.00 0.04\n 65536 9 0.00 30.00 0.06\n");
        assertThat(read(endless).getFirst().points().getFirst().values())
                .containsEntry(Metric.BANDWIDTH, 25.0)
                .doesNotContainKey(Metric.PEAK);
    }

    @Test
    void aJmhResultKnowsOfASoftwarePeer() throws IOException {
        String adapter = text("jmh.json").replace("shm0", "mlx5_0");
        assertThat(read(adapter).getFirst().setup().fabric()).isEqualTo(DeviceKind.HARDWARE);
        String marked = adapter.replace("\"gc.count\"", "\"software\"");
        assertThat(read(marked).getFirst().setup().fabric()).isEqualTo(DeviceKind.SOFTWARE);
    }

    @Test
    void aJmhForkIsOneSample() {
        List<Run> forks = ResultFile.read(saved("jmh.json"));
        assertThat(forks)
                .hasSize(4)
                .allMatch(
                        fork ->
                                fork.test().equals("Fill.allocate")
                                        && fork.setup().fabric() == DeviceKind.SOFTWARE);
        Point first = forks.getFirst().points().getFirst();
        assertThat(first.bytes()).isEqualTo(64);
        assertThat(first.values().get(Metric.JMH_THROUGHPUT))
                .isCloseTo(15_802_477, withinPercentage(0.001));
        assertThat(first.values().get(Metric.ALLOCATION))
                .isCloseTo(80.1057, withinPercentage(0.001));
        assertThat(forks.getLast().points().getFirst().values().get(Metric.JMH_SAMPLE_TIME))
                .isCloseTo(216.094, withinPercentage(0.001));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ALL_SIZES,
                "perftest-4.5/read-lat.txt",
                "perftest-4.5/read-lat.json",
                "perftest-6.29/write-bw.json",
                "jmh.json"
            })
    void aFileCutAnywhereIsRefusedOrStillWhole(String name) throws IOException {
        String whole = text(name);
        List<Run> expected = read(whole);
        int refused = 0;
        for (int length = 0; length < whole.length(); length += 1 + whole.length() / 300) {
            try {
                assertThat(read(whole.substring(0, length))).isEqualTo(expected);
            } catch (UnusableFile e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(150);
    }

    @Test
    void namesWhatIsWrong() throws IOException {
        String good = sendBw(25);
        assertRefused(" \n", "is empty");
        assertRefused("Dear all,", "is not a result");
        assertRefused("{\"name\": \"package\"}", "is JSON, but not a result");
        assertRefused("[\n]", "every benchmark fails");
        assertRefused(good.substring(0, good.indexOf("true") + 2), "is truncated");
        assertRefused(good.replace("\"tool\":", "\"tool\" ="), "is not valid JSON at line 3");
        assertRefused(good.replace("\"format\": 1", "\"format\": 2"), "has format 2");
        assertRefused(good.replace("\"device\"", "\"gadget\""), "lacks the field device/name");
        assertRefused(good.replace("65536", "\"many\""), "has a malformed field");
        assertRefused(
                good.replace("\"partial\": false", "\"partial\": true, \"error\": \"Peer gone.\""),
                "broke off: Peer gone");
        assertRefused(good.replace("\"passed\": true", "\"passed\": false"), "a run that failed");
        assertRefused(Samples.damaged(), "damaged data");
        assertRefused(sendBw(0), "measured nothing");
        assertRefused(
                text(ALL_SIZES).replaceFirst("(?s) 4096  .*", " Completion with error at client\n"),
                "its run failed");
        assertRefused(text(ALL_SIZES).replace("24.37", "24,37"), "line 31 has 3 numbers");
        assertRefused(text(ALL_SIZES).replace("Send BW Test", ""), "title");
        assertRefused(
                text("perftest-4.5/send-lat-unsorted.txt").replace("#, usec", "#, cycles"),
                "CPU cycles");
    }

    @Test
    void theSmallestFormatOneFileIsEnoughAndLaterFieldsAreIgnored() {
        Run run =
                read("""
                { "format": 1, "tool": "send-bw", "passed": true, "added": "later",
                  "device": { "name": "mlx5_0", "software": false },
                  "results": [ { "messageBytes": 65536, "gigabitsPerSecond": 97.1,
                                 "validation": { "level": "off" } } ] }
                """)
                        .getFirst();
        assertThat(run.setup().fabric()).isEqualTo(DeviceKind.HARDWARE);
        assertThat(run.points().getFirst().values()).containsEntry(Metric.BANDWIDTH, 97.1);
    }
}
