package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jperftest.result.Depths;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;
import org.jperftest.spec.TestKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every tool runs with every flag that shapes its traffic, and checks each message. */
class ToolsTest {
    private static final int MESSAGES = 60;

    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource
    void bothEndsWriteTheSameCounts(TestKind kind) throws IOException {
        Path clientFile = folder.resolve("client.json");
        Path serverFile = folder.resolve("server.json");
        Tool.Ends ends =
                Tool.pair(kind, "--server --json " + serverFile, "-n 20 --json " + clientFile)
                        .expect(0);

        TestResult client = Tool.read(clientFile);
        TestResult server = Tool.read(serverFile);
        long checked = kind.isPingPong() ? 40 : 20;
        for (TestResult result : List.of(client, server)) {
            assertThat(
                            List.of(
                                    result.passed(),
                                    !result.partial(),
                                    result.loopback(),
                                    result.device().software()))
                    .containsOnly(true);
            assertThat(result.tool()).isEqualTo(kind.tool());
            assertThat(result.results().getFirst().validation())
                    .isEqualTo(
                            new Validation(
                                    "auto", checked, 0L, 0L, 0L, 0L, null, null, 100.0, null));
        }
        assertThat(server.results())
                .usingRecursiveComparison()
                .ignoringFields("jvm", "remoteJvm")
                .isEqualTo(client.results());
        assertThat(List.of(client.role(), server.role())).containsExactly("client", "server");
        assertThat(ends.both())
                .allSatisfy(
                        end ->
                                assertThat(end.err())
                                        .contains(
                                                "Validation passed: "
                                                        + checked
                                                        + " messages in order, every byte"
                                                        + " compared."));
    }

    /** Each row: the tools, their flags, and how many streams of messages those make. */
    static Stream<Object[]> shapes() {
        return """
        -        | --validate full                                  | 1
        -        | --reversed --validate full                       | 1
        -        | -R                                               | 1
        -        | -z --mr_per_qp --disable_pcie_relaxed            | 1
        -        | --perform_warm_up --cpus CPU                     | 1
        -        | --pool-memory 1 --validate full                  | 1
        bw       | -b -q 3 --mr_per_qp --validate full              | 6
        bw       | -R -b -q 2                                       | 4
        bw       | --threads 2 -q 3                                 | 3
        bw       | -t 7 -l 3 -Q 2                                   | 1
        bw                     | -t 1 -r 1                           | 1
            bw                     | -b -t 5 -r 3 --threads 2            | 4
            send|write|read        | --validate sequence                 | 1
        bw       | -e -t 16 -Q 1024                                 | 1
        (send|read|atomic)-lat | -e                                 | 1
        read|atomic | -o 1                                          | 1
        atomic   | -A CMP_AND_SWAP                                  | 1
        send|write | -c UC --validate full                          | 1
        send|write | -I 256 -s 200 --validate full                  | 1
        send|write|read | -s 1                                      | 1
        send     | -c UD --validate full                            | 1
        send     | -c UD -R                                         | 1
        send-bw  | -c UD -b -q 2                                    | 4
        send-bw  | -r 16 --recv_post_list 4                         | 1
        (send|write)-bw | --sge 18 -s 5000 --validate full          | 1
        write-bw | --announce 7 -r 32                               | 1
        write-bw | --announce 1 -b -l 4 -r 5                        | 2
        """
                .lines()
                .map(line -> line.split(" +\\| ", -1))
                .flatMap(
                        row ->
                                Arrays.stream(TestKind.values())
                                        .filter(
                                                kind ->
                                                        Pattern.compile(row[0])
                                                                .matcher(kind.tool())
                                                                .find())
                                        .map(kind -> new Object[] {kind, row[1], row[2]}));
    }

    @ParameterizedTest(name = "{0} {1}")
    @MethodSource("shapes")
    void everyMessageIsChecked(TestKind kind, String flags, long streams) throws IOException {
        String size = kind.operation() == TestKind.Operation.ATOMIC ? "" : " -s 700 ";
        int messages = kind.isPingPong() ? MESSAGES / 3 : MESSAGES;
        Measurement row =
                Tool.result(
                                folder,
                                kind,
                                "-n " + messages + " " + size + flags.replace("CPU", allowedCpu()))
                        .results()
                        .getFirst();
        assertThat(row.messages()).isEqualTo(streams * messages);
        assertThat(row.validation().checked())
                .isEqualTo(streams * messages * (kind.isPingPong() ? 2 : 1));
        assertThat(row.gigabitsPerSecond()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({
        "SEND_BW,-b,23",
        "SEND_BW,-c UD,12",
        "SEND_BW,--sge 3,23",
        "WRITE_BW,-r 4,23",
        "READ_BW,-t 2,23",
        "SEND_LAT,-c UC,23",
        "WRITE_LAT,-I 64,23",
        "READ_LAT,-o 1,23"
    })
    void allSizesRunInOneSmallPool(TestKind kind, String flags, int sizes) throws IOException {
        List<Measurement> rows =
                Tool.result(folder, kind, "-a -n 3 --validate full --pool-memory 8M " + flags)
                        .results();
        assertThat(rows)
                .map(Measurement::messageBytes)
                .isEqualTo(IntStream.rangeClosed(1, sizes).mapToObj(power -> 1L << power).toList());
        assertThat(rows)
                .allSatisfy(
                        row -> assertThat(row.validation().checked()).isGreaterThanOrEqualTo(3));
    }

    @ParameterizedTest
    @EnumSource
    void aTimedRunMeasuresBetweenItsMarginsAndChecksThemToo(TestKind kind) throws IOException {
        Measurement row = Tool.result(folder, kind, "-s 8 -D 0.07 -f 0.01").results().getFirst();
        assertThat(row.seconds()).isGreaterThan(0);
        assertThat(row.validation().checked()).isGreaterThan(row.messages());
        assertThat(row.messagesPerSecond() * row.seconds())
                .isCloseTo((double) row.messages(), withinPercentage(0.01));
    }

    @ParameterizedTest
    @EnumSource
    void withoutValidationThereAreNoCounts(TestKind kind) throws IOException {
        Measurement row = Tool.result(folder, kind, "-n 20 --validate off").results().getFirst();
        assertThat(row.messages()).isEqualTo(20);
        assertThat(row.validation()).isEqualTo(Validation.OFF);
    }

    @ParameterizedTest
    @EnumSource
    void theWarmUpAddsNothingToTheCounts(TestKind kind) throws IOException {
        TestResult result = Tool.result(folder, kind, "-s 8 -n 10 --warmup 0.02");
        assertThat(result.warmup().problem()).isNull();
        assertThat(result.results().getFirst().validation().checked())
                .isEqualTo(kind.isPingPong() ? 20 : 10);
    }

    @ParameterizedTest
    @EnumSource(names = {"SEND_BW", "WRITE_BW"})
    void aSlowReceiverHoldsTheSenderBackAndLosesNothing(TestKind kind) throws IOException {
        Measurement row =
                Tool.result(folder, kind, "-s 64 -n 60 -r 4 -t 4 --recv-delay 1000000")
                        .results()
                        .getFirst();
        assertThat(row.validation().checked()).isEqualTo(60);
        assertThat(row.seconds()).isGreaterThan(0.05);
    }

    @Test
    void aSmallPoolShrinksTheDepthsAndSaysSo() throws IOException {
        TestResult result = Tool.result(folder, SEND_BW, "-n 200 -l 16 -Q 50 --pool-memory 512k");
        assertThat(result.results().getFirst().depths())
                .isEqualTo(new Depths(8, 8, 8, 8, 2, null, true, 2, null));
        assertThat(result.notices())
                .anyMatch(notice -> notice.contains("--cq-mod is 8, not 50"))
                .first()
                .asString()
                .contains("tx-depth 8, rx-depth 8");
    }

    @Test
    void announcementsAndBouncedBytesAreRecorded() throws IOException {
        assertThat(
                        Tool.result(folder, WRITE_BW, "-s 64 -n 100 --announce 5")
                                .results()
                                .getFirst()
                                .depths()
                                .announce())
                .isEqualTo(5);
        assertThat(Tool.loopback(SEND_BW, "-s 1800 -n 10 --sge 18").expect(0).err())
                .containsPattern("Bounced [1-9]\\d+ bytes");
    }

    @ParameterizedTest
    @CsvSource({
        "READ_LAT,--rate 1000",
        "ATOMIC_LAT,--rate 1000",
        "WRITE_BW,--rate_limit 1000 --rate_units p",
        "SEND_BW,--rate_limit 0.000064"
    })
    void aPacedRunNeverBeatsItsSchedule(TestKind kind, String flags) throws IOException {
        assertThat(Tool.result(folder, kind, "-s 8 -n 50 " + flags).results().getFirst().seconds())
                .isGreaterThanOrEqualTo(0.049);
    }

    private static String allowedCpu() throws IOException {
        return Files.readString(Path.of("/proc/self/status"))
                .replaceAll("(?s).*Cpus_allowed_list:\\s(\\d+).*", "$1");
    }
}
