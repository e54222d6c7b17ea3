package org.jperftest.analysis.conclusion;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jperftest.analysis.Samples.latencyOf;
import static org.jperftest.analysis.Samples.pageData;
import static org.jperftest.analysis.Samples.result;
import static org.jperftest.analysis.Samples.sendBw;
import static org.jperftest.analysis.Samples.write;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jperftest.analysis.Samples;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.page.ReportCommand;
import org.jperftest.analysis.trend.TrendCommand;
import org.jperftest.testing.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.w3c.dom.Element;

/** Each kind of bad input, among sound runs, through every view of every command. */
class ViewsAgreeTest {
    private static final String SOAK =
            """
            time,seconds,gigabitsPerSecond,messagesPerSecond,lost,duplicated,reordered,corrupt
            2027-01-04T02:00:01Z,1,25,47000,0,0,0,0
            %s
            2027-01-04T02:00:03Z,1,25,47000,0,0,0,0
            2027-01-04T02:00:04Z,1,2\
            """;

    private static final String CLUSTER =
            """
            {"format": 1, "tool": "cluster", "passed": false, "exitCode": %d, "suspects": [{"headline": "node5"}]}
            """;

    @TempDir Path dir;

    /** The files of each input. The headline must name the first. */
    enum Input {
        NONE(0, Tone.GOOD),
        DAMAGED_RESULT(3, Tone.BAD, "a.json", Samples.damaged()),
        DAMAGED_LOG(3, Tone.BAD, "a.log", "Validation FAILED: 1 corrupt.\n"),
        DAMAGED_SOAK(
                3, Tone.BAD, "a.csv", SOAK.formatted("2027-01-04T02:00:02Z,1,25,47000,0,0,0,2")),
        DAMAGED_CLUSTER(3, Tone.BAD, "cluster.json", CLUSTER.formatted(3)),
        DAMAGED_IN_SWEEP(
                3, Tone.BAD, "qp=5/run-1.error", "Bad.", "qp=5/run-1.partial", problem("DAMAGE")),
        FAILED_RESULT(1, Tone.BAD, "a.json", failed("STALL")),
        FAILED_LOG(1, Tone.BAD, "a.log", " Unable to init the socket connection\n"),
        FAILED_SETUP(1, Tone.BAD, "a.log", "Couldn't allocate MR\n"),
        DAMAGED_CLUSTER_IN_AN_ARRAY(3, Tone.BAD, "a.json", "[" + CLUSTER.formatted(3) + "]"),
        JSON_UNDER_A_COMMENT(1, Tone.BAD, "a.json", "// Rack 4\n" + CLUSTER.formatted(3)),
        FAILED_CLUSTER(1, Tone.BAD, "cluster.json", CLUSTER.formatted(1)),
        FAILED_IN_SWEEP(
                1, Tone.BAD, "qp=5/run-1.error", "Down.", "qp=5/run-1.partial", failed("DEVICE")),
        CRASHED_IN_SWEEP(1, Tone.BAD, "qp=5/run-1.error", ""),
        KILLED_SWEEP(1, Tone.BAD, "sweep.plan", "{\"repeats\": {\"qp=5\": 2}}"),
        TRUNCATED_PLAN(1, Tone.BAD, "sweep.plan", "{\"repeats\": {"),
        TRUNCATED_RESULT(1, Tone.BAD, "a.json", sendBw(25).substring(0, 300)),
        TRUNCATED_CLUSTER(
                1, Tone.BAD, "cluster.json", "{\"tool\": \"cluster\", \"passed\": true, \"pa"),
        EMPTY_RESULT(1, Tone.BAD, "a.json", ""),
        GARBLED_SOAK(1, Tone.BAD, "a.csv", SOAK.formatted("2027-01-04T02:00:02Z,1,fast")),
        DANGLING_LINK(1, Tone.BAD, "a.json"),
        MISSED_LIMIT(4, Tone.BAD, "a.json", failed("LIMIT")),
        SLOW_CLUSTER(4, Tone.BAD, "cluster.json", CLUSTER.formatted(4)),
        OUTAGE(0, Tone.BAD, "a.csv", SOAK.formatted("2027-01-04T02:00:02Z,1,0,0,0,0,0,0")),
        LOSS_ON_AN_UNKNOWN_TRANSPORT(
                0,
                Tone.DOUBTFUL,
                "a.csv",
                SOAK.formatted("2027-01-04T02:00:02Z,1,25,47000,3,0,0,0")),
        REFUSED_IN_SWEEP(
                0,
                Tone.DOUBTFUL,
                "qp=5/run-1.error",
                "No.",
                "qp=5/run-1.partial",
                problem("UNSUPPORTED")),
        REPEATED_IN_SWEEP(
                0, Tone.DOUBTFUL, "x/run-1.error", "Down.", "x/run-1.json", dated(0, sendBw(25))),
        NO_RESULT(0, Tone.DOUBTFUL, "a.log", "Segmentation fault\n");

        private final int exit;
        private final Tone tone;

        @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
        private final List<String> namesAndTexts;

        Input(int exit, Tone tone, String... namesAndTexts) {
            this.exit = exit;
            this.tone = tone;
            this.namesAndTexts = List.of(namesAndTexts);
        }
    }

    private static String problem(String kind) {
        return "{\"problem\": {\"kind\": \"" + kind + "\", \"cause\": \"Why.\"}}";
    }

    private static String failed(String kind) {
        return dated(0, sendBw(25))
                .replace(
                        "\"passed\": true",
                        "\"passed\": false, " + problem(kind).replaceAll("^.|.$", ""));
    }

    private static String dated(int night, String result) {
        return result.replaceFirst(
                "\\{", "{\"startedAt\": \"2027-01-0" + (night + 1) + "T02:00:00Z\",");
    }

    private Path nights(String name) {
        for (int night = 0; night < 7; night++) {
            write(dir.resolve(name + "/" + night + ".json"), dated(night, sendBw(25)));
        }
        return dir.resolve(name);
    }

    @ParameterizedTest
    @EnumSource
    void everyViewShowsTheSameVerdict(Input input) throws Exception {
        Path good = nights("good");
        Path bad = nights("bad");
        Path folder = Files.createDirectory(bad.resolve("more"));
        List<String> files = input.namesAndTexts;
        for (int i = 0; i + 1 < files.size(); i += 2) {
            write(folder.resolve(files.get(i)), files.get(i + 1));
        }
        if (input == Input.DANGLING_LINK) {
            Files.createSymbolicLink(folder.resolve(files.getFirst()), Path.of("gone"));
        }
        String named = files.isEmpty() ? "" : folder.resolve(files.getFirst()).toString();
        Path page = dir.resolve("page.html");

        for (boolean skip : new boolean[] {false, true}) {
            var expected =
                    new Expected(skip && input.exit != 3 ? 0 : input.exit, input.tone, named, skip);
            String headline = run(expected, new CompareCommand(), good, bad);
            assertThat(run(expected, new CompareCommand(), bad, good)).contains(named);
            assertThat(run(expected, new CompareCommand(), good, bad, "--format", "csv"))
                    .isEqualTo(headline);
            assertThat(run(expected, new CompareCommand(), good, bad, "--format", "markdown"))
                    .isEqualTo(headline);
            checkPage(page, expected, run(expected, new ReportCommand(), bad, "--out", page));
            checkPage(page, expected, run(expected, new ReportCommand(), good, bad, "--out", page));
            checkPage(page, expected, run(expected, new TrendCommand(), bad, "--out", page));
        }
    }

    @Test
    void withNothingButAFailureThereIsNothingToSkipToAndAnOldPageIsReplaced() throws Exception {
        Path cut = write(dir.resolve("cut.json"), "{");
        Path page = dir.resolve("page.html");
        var expected = new Expected(1, Tone.BAD, cut.toString(), true);
        run(expected, new CompareCommand(), nights("good"), cut);
        checkPage(page, expected, run(expected, new ReportCommand(), cut, "--out", page));
        Files.delete(page);
        checkPage(page, expected, run(expected, new TrendCommand(), cut, "--out", page));
    }

    @Test
    void damageOutranksSidesThatCannotBeComparedAndAFullDisk() throws Exception {
        Path other =
                write(dir.resolve("other/a.json"), result("read-lat", Map.of(), latencyOf(1, 2)))
                        .getParent();
        Path damaged = write(other.resolve("b.json"), Samples.damaged());
        run(
                new Expected(3, Tone.BAD, damaged.toString(), false),
                new CompareCommand(),
                nights("good"),
                other);
        assertThat(
                        Outcome.of(new TrendCommand(), "" + other, "--junit", "/dev/full")
                                .expect(3)
                                .err())
                .contains("Cannot write /dev/full");
    }

    private record Expected(int exit, Tone tone, String named, boolean skipBad) {}

    /**
     * Checks the exit code, the printed headline and the JUnit XML against each other. Returns the
     * headline.
     */
    private String run(Expected expected, Object command, Object... arguments) throws Exception {
        Path junit = dir.resolve("junit.xml");
        Files.deleteIfExists(junit);
        var words = new ArrayList<>(List.of("--junit", junit.toString()));
        Stream.of(arguments).map(String::valueOf).forEach(words::add);
        if (expected.skipBad) {
            words.add("--skip-bad");
        }
        Outcome outcome = Outcome.of(command, words.toArray(String[]::new)).expect(expected.exit);
        String printed =
                command instanceof ReportCommand || words.contains("csv")
                        ? outcome.err()
                        : outcome.out();
        String headline =
                printed.lines()
                        .filter(line -> !line.startsWith("Wrote "))
                        .toList()
                        .getLast()
                        .replace("\\", "");
        assertThat(headline).contains(expected.named);
        if (expected.exit != 0) {
            assertThat(headline).doesNotContain("No regression", "none failed", "No lasting");
        }

        var state =
                (Element)
                        DocumentBuilderFactory.newDefaultInstance()
                                .newDocumentBuilder()
                                .parse(junit.toFile())
                                .getElementsByTagName("testcase")
                                .item(0)
                                .getFirstChild();
        assertThat(state.getTagName())
                .isEqualTo(
                        switch (expected.exit) {
                            case 0 -> expected.tone == Tone.GOOD ? "system-out" : "skipped";
                            case 1 -> "error";
                            default -> "failure";
                        });
        assertThat(state.getTextContent().lines()).first().isEqualTo(headline);
        return headline;
    }

    private static void checkPage(Path page, Expected expected, String headline)
            throws IOException {
        JsonNode first = pageData(page).at("/conclusion/statements/0");
        assertThat(first.path("tone").asText()).isEqualTo(expected.tone.name());
        assertThat(first.path("text").asText()).contains(expected.named);
        assertThat(headline).startsWith(first.path("text").asText());
    }
}
