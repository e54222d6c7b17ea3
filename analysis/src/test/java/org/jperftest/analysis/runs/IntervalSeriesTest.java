package org.jperftest.analysis.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.jperftest.analysis.Samples.saved;
import static org.jperftest.analysis.Samples.write;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IntervalSeriesTest {
    private static final String HEADER =
            "time,seconds,gigabitsPerSecond,messagesPerSecond,lost,duplicated,reordered,corrupt,"
                    + "damaged,longestWaitSeconds,outages\n";

    @TempDir Path dir;

    private static IntervalSeries read(Path file) {
        return IntervalSeries.read(IntervalFile.of(file).orElseThrow());
    }

    /** An @ stands for a day, an hour and a minute. */
    private IntervalSeries read(String text) {
        return read(write(dir.resolve("soak"), text.replace("@", "2027-01-15T08:00:")));
    }

    @Test
    void recordedOutagesCountOnceEachAndALineOfZerosIsNone() {
        IntervalSeries series =
                read(
                        HEADER
                                + """
                                @05Z,5,0,0,0,0,0,0,0,5,
                                @10Z,5,1,9,0,0,0,0,0,1.2,@06Z/@07.2Z @09.4Z/@10Z
                                @15Z,5,1,9,0,0,0,0,0,3,@09.4Z/@12.4Z
                                """);
        assertThat(series.outages())
                .extracting(outage -> Math.round(outage.seconds() * 10))
                .containsExactly(12L, 30L);
        assertThat(series.problem()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "'9,7,0,0,0,1', true",
        "'9,7,0,0,0,0', false",
        "'9,0,0,7,0,0', false",
        "'0,7,0,0,0,0', true"
    })
    void theRunSaysWhetherALossOrAReorderingIsDamage(String cells, boolean damaged) {
        assertThat(
                        read(HEADER + "@01Z,1,0," + cells + ",0,\n")
                                .problem()
                                .map(UnusableFile::kind)
                                .orElse(null))
                .isEqualTo(damaged ? Kind.DAMAGED : null);
    }

    @Test
    void aLinePastTheLimitsIsNamed() {
        assertThat(read(HEADER + ",".repeat(600)).problem().orElseThrow())
                .hasMessageContaining("limit of 500 columns");
    }

    @Test
    void tagsShareTheirTimeInAnyOrderAndTheirGapIsOneOutage() throws IOException {
        String log = Files.readString(saved("made-up/two-tags.hlog"));
        String byTag =
                log.replaceAll("Tag=writes.*\n", "")
                        + log.replaceAll("(?m)^(?!Tag=writes).*\n", "");
        for (String text : new String[] {log, byTag}) {
            IntervalSeries series = read(text);
            assertThat(series.end() - series.start()).isEqualTo(10);
            assertThat(series.outages()).isEmpty();
            assertThat(series.totals.get(IntervalSeries.MAX).getCount()).isEqualTo(20);
            assertThat(read(text.replaceAll("Tag=\\w+,[456]\\..*\n", "")).outages())
                    .extracting(IntervalSeries.Outage::seconds)
                    .containsExactly(3.0);
        }
    }

    @Test
    void anEmptyTailIsNoOutageAndARecordedOneIs() throws IOException {
        Path log = saved("made-up/empty-tail.hlog");
        assertThat(read(log).outages()).isEmpty();
        IntervalSeries died = read(Files.readString(log) + "#[Outages: @09.5Z/@19.5Z]\n");
        assertThat(died.outageSeconds.getSum()).isEqualTo(10);
        assertThat(died.end() - died.start()).isCloseTo(19.5, within(0.01));
    }
}
