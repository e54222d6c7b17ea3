package org.jperftest.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.bandwidth;
import static org.jperftest.analysis.Samples.latencyOf;
import static org.jperftest.analysis.Samples.repeats;
import static org.jperftest.analysis.Samples.result;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.jperftest.analysis.Samples;
import org.jperftest.result.Measurement;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompareCommandTest {
    @TempDir Path dir;

    private static Outcome compare(Object... args) {
        return Outcome.of(
                new CompareCommand(),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    }

    private Path fiveAt(String name, double gigabits) {
        return repeats(dir.resolve(name), 5, 0.002, noise -> sendBw(gigabits * noise));
    }

    @Test
    void tellsWorseBetterAndSame() {
        Path fast = fiveAt("fast", 25);
        Path slow = fiveAt("slow", 23);
        assertThat(compare(fast, slow).expect(4).out())
                .containsPattern(
                        "bandwidth Gb/s +2[45]\\.\\d\\d +2[23]\\.\\d\\d +5/5 +-[78]\\.\\d%"
                                + " +-8\\.\\d% to -7\\.\\d% +worse: REGRESSION")
                .contains("5 runs, software device", "1 regression beyond 5%", "worse (not gated)");
        assertThat(compare(slow, fast).expect(0).out()).contains("1 better");
        assertThat(compare(fast, fiveAt("again", 25)).expect(0).out()).contains("1 same");
        assertThat(compare(fast, slow, "--threshold", "10%").expect(0).out())
                .contains("No regression beyond 10%");
    }

    @Test
    void noiseIsInconclusiveAndNoRegression() {
        Path before = repeats(dir.resolve("before"), 3, 0, _ -> sendBw(25));
        Path after = dir.resolve("after");
        for (int gigabits : new int[] {15, 22, 30}) {
            write(after.resolve(gigabits + ".json"), sendBw(gigabits));
        }
        assertThat(compare(before, after).expect(0).out())
                .contains("1 inconclusive", "More or longer runs");
    }

    @Test
    void aLossAtOneOfTwentyThreeSizesGivesExitFour() {
        var random = new Random(23);
        Path before = repeats(dir.resolve("before"), 5, 0, _ -> allSizes(random, 1));
        Path after = repeats(dir.resolve("after"), 5, 0, _ -> allSizes(random, 0.92));
        assertThat(
                        compare(before, after)
                                .expect(4)
                                .out()
                                .lines()
                                .filter(line -> line.contains("REGRESSION")))
                .singleElement()
                .asString()
                .contains(" 4096 ");
    }

    private static String allSizes(Random random, double at4096) {
        return result(
                "send-bw",
                Map.of(),
                IntStream.rangeClosed(1, 23)
                        .mapToObj(
                                power ->
                                        bandwidth(
                                                1L << power,
                                                25
                                                        * (power == 12 ? at4096 : 1)
                                                        * (1 + 0.01 * random.nextGaussian())))
                        .toArray(Measurement[]::new));
    }

    @Test
    void aHigherTailLatencyIsARegression() {
        Path before =
                write(dir.resolve("a.json"), result("read-lat", Map.of(), latencyOf(2000, 3000)));
        Path after =
                write(dir.resolve("b.json"), result("read-lat", Map.of(), latencyOf(1800, 4000)));
        assertThat(compare(before, after).expect(4).out())
                .containsPattern("p50 us .* -10.0% +better")
                .containsPattern("p99 us .* \\+33.3% +worse: REGRESSION");
    }

    @Test
    void oneRunASideIsGatedByTheThresholdAloneAndSaysSo() {
        Path before = write(dir.resolve("a.json"), sendBw(100));
        assertThat(compare(before, write(dir.resolve("b.json"), sendBw(94.9))).expect(4).out())
                .contains("-5.1%", "threshold alone")
                .doesNotContain("95% interval");
        compare(before, write(dir.resolve("c.json"), sendBw(95))).expect(0);
        assertThat(compare(fiveAt("many", 100), dir.resolve("b.json")).expect(4).out())
                .contains("5/1", "threshold alone");
    }

    @Test
    void listsWhatDiffersAndWhatOnlyOneSideHas() {
        Path before =
                write(
                        dir.resolve("a.json"),
                        result(
                                "send-bw",
                                Map.of("mtu", 1024, "qp", 1, "port", 1),
                                bandwidth(64, 1),
                                bandwidth(128, 2)));
        Path after =
                write(
                        dir.resolve("b.json"),
                        result(
                                "send-bw",
                                Map.of("mtu", 4096, "qp", 1, "port", 2),
                                bandwidth(64, 1)));
        assertThat(compare(before, after).expect(0).out())
                .containsPattern("mtu +1024 +4096")
                .contains("Only in the baseline, so not compared: send-bw at 128 bytes")
                .doesNotContain("qp", "port");
    }

    @Test
    void twoSweepsAreMatchedByCombinationAndNeverPooled() {
        for (int mtu : new int[] {1024, 4096}) {
            Map<String, Object> settings = Map.of("mtu", mtu);
            double after = mtu == 1024 ? 8 : 40.96;
            repeats(
                    dir.resolve("old/" + mtu),
                    3,
                    0.001,
                    noise -> result("send-bw", settings, bandwidth(64, mtu / 100.0 * noise)));
            repeats(
                    dir.resolve("new/" + mtu),
                    3,
                    0.001,
                    noise -> result("send-bw", settings, bandwidth(64, after * noise)));
        }
        assertThat(compare(dir.resolve("old"), dir.resolve("new")).expect(4).out())
                .containsPattern("mtu=1024 +64 +bandwidth.* 3/3 .*REGRESSION")
                .containsPattern("mtu=4096 +64 +bandwidth.* 3/3 .*same");
    }

    @Test
    void softwareAgainstHardwareIsRefusedUnlessForced() {
        Path software = write(dir.resolve("soft.json"), sendBw(25));
        Path hardware =
                write(
                        dir.resolve("hard.json"),
                        sendBw(97).replace("\"software\": true", "\"software\": false"));
        assertThat(compare(hardware, software).expect(2).err())
                .contains(software + " ran on a software device", "--force");
        assertThat(compare(software, hardware, "--force").expect(0).out()).contains("Forced");
    }

    @Test
    void comparesPerftestWithOurOwn() {
        Path ours =
                write(
                        dir.resolve("ours.json"),
                        result(
                                "write-bw",
                                Map.of("mtu", 1024, "tx-depth", 128),
                                bandwidth(65536, 25)));
        assertThat(compare(saved("perftest-4.5/write-bw.txt"), ours).expect(0).out())
                .containsPattern("source +perftest +jperftest")
                .containsPattern("mtu +4096 +1024")
                .contains("1 same")
                .doesNotContain("tx-depth");
    }

    @Test
    void theMeanIsGatedWhereItIsTheOnlyLatency() throws IOException {
        Path before = saved("perftest-4.5/read-lat-duration.txt");
        Path after =
                write(dir.resolve("after.txt"), Files.readString(before).replace("2.09", "4.18"));
        assertThat(compare(before, after).expect(4).out()).contains("+100.0%");
    }

    @Test
    void eachJmhModeHasItsOwnDirection() {
        assertThat(
                        compare(jmh("thrpt", "ops/s", 100), jmh("thrpt", "ops/ms", 0.08))
                                .expect(4)
                                .out())
                .contains("2/2", "-20.0%");
        assertThat(compare(jmh("avgt", "ns/op", 100), jmh("avgt", "us/op", 0.08)).expect(0).out())
                .contains("1 better");
        assertThat(compare(jmh("ss", "ns/op", 100), jmh("ss", "ns/op", 120)).expect(4).out())
                .containsPattern("allocation B/op .* same");
        assertThat(compare(jmh("thrpt", "ops/s", 100), jmh("avgt", "ns/op", 100)).expect(2).err())
                .contains("no figure in common", "(thrpt)", "(avgt)");
    }

    private Path jmh(String mode, String unit, double score) {
        return write(
                dir.resolve(mode + score + ".json"),
                """
                [{"benchmark": "org.jperftest.benchmarks.Post.one", "mode": "%s",
                  "primaryMetric": {"scoreUnit": "%s", "rawData": [[%3$s, %3$s], [%4$s, %4$s]]},
                  "secondaryMetrics": {"gc.alloc.rate.norm": {"rawData": [[0], [%3$se-5]]}}}]
                """
                        .formatted(mode, unit, score, score * 1.001));
    }

    @Test
    void labelsStayTextInCsvAndMarkdown() {
        String run = result("=1+1", Map.of(), bandwidth(64, 25));
        Path before = write(dir.resolve("a,\"b\".json"), run);
        Path after =
                write(dir.resolve("<script>|.json"), result("=1+1", Map.of(), bandwidth(64, 20)));
        Outcome csv = compare(before, after, "--format", "csv").expect(4);
        assertThat(csv.out().lines().toList())
                .hasSize(3)
                .first()
                .asString()
                .startsWith("baseline,candidate,test,");
        assertThat(csv.out())
                .contains(
                        "a,\"\"b\"\".json\",",
                        ",'=1+1,,64,bandwidth,Gb/s,25,20,1,1,-20,,,worse,true,true,true");
        assertThat(csv.err()).contains("threshold alone");
        assertThat(compare(before, after, "--format", "markdown").expect(4).out())
                .contains(
                        "\\<script\\>\\|.json",
                        "| --- | ---: |",
                        "| =1+1 | 64 | bandwidth Gb/s | 25.00 | 20.00 |");
    }

    @Test
    void aBadFileAmongRepeatsIsNamedAndNeverASample() {
        Path before = fiveAt("before", 25);
        Path after = fiveAt("after", 25);
        write(after.resolve("README.md"), "How these were made");
        write(after.resolve("notes.txt"), "Rack 4");
        assertThat(compare(before, after).expect(0).out())
                .contains("notes.txt is not a result")
                .doesNotContain("README");

        write(after.resolve("cut.json"), sendBw(1).substring(0, 300));
        assertThat(compare(before, after).expect(1).err())
                .contains("cut.json is truncated", "--skip-bad");
        assertThat(compare(before, after, "--skip-bad").expect(0).out())
                .contains("cut.json is truncated", "5/5");

        write(after.resolve("bad.json"), Samples.damaged());
        assertThat(compare(before, after).expect(3).err())
                .contains("bad.json records damaged data");
        assertThat(compare(before, after, "--skip-bad").expect(3).out()).contains("5/5");
    }

    @Test
    void bothEndsOfARunCountOnce() {
        Path both = fiveAt("both", 25);
        write(both.resolve("server.json"), sendBw(25).replace("client", "server"));
        assertThat(compare(both, both).expect(0).out()).contains("5/5", "the server's results");
    }

    @Test
    void badArgumentsAreExplained() throws IOException {
        Path good = fiveAt("good", 25);
        assertThat(compare(good, dir.resolve("absent")).expect(2).err())
                .contains("absent does not exist");
        assertThat(compare(good, Files.createDirectory(dir.resolve("none"))).expect(1).err())
                .contains("none holds no results");
        assertThat(compare(good, good, "--threshold", "-1").expect(2).err())
                .contains("not a percentage");
    }

    @Test
    void comparesAThousandFiles() {
        Path before = repeats(dir.resolve("before"), 500, 0.01, noise -> sendBw(25 * noise));
        Path after = repeats(dir.resolve("after"), 500, 0.01, noise -> sendBw(23 * noise));
        assertThat(compare(before, after).expect(4).out()).contains("500/500");
    }
}
