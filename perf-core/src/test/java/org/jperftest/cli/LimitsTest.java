package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.READ_BW;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.spec.TestKind;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Element;

class LimitsTest {
    @Test
    void writesThatNobodyCountsOnUcCannotMeetAMinimum() {
        assertThat(
                        Tool.loopback(
                                        TestKind.WRITE_BW,
                                        "-n 10 -c UC --validate off --min bandwidth=0.000001")
                                .expect(4)
                                .err())
                .contains("Cannot tell: on UC and UD");
    }

    @Test
    void eachSizeOfAListHasARow(@TempDir Path folder) throws IOException {
        TestResult result = Tool.result(folder, SEND_BW, "-n 20 -s 4K,64,64K,64");
        assertThat(result.results())
                .extracting(Measurement::messageBytes)
                .containsExactly(64L, 4096L, 65536L);
        assertThat(result.settings()).containsEntry("size", "64,4096,65536");
        Tool.pair(SEND_BW, "-s 64,4K", "-s 128,4K").expect(2);
    }

    @Test
    void aLimitOfEitherEndIsTheVerdictOfBoth() {
        for (Tool.Ends ends :
                List.of(
                        Tool.pair(READ_LAT, "--max p50=1ns", "-n 50"),
                        Tool.pair(READ_LAT, "", "-n 50 --max p50=1ns --max latency=60s"))) {
            assertThat(ends.expect(4).both())
                    .allMatch(
                            end -> end.err().contains("Missed --max p50=1ns. At 2 bytes p50 was"));
        }
    }

    @Test
    void junitHasACaseForEachLimit(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("junit.xml");
        Outcome run =
                Tool.loopback(
                                WRITE_BW,
                                "-n 20 -s 64 --min rate=0.001 --min bandwidth=99999 --max"
                                        + " loss=0%,p99.9=60s --junit "
                                        + file)
                        .expect(4);
        assertThat(run.err())
                .contains("Met --min rate=0.001.", "Met --max loss=0%.", "p99.9=60s. Cannot tell");
        Element suite = suite(file);
        assertThat(suite.getAttribute("tests")).isEqualTo("5");
        assertThat(suite.getElementsByTagName("failure").getLength()).isEqualTo(3);

        Tool.loopback(WRITE_BW, "-d <none>& --max loss=0 --junit " + file).expect(1);
        assertThat(suite(file).getElementsByTagName("error").item(0).getTextContent())
                .contains("<none>&");
        assertThat(suite(file).getAttribute("skipped")).isEqualTo("1");
    }

    private static Element suite(Path file) throws Exception {
        return DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(file.toFile())
                .getDocumentElement();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    2 | --max p99=3            | such as 3us
                    2 | --min p99=3us          | [bandwidth, interval-bandwidth, rate]
                    2 | --max loss=101%        | a share
                    2 | --max loss=0.01        | a count
                    2 | --min bandwidth=1      | does not measure bandwidth
                    2 | --max p99=1s -n 99     | needs at least 100 samples
                    2 | -s 64,                 | --size cannot be
                    2 | -s 8,16 --run_infinitely | first size
                    2 | -D 12x                 | 90s, 30m or 12h
                    1 | --max port-errors=0    | has no error counters
                    4 | --max loss=0 --validate off -n 9 | Cannot tell
                    """)
    void whatCannotBeJudgedDoesNotPass(int exit, String flags, String cause) {
        assertThat(Tool.loopback(READ_LAT, flags).expect(exit).err()).contains(cause);
    }

    @Test
    void aPassiveEndJudgesByItsPeersIntervals() {
        String flags = "-s 64 -D 300ms --interval 0.1 --min interval-bandwidth=";
        assertThat(Tool.pair(READ_BW, flags + "99999", flags + "0").expect(4).client().err())
                .contains("interval-bandwidth=99999. The interval that ended at");
    }

    @ParameterizedTest
    @EnumSource
    void theIntervalsAddUpToTheRow(TestKind kind, @TempDir Path folder) throws IOException {
        Path csv = folder.resolve("soak.csv");
        Path log = folder.resolve("soak.hlog");
        Measurement row =
                Tool.result(
                                folder,
                                kind,
                                "-s 8 -D 300ms --interval 0.1 --csv " + csv + " --hlog " + log)
                        .results()
                        .getFirst();
        List<String> lines = Files.readAllLines(csv);
        assertThat(lines.getFirst())
                .startsWith("time,seconds,gigabitsPerSecond,messagesPerSecond,p50Nanos,");
        double messages =
                lines.stream()
                        .skip(1)
                        .map(line -> line.split(",", -1))
                        .mapToDouble(
                                cells ->
                                        Double.parseDouble(cells[1]) * Double.parseDouble(cells[3]))
                        .sum();
        // A last part of under a tenth of an interval has no line.
        assertThat(messages).isBetween(row.messages() * 0.5, row.messages() * 1.0001);
        assertThat(Files.readString(log)).contains("HIST");
    }
}
