package org.jperftest.analysis.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Output as people keep it: prefixed, interleaved, pasted, joined, stopped and failed. */
class LogsTest {
    private static final String PLAIN = text("perftest-4.5/write-bw-gbits.txt");
    private static final String BANNER = PLAIN.substring(0, PLAIN.indexOf(" 65536 "));
    private static final String TABLE = PLAIN.substring(PLAIN.indexOf("#bytes"));
    private static final String NO_SERVER =
            "Couldn't connect to node2:18515\nUnable to open file descriptor for socket connection"
                    + " Unable to init the socket connection\n";

    @TempDir Path dir;

    private static String text(String name) {
        try {
            return Files.readString(saved(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String prefixed(String prefix, String text) {
        return text.lines().map(line -> prefix + line + "\n").collect(Collectors.joining());
    }

    private Contents read(String text, @Nullable String test) {
        return ResultFile.contents(write(dir.resolve("log"), text), test);
    }

    private List<Run> runs(String text) {
        Contents contents = read(text, null);
        assertThat(contents.problems).isEmpty();
        return contents.runs;
    }

    private static double bandwidth(Run run) {
        return run.points().getFirst().values().get(Metric.BANDWIDTH);
    }

    private static void assertOneProblem(Contents contents, Kind kind, String... words) {
        assertThat(contents.problems).hasSize(1);
        assertThat(contents.problems.getFirst().kind()).isEqualTo(kind);
        assertThat(contents.problems.getFirst().getMessage()).contains(words);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "'node1: '; node1;",
                "'10.0.0.7: '; 10.0.0.7;",
                "' 3: '; rank 3;",
                "'[1,12]<stdout>:'; rank 12;",
                "'[prterun-n1-77@1,2]<stdout>: '; rank 2;",
                "'[4] '; rank 4;",
                "'[pod/bw-x7k/main] '; pod/bw-x7k/main;",
                "'client-1  | '; client-1;",
                "'> ';;",
                "'[02:00:07] ';;",
                "'[   12.345678] ';;",
                "'Jan  4 02:00:07 node1 job[77]: '; node1 job[77];",
                "'2027-01-04T02:00:07.1234567Z ';; 2027-01-04T02:00:07Z",
                "'2027-01-04T02:00:07.123456Z 01O ';; 2027-01-04T02:00:07Z",
                "'[2027-01-04T03:00:07.123+01:00] node1: '; node1; 2027-01-04T02:00:07Z",
                "'[pod/a/b] 2027-01-04 02:00:07,5 '; pod/a/b; 2027-01-04T02:00:07Z"
            })
    void aPrefixChangesNoFigureEvenAfterAPlainRun(String prefix, String host, Instant date) {
        List<Run> runs = runs(PLAIN + prefixed(prefix, PLAIN));
        assertThat(runs).hasSize(2);
        assertThat(runs.getLast().points()).isEqualTo(runs.getFirst().points());
        assertThat(runs.getLast().setup().settings()).containsEntry("mtu", "4096");
        assertThat(runs.getLast().setup().settings().get("host")).isEqualTo(host);
        assertThat(runs.getLast().provenance().date()).isEqualTo(date);
    }

    @Test
    void interleavedHostsAreSeparateRunsAndOneThatFailedIsNamed() {
        List<String> slow =
                (BANNER + " 65536 9 0.00 12.50 0.023842\n" + "-".repeat(87)).lines().toList();
        List<String> fast = PLAIN.lines().toList();
        var log = new StringBuilder(prefixed("node3: ", NO_SERVER));
        for (int i = 0; i < fast.size(); i++) {
            log.append("node1: " + fast.get(i) + "\nnode10: " + slow.get(i) + "\n");
        }
        Contents contents = read(log.toString(), null);
        assertThat(contents.runs)
                .extracting(
                        run ->
                                run.setup().settings().get("host")
                                        + " "
                                        + Math.round(bandwidth(run) * 2))
                .containsExactly("node1 50", "node10 25");
        assertOneProblem(contents, Kind.BROKEN, "line 1", "node3: Couldn't connect");
    }

    @Test
    void aGidNamesItsHostAndIsNoTime() {
        String roce =
                PLAIN.replaceFirst(
                        "(local address.*\n)",
                        "$1 GID: 00:00:00:00:00:00:00:00:00:00:255:255:10:00:00:07\n");
        assertThat(runs("Mon Jan  4 02:00:07 UTC 2027\n" + roce).getFirst())
                .satisfies(
                        run -> assertThat(run.setup().settings()).containsEntry("host", "10.0.0.7"))
                .satisfies(
                        run ->
                                assertThat(run.provenance().date())
                                        .isEqualTo("2027-01-04T02:00:07Z"));
    }

    @Test
    void aTableWithoutATitleNeedsItsTestNamedAndIsNeverDropped() {
        assertOneProblem(read(PLAIN + TABLE, null), Kind.BROKEN, "line 22", "--test");
        assertOneProblem(read(TABLE, "read-lat"), Kind.BROKEN, "not one of read-lat");
        String withoutDashes = TABLE.replace("-", "");
        Contents named = read(PLAIN + withoutDashes + TABLE, "send-bw");
        assertThat(named.problems).isEmpty();
        assertThat(named.runs)
                .extracting(Run::test)
                .containsExactly("write-bw", "send-bw", "send-bw");
        assertThat(named.runs).extracting(Run::points).containsOnly(named.runs.getFirst().points());
    }

    @Test
    void aPrefixThatChangesWithEveryLineIsRefused() {
        var numbered = new StringBuilder(PLAIN);
        List<String> lines = PLAIN.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            numbered.append("L" + i + ") " + lines.get(i) + "\n");
        }
        assertOneProblem(read(numbered.toString(), null), Kind.BROKEN, "something unknown");
    }

    @Test
    void failuresInALogAreFailures() {
        Contents damaged = read(PLAIN + text("format-1/damaged.txt") + PLAIN, null);
        assertThat(damaged.runs).hasSize(2);
        assertOneProblem(damaged, Kind.DAMAGED, "100 corrupt");
        assertThat(damaged.problems.getFirst().evidence()).contains("message 50 was damaged");

        assertOneProblem(
                read(" Unable to init the socket connection\n", null), Kind.BROKEN, "failed");
        Contents between = read(PLAIN + NO_SERVER + PLAIN, null);
        assertThat(between.runs).hasSize(2);
        assertOneProblem(between, Kind.BROKEN, "line 22");

        Contents lostPeer =
                read(PLAIN + "Error: The peer closed the connection.\nFix: look there.\n", null);
        assertThat(lostPeer.runs).isEmpty();
        assertOneProblem(lostPeer, Kind.BROKEN, "The peer closed");
        assertThat(runs(PLAIN + "Error: upload failed\nFailed to save the cache\n")).hasSize(1);
    }

    @Test
    void joinedJsonFilesAllCount() {
        String joined =
                text("perftest-4.5/read-lat.json")
                        + sendBw(25)
                        + "\uFEFF"
                        + text("perftest-6.29/write-bw.json").repeat(2)
                        + text("perftest-4.5/read-lat.json")
                        + ("[" + sendBw(24) + "," + sendBw(23) + "]");
        assertThat(runs(joined))
                .extracting(Run::test)
                .containsExactly(
                        "read-lat",
                        "send-bw",
                        "write-bw",
                        "write-bw",
                        "read-lat",
                        "send-bw",
                        "send-bw");
        Contents cut = read(sendBw(25) + sendBw(25).substring(0, 200), null);
        assertThat(cut.runs).hasSize(1);
        assertOneProblem(cut, Kind.BROKEN, "is truncated");
        assertOneProblem(
                read(PLAIN + sendBw(25), null), Kind.BROKEN, "JSON result among other text");
    }

    @Test
    void buffersOnAGpuAreASetting() {
        String cuda =
                "initializing CUDA\n[pid = 1, dev = 0] device name = [Tesla T4]\n"
                        + "cuMemAlloc() of a 131072 bytes GPU buffer\n"
                        + PLAIN
                        + "deallocating GPU buffer 00007f71e8000000\ndestroying current CUDA Ctx\n";
        List<Run> runs = runs(cuda + PLAIN + cuda);
        assertThat(runs)
                .extracting(run -> run.setup().settings().get("memory"))
                .containsExactly("CUDA", "host", "CUDA");
        assertThat(runs.getFirst().setup().facts()).containsEntry("GPU", "Tesla T4");
    }

    @Test
    void anEndlessRunThatWasStoppedIsWhole() {
        String row = " 65536 47684 0.00 25.00 0.047684";
        assertThat(runs(BANNER + row + "\n^C\n")).hasSize(1);
        assertThat(runs(BANNER + row + "^C")).hasSize(1);
        Contents killed = read(BANNER + row + "\n" + row + "\n 65536 476", null);
        assertThat(killed.runs).hasSize(1);
        assertOneProblem(killed, Kind.FOREIGN, "last row, line 22, is cut short");
    }

    @Test
    void rowsCountByTheirLength() {
        // Nine seconds at 20 Gb/s and one at 10; then two seconds of which one is an outage.
        String unequal = " 65536 343323 0.00 20.00 0.038147\n 65536 19073 0.00 10.00 0.019073\n";
        assertThat(bandwidth(runs(BANNER + unequal).getFirst()))
                .isCloseTo(19, withinPercentage(0.01));
        String outage = " 65536 38147 0.00 20.00 0.038147\n 65536 0 0.00 0.00 0.000000\n";
        assertThat(bandwidth(runs(BANNER + outage).getFirst()))
                .isCloseTo(10, withinPercentage(0.01));
    }

    @Test
    void theRowsOfOurEndlessRunAreOneSample() {
        Run run = runs(text("format-1/endless.json")).getFirst();
        assertThat(run.points())
                .singleElement()
                .extracting(point -> point.rows().size())
                .isEqualTo(6);
        // 239,253 messages of 64 KiB in 5.1773 s.
        assertThat(bandwidth(run)).isCloseTo(24.228, withinPercentage(0.01));
        assertThat(run.provenance().details().get("command"))
                .startsWith("jperftest write-bw --ib-dev simnic0 ")
                .contains("--duration 1 ", "--run_infinitely ")
                .endsWith(" --loopback");
    }

    @Test
    void anOldTableHasFourColumns() {
        String old =
                BANNER.replaceFirst(
                                " #bytes.*",
                                " #bytes #iterations BW peak[MB/sec] BW average[MB/sec]")
                        + " 65536 5000 2980.27 2979.95\n"
                        + "-".repeat(66);
        assertThat(bandwidth(runs(old).getFirst())).isCloseTo(24.9976, withinPercentage(0.001));
    }

    @Test
    void everySizeIsReadWhereSamplesStandBetweenTheRows() {
        String one = text("perftest-4.5/send-lat-unsorted.txt");
        String size =
                one.substring(one.indexOf("#, usec"), one.stripTrailing().lastIndexOf('\n') + 1);
        String two = one.replace(size, size + size.replace("\n 2       10", "\n 4       10"));
        assertThat(runs(two).getFirst().points()).extracting(Point::bytes).containsExactly(2L, 4L);
    }
}
