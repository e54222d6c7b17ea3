package org.jperftest.analysis.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Inputs that could pass for something else: failures, look-alikes and files past a limit. */
class HardInputsTest {
    @TempDir Path dir;

    private static String passed() throws IOException {
        return Files.readString(saved("perftest-4.5/write-bw-gbits.txt"));
    }

    private Contents read(String name, String text) {
        return ResultFile.contents(write(dir.resolve(name), text), "write-bw");
    }

    private static List<Kind> kinds(Contents contents) {
        return contents.problems.stream().map(UnusableFile::kind).toList();
    }

    private static Outcome compare(Path before, Path after) {
        return Outcome.of(new CompareCommand(), before.toString(), after.toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Couldn't allocate MR",
                "Couldn't allocate PD",
                "Couldn't create CQ",
                "Couldn't allocate work buf.",
                "Couldn't post send: qp 0 scnt=0",
                "failed to create mr",
                "Failed to initialize RDMA contexts.",
                "Failed to connect RDMA CM events.",
                "Failed to allocate hugepage region.",
                "Failed to modify QP to INIT, ret=22",
                " Failed to negotiate parameters",
                "Unable to create QP.",
                " Unable to set up my IB connection parameters",
                " Unable to read from socket/rdma_cm",
                "rdma_resolve_addr failed",
                " Did not detect devices",
                " Parser function exited with Error",
                " UD connection only possible in SEND verb",
                "Duration mode currently doesn't support running on all sizes.",
                "node7: bash: ib_write_bw: command not found",
                "Error: jperftest needs Java 25 or later with `java`, and found none.",
                "Error: No RDMA device was found.\nPhase: set-up\nFix: load the driver."
            })
    void aRunThatFailedInSetUpIsAFailureAloneOrAmongOthers(String words) throws IOException {
        assertThat(kinds(read("a.log", words))).containsExactly(Kind.BROKEN);
        assertThat(kinds(read("a.log", passed() + words + "\n" + passed())))
                .containsExactly(Kind.BROKEN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "E: Unable to locate package rdma-core",
                "Failed to connect to the cache server",
                "curl: (7) Couldn't connect to server",
                " new post send flow is not supported, falling back to ibv_post_send",
                "Device not recognized to implement inline feature. Disabling it",
                " Max msg size in UD is MTU 4096",
                "Test results of ib_write_bw: fine"
            })
    void otherWordsAreNoFailure(String words) throws IOException {
        assertThat(kinds(read("a.log", words + "\n" + passed() + words))).isEmpty();
    }

    @Test
    void aStartWithoutATestIsAFailureWhateverItsWords() {
        assertThat(kinds(read("a.log", " Some new refusal\n" + "-".repeat(87))))
                .containsExactly(Kind.BROKEN);
        assertThat(kinds(read("a.log", "* Waiting for client to connect... *")))
                .containsExactly(Kind.BROKEN);
    }

    @Test
    void stocksDamageAndAMissedLimitAreWhatTheyAre() throws IOException {
        assertThat(kinds(read("a.log", passed() + "VALIDATION: FAILED - 3 error(s)")))
                .containsExactly(Kind.DAMAGED);
        for (String words :
                List.of(
                        "Error: BW result is below bw limit",
                        "Error: Missed --min rate=9M.\nFix: look.")) {
            Contents missed = read("a.log", passed() + words);
            assertThat(missed.problems).isEmpty();
            assertThat(words).startsWith(missed.runs.getFirst().provenance().missedLimit());
        }
    }

    @Test
    void whatCannotBeReadIsNeverForeign() throws IOException {
        Path large = write(dir.resolve("large.log"), "Validation FAILED\n");
        try (var file = new RandomAccessFile(large.toFile(), "rw")) {
            file.setLength((64 << 20) + 1);
        }
        for (Contents contents :
                List.of(
                        ResultFile.contents(large, null),
                        ResultFile.contents(dir.resolve("gone.log"), null),
                        read("a.json", "[{\"format\":1,\"tool\":\"cluster\",\"exitCode\":1}]"),
                        read("a.log.gz", "\u001f"),
                        read("a.json", "\0".repeat(4096)),
                        read("a.json", "{\"a\":[" + "0,".repeat(2_000_000) + "0]}"))) {
            assertThat(kinds(contents)).containsExactly(Kind.BROKEN);
        }
    }

    @Test
    void damageIsFoundAfterALongLineAndAfterManyFailures() {
        String failures = "Waiting for client to connect\nCouldn't create CQ\n".repeat(1500);
        Contents contents =
                read("a.log", "x".repeat(100_000) + "\r\n" + failures + "Validation FAILED");
        assertThat(contents.problems).hasSize(1002);
        assertThat(contents.problems.getLast()).hasMessageContaining("damaged data at line 3002");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                """
                | #bytes | #iterations | BW peak[Gb/sec] | BW average[Gb/sec] | MsgRate[Mpps] |
                | --- | --- | --- | --- | --- |
                | 65536 | 5000 | 100.00 | 100.00 | 0.190735 |
                """,
                """
                \\#bytes|\\#iterations|BW peak\\[Gb/sec\\]|BW average\\[Gb/sec\\]
                --:|--:|--:|--:
                65536|5000|100.00|**100.00**
                """
            })
    void aMarkdownTableIsATable(String table) {
        Point point = read("a.md", table).runs.getFirst().points().getFirst();
        assertThat(point.bytes()).isEqualTo(65536);
        assertThat(point.values().get(Metric.BANDWIDTH)).isCloseTo(100, within(0.001));
    }

    @Test
    void benchmarksOfOneNameInTwoPackagesStayApart() {
        assertThat(
                        compare(
                                        saved("made-up/two-packages-before.json"),
                                        saved("made-up/two-packages-after.json"))
                                .expect(4)
                                .out())
                .containsPattern("demo.ring .* 100\\.0 +200\\.0 ")
                .containsPattern("demo.list .* 400\\.0 +200\\.0 ");
    }

    @Test
    void stocksJsonOfOneDirectionDoesNotMeetTheSum() {
        Path json = saved("perftest-4.5/write-bw-both.json");
        Outcome mixed = compare(saved("perftest-4.5/write-bw-both.txt"), json).expect(2);
        assertThat(mixed.out() + mixed.err())
                .contains("write-bw -b --out_json")
                .doesNotContain("%");
        compare(json, json).expect(0);
    }
}
