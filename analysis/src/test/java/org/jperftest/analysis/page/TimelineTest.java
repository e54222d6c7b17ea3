package org.jperftest.analysis.page;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.pageData;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A soak's --csv and --hlog on the page. */
class TimelineTest {
    private static final Instant START = Instant.parse("2027-01-04T02:00:00Z");
    private static final String HEADER =
            "time,seconds,gigabitsPerSecond,messagesPerSecond,p50Nanos,p99Nanos,maxNanos,lost,"
                    + "duplicated,reordered,corrupt,counters/port_xmit_data,counters/link_downed\n";

    @TempDir Path dir;

    private static String csv(int seconds, IntPredicate frozen) {
        var csv = new StringBuilder(HEADER);
        for (int second = 0; second < seconds; second++) {
            csv.append(START.plusSeconds(second + 1L))
                    .append(
                            frozen.test(second)
                                    ? ",1,0,0,0,0,0,0,0,0,0,0,1\n"
                                    : ",1,24.9,47500,9000,,12000,0,0,0,0,777,0\n");
        }
        return csv.toString();
    }

    private Path hlog(int seconds, IntPredicate frozen) throws IOException {
        Path file = dir.resolve("soak.hlog");
        try (var out = new PrintStream(file.toFile(), StandardCharsets.US_ASCII)) {
            var writer = new HistogramLogWriter(out);
            writer.outputLogFormatVersion();
            writer.outputStartTime(START.toEpochMilli());
            writer.outputLegend();
            var samples = new Histogram(3);
            samples.recordValueWithCount(2000, 1000);
            for (int second = 0; second < seconds; second++) {
                if (!frozen.test(second)) {
                    writer.outputIntervalHistogram(second, second + 1, samples);
                }
            }
        }
        return file;
    }

    private Outcome report(Object... args) {
        return Outcome.of(
                new ReportCommand(),
                Stream.concat(Stream.of("--out", dir.resolve("page.html")), Stream.of(args))
                        .map(String::valueOf)
                        .toArray(String[]::new));
    }

    private JsonNode timelines() throws IOException {
        return pageData(dir.resolve("page.html")).path("timelines");
    }

    @Test
    void aDayFitsASmallPageAndKeepsItsThreeBadSeconds() throws IOException {
        Path day =
                write(
                        dir.resolve("day.csv"),
                        csv(86_400, second -> second >= 50_000 && second < 50_003));
        assertThat(report(day).expect(0).err()).contains("1 outage in 24.0 h, of 3.0 s");
        assertThat(Files.size(dir.resolve("page.html"))).isLessThan(1 << 20);
        JsonNode timeline = timelines().get(0);
        assertThat(timeline.at("/outages/0/from").asLong())
                .isEqualTo(START.getEpochSecond() + 50_000);
        assertThat(timeline.at("/charts/0/lines/1/y").valueStream().filter(y -> y.asDouble() == 0))
                .hasSize(1);
        // The empty p99 has no line, and the zeros of the outage are no latency.
        assertThat(timeline.at("/charts/1/lines").findValuesAsText("label"))
                .containsExactly("mean p50", "max");
        assertThat(timeline.at("/charts/1/lines/0/y").valueStream())
                .allMatch(y -> y.asDouble() == 9);
        assertThat(timeline.at("/charts/2/lines").findValuesAsText("label"))
                .containsExactly("counters/link_downed");
        assertThat(timeline.at("/counters/counters~1port_xmit_data").asLong())
                .isEqualTo(777L * 86_397);
    }

    @Test
    void aFlappingLinkCountsEveryOutageAndListsTheLongest() throws IOException {
        report(write(dir.resolve("flap.csv"), csv(6000, second -> second % 2 == 0 || second == 3)))
                .expect(0);
        assertThat(timelines().at("/0/outageCount").asInt()).isEqualTo(2999);
        assertThat(timelines().at("/0/outages")).hasSize(1000);
        assertThat(pageData(dir.resolve("page.html")).at("/conclusion/statements/0/text").asText())
                .endsWith("the longest of 3.0 s.");
    }

    @Test
    void aGapInAnHlogIsAnOutageAndItsCsvSharesItsTimeline() throws IOException {
        IntPredicate frozen = second -> second >= 4 && second < 7;
        Path log = hlog(10, frozen);
        assertThat(report(log).expect(0).err()).contains("1 outage in 10.0 s, of 3.0 s");
        assertThat(timelines().at("/0/from").asLong()).isEqualTo(START.getEpochSecond());

        write(dir.resolve("soak.csv"), csv(10, frozen));
        write(dir.resolve("soak.json"), sendBw(17));
        write(dir.resolve("other.csv"), "rack,row\n4,2\n");
        assertThat(report(dir).expect(0).err()).contains("1 configuration and 1 timeline");
        assertThat(timelines().findValuesAsText("title"))
                .contains("Throughput", "Latency in " + log);
    }

    @Test
    void linesThatAreMissingAreAnOutageToo() {
        String holed = csv(20, _ -> false).replaceAll(".*02:00:1[0-4]Z.*\n", "");
        assertThat(report(write(dir.resolve("a.csv"), holed)).expect(0).err())
                .contains("1 outage in 20.0 s, of 5.0 s");
    }

    @Test
    void aKilledRunLosesOnlyItsLastLineAndOtherBadLinesAreNamed() throws IOException {
        String whole = csv(5, _ -> false);
        Path file = dir.resolve("a.csv");
        assertThat(report(write(file, whole + "2027-01-04T02:00:06Z,1,24")).expect(0).err())
                .contains("the last line of", "no outage in 5.0 s");
        assertThat(report(write(file, whole.replace("03Z,1,24.9", "03Z,1,fast"))).expect(1).err())
                .contains("line 4 has 'fast' under gigabitsPerSecond");
        assertThat(report(write(file, whole.replace(',', ';'))).expect(1).err())
                .contains("between commas");
        assertThat(report(write(file, HEADER)).expect(1).err()).contains("has no interval");

        String log = Files.readString(hlog(5, _ -> false));
        assertThat(report(write(file, log.substring(0, log.length() - 20))).expect(0).err())
                .contains("the last line of", "no outage in 4.0 s");
    }

    @Test
    void damageInAnIntervalGivesExitThree() {
        String damaged = csv(5, _ -> false).replaceFirst("0,0,0,0,777", "0,0,0,2,777");
        assertThat(report(write(dir.resolve("a.csv"), damaged)).expect(3).err())
                .contains("2 corrupt");
    }
}
