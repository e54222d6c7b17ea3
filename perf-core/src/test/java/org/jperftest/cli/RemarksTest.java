package org.jperftest.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.spec.TestKind.READ_LAT;
import static org.jperftest.spec.TestKind.SEND_BW;
import static org.jperftest.spec.TestKind.WRITE_BW;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogReader;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a run says on stderr of its work, and of all that is not as its flags ask. */
class RemarksTest {
    @TempDir Path folder;

    @Test
    void aRunShowsItsPoolsAndTheLatencyOfEveryMessage() {
        for (Outcome end : Tool.pair(SEND_BW, "", "-n 1000").expect(0).both()) {
            assertThat(end.err())
                    .contains(
                            "Pools: 128 buffers of 65536 bytes on the client, 256 on the server.\n")
                    .containsPattern(
                            "Latency from post to completion, in us: p50 [\\d.]+, p99 [\\d.]+, max"
                                    + " [\\d.]+ \\(1000 samples\\)");
            assertThat(end.out()).doesNotContain("Pools", "Latency");
        }
    }

    @Test
    void aPercentileThatTheSamplesCannotSupportIsLeftOut() throws IOException {
        Path json = folder.resolve("few.json");
        assertThat(Tool.loopback(SEND_BW, "-n 99 --percentiles --json " + json).expect(0).err())
                .contains("p50", "#")
                .doesNotContain("p99");
        assertThat(json).content().contains("\"p50\"").doesNotContain("\"p99");
        Tool.loopback(READ_LAT, "-n 999 --json " + json).expect(0);
        assertThat(json).content().contains("\"p99\"").doesNotContain("\"p999\"");
    }

    @Test
    void aBandwidthTestWritesAHistogramLog() throws IOException {
        Path log = folder.resolve("run.hlog");
        Tool.loopback(WRITE_BW, "-n 150 --threads 2 --hlog " + log).expect(0);
        long samples = 0;
        try (var reader = new HistogramLogReader(log.toFile())) {
            while (reader.nextIntervalHistogram() instanceof Histogram interval) {
                samples += interval.getTotalCount();
            }
        }
        assertThat(samples).isEqualTo(300);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-s 8 -n 5 -D 0.05 | -n has no effect: -D sets the length",
                "-s 8 -a -n 2 | -s has no effect: -a runs every size",
                "-s 8 -t 64 -r 16 | the tx-depth is 16, not 64",
                "-s 8 -t 4 -Q 50 | --cq-mod is 4, not 50"
            })
    void aFlagThatGivesWayIsNamed(String flags, String notice) {
        assertThat(Tool.loopback(WRITE_BW, flags).expect(0).err()).contains(notice);
    }

    @Test
    void aDeepSendQueueIsKept() throws IOException {
        assertThat(
                        Tool.result(folder, WRITE_BW, "-t 2048 -s 4096 -n 5000")
                                .results()
                                .getFirst()
                                .depths()
                                .txDepth())
                .isEqualTo(2048);
    }

    @Test
    void aRunThatMovedNothingDoesNotPass() {
        assertThat(Tool.loopback(SEND_BW, "-D 0.3 --rate_limit 1 --rate_units p").expect(1).err())
                .contains("No message got through in the measured time")
                .doesNotContain("passed");
    }

    @Test
    void whatCannotFitTheHostIsRefusedAtOnce() {
        assertThat(Tool.loopback(SEND_BW, "-q 4096 -s 1G").expect(1).err())
                .contains("MiB of memory on this host");
    }

    @Test
    void twoOutputsCannotShareAFile() {
        Path file = folder.resolve("both");
        assertThat(Tool.loopback(READ_LAT, "--json " + file + " --hlog " + file).expect(2).err())
                .contains("it is also the output");
    }

    @Test
    void anEndlessRunEndsWithItsReaderAndHasOnlyWholePeriods() throws IOException {
        var closesAfterTwoRows =
                new Writer() {
                    private int rows;

                    @Override
                    public void write(char[] text, int from, int length) throws IOException {
                        if (new String(text, from, length).startsWith(" 64 ") && ++rows > 2) {
                            throw new IOException("Broken pipe");
                        }
                    }

                    @Override
                    public void flush() {}

                    @Override
                    public void close() {}
                };
        Path json = folder.resolve("endless.json");
        String flags = Tool.QUICK + "--loopback -s 64 --run_infinitely -D 0.1 --json " + json;

        assertThat(
                        Cli.run(
                                PerftestCommand.of(SEND_BW),
                                new PrintWriter(closesAfterTwoRows),
                                new PrintWriter(Writer.nullWriter()),
                                flags.split(" ")))
                .isEqualTo(1);
        assertThat(Tool.read(json).results()).hasSize(3);
    }
}
