package org.jperftest.analysis.trend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.bandwidth;
import static org.jperftest.analysis.Samples.latencyOf;
import static org.jperftest.analysis.Samples.pageData;
import static org.jperftest.analysis.Samples.result;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jperftest.analysis.Samples;
import org.jperftest.result.Measurement;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TrendCommandTest {
    /** Night 20 is 2027-01-04. */
    private static final Instant FIRST = Instant.parse("2026-12-15T23:58:00Z");

    @TempDir Path dir;
    private int files;

    private static Outcome trend(Object... args) {
        return Outcome.of(
                new TrendCommand(),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    }

    private static Instant date(int night) {
        return FIRST.plus(Duration.ofDays(night));
    }

    private static String with(String fields, String result) {
        return result.replaceFirst("\\{", "{" + fields + ",");
    }

    /** Under a name whose order is not that of the dates. */
    private void keep(Instant date, String result) {
        write(
                dir.resolve(Integer.reverse(files++) + ".json"),
                with("\"startedAt\": \"" + date + "\"", result));
    }

    private void nights(int count, IntFunction<String> result) {
        IntStream.range(0, count).forEach(night -> keep(date(night), result.apply(night)));
    }

    private static String readLat(long p50, String firmware) {
        return with(
                "\"local\": {\"adapter\": {\"firmware\": \"" + firmware + "\"}}",
                result("read-lat", Map.of(), latencyOf(p50, 9000)));
    }

    @Test
    void saysSinceWhenAndWhatChangedAndDrawsIt() throws IOException {
        nights(30, night -> night < 20 ? readLat(5100, "28.39") : readLat(7100, "28.41"));
        Path page = dir.resolve("trend.html");
        assertThat(trend(dir, "--out", page).expect(4).out())
                .contains(
                        "30 nights from 2026-12-15 to 2027-01-13, 4 figures, software device.",
                        "Worse now:\n"
                                + "  read-lat p50 5.1 to 7.1 us (+39%) since 2027-01-04; firmware"
                                + " changed from 28.39 to 28.41\n",
                        "1 gated figure stands worse now");
        JsonNode charts = pageData(page).path("panels");
        assertThat(charts.findValuesAsText("group"))
                .containsExactly("WORSE", "CHANGED", "STEADY", "STEADY");
        assertThat(charts.at("/0/charts/0/marks/0/to").asLong())
                .isEqualTo(date(20).getEpochSecond());
        assertThat(charts.at("/0/charts/0/values/y")).hasSize(30);

        assertThat(trend(dir, "--since", "2027-01-04").expect(0).out())
                .contains("10 nights", "No lasting change");
        trend(dir, "--threshold", "50").expect(0);
    }

    @Test
    void theRepeatsOfOneBadNightAreOneOutlierEvenAcrossMidnight() {
        for (int night = 0; night < 12; night++) {
            for (int minute = 0; minute < 5; minute++) {
                keep(date(night).plusSeconds(60L * minute), sendBw(night == 11 ? 12 : 25));
            }
        }
        assertThat(trend(dir).expect(0).out())
                .contains(
                        "12 nights",
                        "2026-12-26: send-bw bandwidth -52%",
                        "The last night was bad");
    }

    @Test
    void aGainAndALossThatWasPutRightPass() {
        nights(40, night -> sendBw(night < 10 ? 25 : night < 20 ? 20 : 30));
        assertThat(trend(dir).expect(0).out())
                .contains(
                        "25 to 20 Gb/s (-20%) on 2026-12-25",
                        "20 to 30 Gb/s (+50%) since 2027-01-04");
    }

    @Test
    void smallStepsAddUpAndADriftIsCalledOne() {
        nights(60, night -> sendBw(25 - 0.5 * Math.floorDiv(night, 20)));
        nights(
                60,
                night -> result("write-bw", Map.of(), bandwidth(64, 50 * Math.pow(0.998, night))));
        assertThat(trend(dir).expect(4).out())
                .contains(
                        "send-bw bandwidth 25 to 24 Gb/s (-4.0%) in all",
                        "write-bw bandwidth 50 to 44.4 Gb/s (-11%), in a drift since 2026-12-15");
    }

    @Test
    void configurationsSideBySideHaveTheirOwnHistoriesAndALastingSettingIsAnEvent() {
        for (int mtu : new int[] {1024, 4096}) {
            nights(
                    30,
                    night ->
                            result(
                                    "send-bw",
                                    Map.of("mtu", mtu, "qp", night < 20 ? 2 : 1),
                                    bandwidth(64, mtu == 1024 ? 10 : night < 20 ? 40 : 30)));
        }
        assertThat(trend(dir).expect(4).out())
                .contains(
                        "send-bw mtu=4096 bandwidth 40 to 30 Gb/s (-25%) since 2027-01-04; qp"
                                + " changed from 2 to 1")
                .doesNotContain("mtu=1024");
    }

    @Test
    void aShortHistoryCannotTellAndAFigureThatWasGivenUpIsNotGated() {
        nights(4, _ -> sendBw(25));
        assertThat(trend(dir).expect(0).out())
                .contains("Cannot tell from 4 nights", "2 more")
                .doesNotContain("No lasting");
        trend(dir, "--strict").expect(4);

        IntStream.range(4, 8).forEach(night -> keep(date(night), sendBw(10)));
        trend(dir).expect(4);
        nights(30, _ -> readLat(2000, "1"));
        assertThat(trend(dir).expect(0).out())
                .contains("No longer measured, so not gated: send-bw bandwidth");
        trend(dir, "--strict").expect(4);
    }

    @Test
    void theRunsOfOneSittingAreAHistoryToo() {
        IntStream.range(0, 12)
                .forEach(run -> keep(FIRST.plusSeconds(10L * run), sendBw(run < 6 ? 25 : 20)));
        assertThat(trend(dir).expect(4).out()).contains("12 runs", "since 2026-12-15 23:59:00 UTC");
        assertThat(trend(dir, "--per", "night").expect(0).out())
                .contains("Cannot tell from 1 night");
    }

    @Test
    void readsTheBenchFoldersOfTheFirstReleaseByTheirReadme() throws IOException {
        String jmh = Files.readString(saved("bench-0.1.0/jmh.json"));
        String readme = Files.readString(saved("bench-0.1.0/README.md"));
        for (int night = 0; night < 24; night++) {
            Path folder = dir.resolve("build-" + night);
            write(
                    folder.resolve("jmh.json"),
                    night < 20 ? jmh : jmh.replace("\"ns/op\"", "\"us/op\""));
            write(
                    folder.resolve("README.md"),
                    readme.replace("2026-12-25T11:06:24Z", date(night).toString())
                            .replace("7.3.0-fc-v793", night < 20 ? "6.1" : "6.8"));
        }
        Files.createSymbolicLink(dir.resolve("latest"), Path.of("build-23"));
        assertThat(trend(dir).expect(4).out())
                .contains(
                        "24 nights", "since 2027-01-04; kernel changed from Linux 6.1 to Linux 6.8")
                .doesNotContain("Dated by");
    }

    @Test
    void aLogIsDatedByItsNameOrElseWithAWarning() throws IOException {
        String log = Files.readString(saved("perftest-4.5/write-bw-gbits.txt"));
        for (int day = 1; day <= 9; day++) {
            write(
                    dir.resolve("bw-2027010" + day + ".log"),
                    day < 6 ? log : log.replaceAll("25\\.00|24\\.99", "20.00"));
        }
        assertThat(trend(dir).expect(4).out())
                .contains("since 2027-01-06")
                .doesNotContain("Dated by");
        Path undated = write(dir.resolve("bw.log"), log);
        assertThat(undated.toFile().setLastModified(FIRST.toEpochMilli())).isTrue();
        assertThat(trend(dir).expect(4).out()).contains("from 2026-12-15", "Dated by", "bw.log");
    }

    @Test
    void failuresKeepTheirExitCodeUntilTheyArePast() {
        nights(10, night -> night == 1 ? Samples.damaged() : sendBw(25));
        assertThat(trend(dir).expect(3).err()).contains("records damaged data");
        trend(dir, "--skip-bad").expect(3);
        trend(dir, "--since", "2026-12-17").expect(0);
        assertThat(trend(dir, "--since", "4 Jan").expect(2).err()).contains("is not a day");
        assertThat(trend(dir, "--since", "2030-01-01").expect(2).err())
                .contains("No result is from");
    }

    @Test
    void sizesThatChangedTogetherAreOneFinding() {
        nights(
                30,
                night ->
                        with(
                                "\"local\": {\"adapter\": {\"firmware\": \""
                                        + (night < 20 ? 1 : 2)
                                        + "\"}}",
                                result(
                                        "send-bw",
                                        Map.of(),
                                        IntStream.rangeClosed(1, 8)
                                                // One size falls a night late, and one not at all.
                                                .mapToObj(
                                                        power ->
                                                                bandwidth(
                                                                        1L << power,
                                                                        power == 7
                                                                                        || night
                                                                                                < (power
                                                                                                                == 1
                                                                                                        ? 21
                                                                                                        : 20)
                                                                                ? 25
                                                                                : 20))
                                                .toArray(Measurement[]::new))));
        assertThat(trend(dir).expect(4).out())
                .contains(
                        "Worse now:\n"
                                + "  send-bw bandwidth at 7 sizes (2 to 64, 256 bytes): -20% since"
                                + " 2027-01-04; firmware changed from 1 to 2\n\n");
    }

    @Test
    void aWorseTailIsInTheHeadline() {
        nights(
                20,
                night ->
                        readLat(2000, "1")
                                .replace(
                                        "\"p999\": 9000",
                                        "\"p999\": " + (night < 10 ? 9000 : 90000)));
        assertThat(trend(dir).expect(0).out().lines().toList().getLast())
                .startsWith("Worse now, though not gated: read-lat p99.9.");
    }

    /** Its speed is in docs/trends.md. A test of it would fail on a busy host. */
    @Test
    void aYearOfTwentyFiguresNamesTheOneThatFell() {
        var random = new Random(365);
        nights(
                365,
                night ->
                        result(
                                "send-bw",
                                Map.of(),
                                IntStream.rangeClosed(1, 20)
                                        .mapToObj(
                                                power ->
                                                        bandwidth(
                                                                1L << power,
                                                                (power == 12 && night >= 20
                                                                                ? 20
                                                                                : 25)
                                                                        * (1
                                                                                + 0.02
                                                                                        * random
                                                                                                .nextGaussian())))
                                        .toArray(Measurement[]::new)));
        assertThat(trend(dir).expect(4).out())
                .containsPattern("send-bw at 4096 bytes bandwidth .* since 2027-01-04")
                .contains("365 nights", "1 gated figure stands");
    }
}
