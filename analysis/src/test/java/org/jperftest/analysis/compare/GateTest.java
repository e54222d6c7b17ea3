package org.jperftest.analysis.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.bandwidth;
import static org.jperftest.analysis.Samples.latencyOf;
import static org.jperftest.analysis.Samples.onHost;
import static org.jperftest.analysis.Samples.repeats;
import static org.jperftest.analysis.Samples.result;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.regex.Pattern;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the gate says when it knows too little, and what it takes for a repeat. */
class GateTest {
    @TempDir Path dir;

    private static Outcome compare(Object... args) {
        return Outcome.of(
                new CompareCommand(),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    }

    private Path runsAt(String name, double... gigabits) {
        for (int i = 0; i < gigabits.length; i++) {
            write(dir.resolve(name + "/" + i + ".json"), sendBw(gigabits[i]));
        }
        return dir.resolve(name);
    }

    /** Runs that lie 6% above and below 25 Gb/s in turn. */
    private Path noisy(String name, int runs) {
        double[] gigabits = new double[runs];
        Arrays.setAll(gigabits, i -> 25 * Math.exp(i % 2 == 0 ? 0.06 : -0.06));
        return runsAt(name, gigabits);
    }

    @Test
    void cannotTellFromNoisyRunsAndTheRunsThatItAsksForDoTell() {
        Path few = noisy("few", 4);
        String out = compare(few, few).expect(0).out();
        assertThat(out).contains("Cannot tell").doesNotContain("No regression");
        assertThat(compare(few, few, "--strict").expect(4).out()).contains("--strict fails");

        var asked = Pattern.compile("about (\\d+) a side, which is (\\d+) more").matcher(out);
        assertThat(asked.find()).as(out).isTrue();
        int runs = Integer.parseInt(asked.group(1));
        assertThat(runs).isBetween(12, 20).isEqualTo(4 + Integer.parseInt(asked.group(2)));
        Path enough = noisy("enough", runs);
        assertThat(compare(enough, enough, "--strict").expect(0).out()).contains("No regression");
    }

    @Test
    void oneRunASideCannotRuleARegressionOut() {
        Path one = runsAt("one", 25);
        assertThat(compare(one, one).expect(0).out())
                .contains("Cannot tell", "4 more of the baseline");
        compare(one, one, "--strict").expect(4);
    }

    @Test
    void aGainOfUnknownSizeIsNoRegression() {
        assertThat(
                        compare(runsAt("a", 25, 25, 25), runsAt("b", 25.5, 26, 27), "--strict")
                                .expect(0)
                                .out())
                .contains("No regression", "1 inconclusive");
    }

    @Test
    void twoWildRunsASideAreTooFew() {
        Path before = runsAt("before", 25, 25.01);
        Path after = runsAt("after", 0.01, 24);
        assertThat(compare(before, after).expect(0).out())
                .contains("too few runs", "Cannot tell")
                .doesNotContain("10000%", "-100");
        assertThat(compare(before, after, "--format", "csv").out())
                .doesNotContainPattern("\\d{12},");
    }

    @Test
    void aMissingPercentileIsNamedAndIsNotZero() {
        String whole = result("read-lat", Map.of(), latencyOf(2000, 3000));
        Path before = repeats(dir.resolve("before"), 3, 0, _ -> whole);
        Path after =
                repeats(dir.resolve("after"), 3, 0, _ -> whole.replaceAll("\"p999?\": \\d+,", ""));
        assertThat(compare(before, after).expect(0).out())
                .contains("not compared: read-lat at 2 bytes (p99)", "1 same, 1 not compared")
                .doesNotContain("p99 us", "better");
        compare(before, after, "--strict").expect(4);
    }

    @Test
    void theLoopsOwnLatenciesAreGated() {
        assertThat(compare(jmh(5000), jmh(7000)).expect(4).out())
                .containsPattern("avgt .* same")
                .containsPattern("loop.p50 us +5.00\\d +7.00\\d .*REGRESSION")
                .containsPattern("loop.p99 us .* same");
    }

    private Path jmh(int p50) {
        return write(
                dir.resolve(p50 + ".json"),
                """
                [{"benchmark": "a.ReadLatency.read", "mode": "avgt",
                  "primaryMetric": {"scoreUnit": "ns/op", "rawData": [[9000], [9001], [9002]]},
                  "secondaryMetrics": {"loop.p50": {"rawData": [[%1$d], [%1$d.5], [%1$d]]},
                                       "loop.p99": {"rawData": [[8000], [8001], [8002]]}}}]
                """
                        .formatted(p50));
    }

    @Test
    void hostsAreNeverPooledUnlessAsked() {
        Path good =
                repeats(dir.resolve("good"), 3, 0.001, noise -> onHost("gold", sendBw(25 * noise)));
        repeats(dir.resolve("fleet/a"), 3, 0.001, noise -> onHost("node1", sendBw(25 * noise)));
        repeats(dir.resolve("fleet/b"), 3, 0.001, noise -> onHost("node2", sendBw(12 * noise)));
        assertThat(compare(good, dir.resolve("fleet")).expect(4).out())
                .containsPattern("host=node1 .* 3/3 .* same")
                .containsPattern("host=node2 .* 3/3 .*REGRESSION")
                .doesNotContain("not compared");
        assertThat(compare(good, dir.resolve("fleet"), "--pool-hosts").out()).contains("3/6");
    }

    @Test
    void aLinkCountsNoRunTwice() throws IOException {
        runsAt("runs/monday", 25, 25.1);
        Path runs = dir.resolve("runs");
        Files.createSymbolicLink(runs.resolve("latest"), Path.of("monday"));
        Files.createSymbolicLink(runs.resolve("loop"), Path.of("."));

        assertThat(compare(runs, runs.resolve("latest")).expect(0).out())
                .contains(" 2/2 ", "latest is the same as " + runs.resolve("monday"));
    }

    @Test
    void aRunThatMissedItsLimitIsStillASample() {
        String missed =
                result("send-bw", Map.of(), bandwidth(65536, 12))
                        .replace(
                                "\"passed\": true",
                                "\"passed\": false, \"problem\": {\"kind\": \"LIMIT\", \"cause\":"
                                        + " \"Slow.\"}");
        assertThat(
                        compare(runsAt("before", 25), write(dir.resolve("a.json"), missed))
                                .expect(4)
                                .out())
                .contains("missed a limit", "REGRESSION");
    }
}
