package org.jperftest.toolkit.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Cli;
import org.jperftest.report.Json;
import org.jperftest.verbs.Devices;
import org.jspecify.annotations.Nullable;

/** Says how and where a result was made, with no host name and no path. */
record Note(JsonNode results, List<String> command, Instant time, @Nullable String tag, Ends ends) {
    /** What is kept with a benchmark in JMH's file, for compare and trend to read. */
    JsonNode recordOf(JsonNode benchmark) {
        ObjectNode record = Json.mapper().createObjectNode();
        record.put("version", Cli.version()).put("startedAt", time.toString());
        if (tag != null) {
            record.put("tag", tag);
        }
        return record.put("command", shellLine()).setAll(ends.of(benchmark));
    }

    String devices(String separator) {
        return deviceNames().isEmpty() ? "no-device" : String.join(separator, deviceNames());
    }

    private List<String> deviceNames() {
        return results.findValuesAsText("device").stream().distinct().toList();
    }

    String markdown() {
        var text = new StringBuilder("# JMH suite: " + devices(", ") + "\n\n");
        if (results.findValue("software") != null) {
            text.append(
                    "A software device took part, so these figures say nothing about an"
                            + " adapter.\n\n");
        }
        text.append("    " + shellLine() + "\n\n| | |\n| --- | --- |\n");
        text.append(row("Date", time));
        if (tag != null) {
            text.append(row("Tag", Text.markdown(tag)));
        }
        deviceNames()
                .forEach(
                        name ->
                                text.append(
                                        row(
                                                "Device",
                                                describe(ends.on(name).at("/local/adapter")))));
        boolean remote = results.findValuesAsText("host").contains(BenchCommand.REMOTE);
        text.append(row("Peer", remote ? "another process, by --host" : "in the same JVM"));
        for (String name : deviceNames()) {
            JsonNode peer = ends.on(name).path("remote");
            if (remote && peer.isObject()) {
                text.append(row("Peer's device", describe(peer.path("adapter"))));
                text.append(row("Peer's kernel", Text.markdown(peer.path("kernel").asText())));
            }
        }
        JsonNode host = ends.on(Devices.SHARED_MEMORY).path("local");
        text.append(
                row("Processor", host.path("cpu").asText() + ", " + host.path("cores") + " cores"));
        text.append(row("Kernel", host.path("kernel").asText()));
        text.append(row("JVM", host.path("jvm").asText()));
        text.append(row("jperftest", Cli.version()));
        text.append("\n").append(row("Benchmark", "Size", "Forks", "Score", "Allocated, B/op"));
        text.append(row("---", "--:", "--:", "--:", "--:"));
        results.forEach(benchmark -> text.append(scoreRow(benchmark)));
        return text.toString();
    }

    /** With simnic's settings, which decide its figures. */
    private String shellLine() {
        Stream<String> settings =
                new TreeMap<>(System.getenv())
                        .entrySet().stream()
                                .filter(variable -> variable.getKey().startsWith("SIMNIC_"))
                                .map(
                                        variable ->
                                                variable.getKey()
                                                        + "="
                                                        + Text.shellWord(variable.getValue()));
        return Stream.concat(settings, command.stream().map(Text::shellWord))
                .collect(Collectors.joining(" "));
    }

    private static String describe(JsonNode adapter) {
        String name = adapter.path("name").asText();
        return Text.markdown(
                adapter.path("software").asBoolean()
                        ? name + " (software)"
                        : "%s, firmware %s, %s at %s Gb/s, MTU %s, PCIe %s"
                                .formatted(
                                        name,
                                        adapter.path("firmware").asText(),
                                        adapter.path("linkLayer").asText(),
                                        adapter.path("portGigabitsPerSecond"),
                                        adapter.path("mtu"),
                                        adapter.path("pcieLink").asText("unknown")));
    }

    private static String scoreRow(JsonNode benchmark) {
        return row(
                benchmark.path("benchmark").asText().replaceFirst("^(\\p{Lower}\\w*\\.)+", ""),
                benchmark.at("/params/size").asText(),
                benchmark.path("forks").asText(),
                "%,.1f %s"
                        .formatted(
                                benchmark.at("/primaryMetric/score").asDouble(),
                                benchmark.at("/primaryMetric/scoreUnit").asText()),
                "%.3f"
                        .formatted(
                                benchmark
                                        .at("/secondaryMetrics/gc.alloc.rate.norm/score")
                                        .asDouble(Double.NaN)));
    }

    private static String row(Object... cells) {
        return Arrays.stream(cells)
                .map(String::valueOf)
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }
}
