package org.jperftest.toolkit.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.InetAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.cli.Cli;
import org.jperftest.connect.HostSurvey;
import org.jperftest.connect.PortChoice;
import org.jperftest.result.Adapter;
import org.jperftest.result.Host;
import org.jperftest.verbs.Device;
import org.jperftest.verbs.Devices;

/** Says how and where a result was made, with no host name and no path. */
record Note(JsonNode results, List<String> command, Instant time) {
    Note(JsonNode results, List<String> command) {
        this(results, command, Instant.now().truncatedTo(ChronoUnit.SECONDS));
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
        deviceNames().forEach(name -> text.append(row("Device", describe(survey(name).adapter()))));
        boolean remote = results.findValuesAsText("host").contains(BenchCommand.REMOTE);
        text.append(row("Peer", remote ? "another process, by --host" : "in the same JVM"));
        Host host = survey(Devices.SHARED_MEMORY);
        text.append(row("Processor", host.cpu() + ", " + host.cores() + " cores"));
        text.append(row("Kernel", host.kernel()));
        text.append(row("JVM", host.jvm()));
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
                                                        + quoted(variable.getValue()));
        return Stream.concat(settings, command.stream().map(Note::quoted))
                .collect(Collectors.joining(" "));
    }

    private static String quoted(String word) {
        return word.matches("[\\w=,.:/+-]+")
                ? word
                : "'" + word.replace("'", "'\\''").replaceAll("\\R", " ") + "'";
    }

    private static Host survey(String deviceName) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        var wishes = new PortChoice.Wishes(deviceName, null, null, false);
        int port = PortChoice.choose(wishes, loopback, loopback).port();
        try (Device device = Devices.open(deviceName)) {
            return HostSurvey.describe(device, port, null);
        }
    }

    private static String describe(Adapter adapter) {
        return adapter.software()
                ? adapter.name() + " (software)"
                : "%s, firmware %s, %s at %s Gb/s, MTU %d"
                        .formatted(
                                adapter.name(),
                                adapter.firmware(),
                                adapter.linkLayer(),
                                adapter.portGigabitsPerSecond(),
                                adapter.mtu());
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
