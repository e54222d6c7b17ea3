package org.jperftest.toolkit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.report.Json;
import org.jperftest.testing.Outcome;
import org.jperftest.testing.Ports;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What scripts read of each tool: its exit code, stdout, stderr and result file, with the measured
 * figures masked. After a change that is meant, run it with {@code -Djperftest.pin=true}.
 */
class PinnedOutputTest {
    @TempDir Path folder;

    @ParameterizedTest
    @CsvSource({
        "send-bw, send-bw, -n 10",
        "write-bw, write-bw, -n 10",
        "read-bw, read-bw, -n 10",
        "atomic-bw, atomic-bw, -n 10",
        "send-lat, send-lat, -n 10",
        "write-lat, write-lat, -n 10",
        "read-lat, read-lat, -n 10",
        "atomic-lat, atomic-lat, -n 10",
        "flags, write-bw, '-n 10 -s 64,1K -b -q 2 -l 2 -f 1 -F --report_gbits --report-both'",
        "datagrams, send-bw, -n 10 -c UD -R --validate off -X 1",
        "limit, read-lat, -n 10 --reversed --max latency=1ns",
        "conflict, send-bw, -n 10 -c UD -s 1M"
    })
    void bothEndsSayWhatTheyDid(String name, String tool, String flags) throws IOException {
        String common = " -d shm0 --warmup 0 --timeout 60 -p " + Ports.free();
        String cm = flags.contains("-R") ? " -R" : "";
        Path serverFile = folder.resolve("server.json");
        Path clientFile = folder.resolve("client.json");
        var server =
                Outcome.inBackground(
                        Jperftest.command(tool),
                        ("--bind 127.0.0.1 --json " + serverFile + common + cm).split(" "));
        Outcome client =
                Outcome.of(
                        Jperftest.command(tool),
                        (flags + " --json " + clientFile + common + " 127.0.0.1").split(" "));
        String seen =
                show("client", client, clientFile) + show("server", server.join(), serverFile);
        Path pinned = Path.of("src/test/resources/pinned", name + ".txt");
        if (Boolean.getBoolean("jperftest.pin")) {
            Files.writeString(pinned, seen);
        }
        assertThat(pinned).hasContent(seen);
    }

    private static String show(String end, Outcome outcome, Path file) throws IOException {
        JsonNode result = Json.mapper().readTree(file.toFile());
        var fields = new ArrayList<String>();
        result.fieldNames().forEachRemaining(fields::add);
        addPaths(result.at("/results/0"), "row", fields);
        return String.join(
                "\n",
                "== " + end + ", exit " + outcome.exit(),
                masked(outcome.out()),
                "-- stderr",
                masked(outcome.err()),
                "-- result",
                String.join(" ", fields),
                result.get("settings") + "\n");
    }

    private static void addPaths(JsonNode node, String path, List<String> paths) {
        if (node.isObject()) {
            node.forEachEntry((name, value) -> addPaths(value, path + "." + name, paths));
        } else {
            paths.add(path);
        }
    }

    /** Without what differs from run to run, or depends on how busy the host is. */
    private static String masked(String text) {
        return text.lines()
                .filter(line -> !line.matches(".*(host is busy|ran dry|GC pauses|GID:).*"))
                .map(line -> line.replaceAll("(QPN|PSN|RKey|VAddr) \\w+", "$1 X"))
                .map(line -> line.replaceAll("\\d+\\.\\d+|[\\d.]+(?= us)", "X"))
                // The widths in a row follow its figures.
                .map(line -> line.matches(" \\d.*") ? line.replaceAll("\\s+", " ") : line)
                .map(String::stripTrailing)
                .collect(joining("\n"));
    }
}
