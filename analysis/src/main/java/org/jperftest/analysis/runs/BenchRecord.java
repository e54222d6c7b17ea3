package org.jperftest.analysis.runs;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** When and between what {@code bench} ran a benchmark. JMH alone records neither. */
record BenchRecord(Map<String, String> facts, Provenance provenance) {
    private static final Pattern ROW = Pattern.compile("(?m)^\\| (\\w+) \\| ([^|]+) \\|\\r?$");
    private static final Pattern COMMAND = Pattern.compile("(?m)^    (.*jperftest bench.*)");
    private static final Pattern ADAPTER =
            Pattern.compile(".*, firmware (.*), (\\w+) at (\\S+ Gb/s), MTU (\\d+)");
    private static final Pattern PROCESSOR = Pattern.compile("(.*), (\\d+) cores");

    /** What the folder of a file says. Release 0.1.0 wrote these facts only into its README. */
    static BenchRecord beside(Path file) {
        return fromReadme(readme(file));
    }

    static BenchRecord of(JsonNode benchmark, BenchRecord beside) {
        JsonNode record = benchmark.path("jperftest");
        if (!record.isObject()) {
            return beside;
        }
        Map<String, String> facts = HostFacts.facts(record);
        HostFacts.put(facts, "remote device", record.at("/remote/adapter/name"));
        var details = new LinkedHashMap<String, String>();
        HostFacts.put(details, "command", record.path("command"));
        return new BenchRecord(
                facts,
                new Provenance(
                        HostFacts.date(record.path("startedAt").asText()),
                        details,
                        Map.of(),
                        null));
    }

    private static BenchRecord fromReadme(String readme) {
        var rows = new LinkedHashMap<String, String>();
        ROW.matcher(readme).results().forEach(row -> rows.put(row.group(1), row.group(2)));
        var facts = new LinkedHashMap<String, String>();
        Pattern whole = Pattern.compile("(.+)");
        take(facts, whole.matcher(rows.getOrDefault("jperftest", "")), "version");
        take(
                facts,
                ADAPTER.matcher(rows.getOrDefault("Device", "")),
                "firmware",
                "link layer",
                "port rate",
                "port MTU");
        take(facts, PROCESSOR.matcher(rows.getOrDefault("Processor", "")), "CPU", "cores");
        take(facts, whole.matcher(rows.getOrDefault("Kernel", "")), "kernel");
        take(facts, whole.matcher(rows.getOrDefault("JVM", "")), "JVM");
        var details = new LinkedHashMap<String, String>();
        take(details, COMMAND.matcher(readme), "command");
        return new BenchRecord(
                facts,
                new Provenance(
                        HostFacts.date(rows.getOrDefault("Date", "")), details, Map.of(), null));
    }

    private static void take(Map<String, String> into, Matcher groups, String... names) {
        if (groups.find()) {
            for (int i = 0; i < names.length; i++) {
                into.put(names[i], groups.group(i + 1));
            }
        }
    }

    /** Empty unless the file lies in a folder that bench made. */
    private static String readme(Path file) {
        Path readme = file.resolveSibling("README.md");
        try {
            String text =
                    file.endsWith("jmh.json") && Files.isRegularFile(readme)
                            ? Files.readString(readme)
                            : "";
            return text.startsWith("# JMH suite") ? text : "";
        } catch (IOException e) {
            return ""; // The figures do not need it, and trend says when it has to guess a date.
        }
    }
}
