package org.jperftest.analysis.runs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.report.Json;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;

/** Reads what {@code --json} wrote. */
final class OwnJson {
    private static final Map<Metric, Double> PERCENTILES =
            Map.of(Metric.P50, 50.0, Metric.P99, 99.0, Metric.P999, 99.9);

    private OwnJson() {}

    static boolean recognises(JsonNode json) {
        return json.has("format") && json.has("tool");
    }

    static Run read(Path file, JsonNode json) {
        if (json.path("tool").asText().equals("cluster")) {
            throw bind(json, ClusterJson.class).reason();
        }
        TestResult result = bind(json);
        String problem = json.at("/problem/kind").asText();
        boolean missedLimit = problem.equalsIgnoreCase("limit") && !result.partial();
        var details = new LinkedHashMap<String, String>();
        CommandLines.of(result).ifPresent(command -> details.put("command", command));
        details.putAll(HostFacts.addresses(json));
        var run =
                new Run(
                        file,
                        result.tool(),
                        "server".equals(result.role()),
                        setup(result, json),
                        points(result),
                        new Provenance(
                                HostFacts.date(json.path("startedAt").asText()),
                                details,
                                HostFacts.counters(json),
                                missedLimit ? words(result, json) : null));
        if ((result.passed() && !result.partial()) || missedLimit) {
            return run;
        }
        throw failure(result, problem, words(result, json)).about(run, words(result, json));
    }

    private static TestResult bind(JsonNode json) {
        if (json.path("format").asInt() != TestResult.FORMAT) {
            throw UnusableFile.broken(
                    "has format %s, and this release of jperftest reads only format %d"
                            .formatted(json.path("format"), TestResult.FORMAT));
        }
        require(json, "/tool", "/passed", "/device/name", "/device/software", "/results");
        json.path("results").forEach(size -> require(size, "/messageBytes", "/validation/level"));
        // Without the problem, whose kind a later release may take from a longer list.
        ObjectNode known = Json.mapper().createObjectNode();
        json.forEachEntry(known::set);
        known.remove("problem");
        return bind(known, TestResult.class);
    }

    private static <T> T bind(JsonNode json, Class<T> type) {
        try {
            return Json.mapper().treeToValue(json, type);
        } catch (JsonProcessingException e) {
            throw UnusableFile.broken("has a malformed field: " + fieldOf(e));
        }
    }

    private static String fieldOf(JsonProcessingException e) {
        return e instanceof JsonMappingException mapping
                ? mapping.getPath().stream()
                        .map(step -> requireNonNullElse(step.getFieldName(), "" + step.getIndex()))
                        .collect(joining("/"))
                : e.getOriginalMessage();
    }

    private static void require(JsonNode json, String... pointers) {
        for (String pointer : pointers) {
            if (json.at(pointer).isMissingNode() || json.at(pointer).isNull()) {
                throw UnusableFile.broken("lacks the field " + pointer.substring(1));
            }
        }
    }

    private static String words(TestResult result, JsonNode json) {
        return requireNonNullElse(result.error(), json.at("/problem/cause").asText());
    }

    private static UnusableFile failure(TestResult result, String problem, String words) {
        boolean mayLose = Set.of("UC", "UD").contains("" + result.settings().get("connection"));
        for (Measurement size : result.results()) {
            Validation seen = size.validation();
            // What was in flight when a run broke off is not known to be lost.
            Long lost = mayLose || result.partial() ? null : seen.lost();
            if (Stream.of(lost, seen.corrupt(), seen.duplicated(), seen.reordered())
                    .anyMatch(count -> count != null && count > 0)) {
                return new UnusableFile(
                        Kind.DAMAGED, "records damaged data" + reason(seen.firstBad()));
            }
        }
        if (problem.equalsIgnoreCase("damage")) {
            return new UnusableFile(Kind.DAMAGED, "records damaged data" + reason(words));
        }
        return UnusableFile.broken(
                (result.partial() ? "records a run that broke off" : "records a run that failed")
                        + reason(words));
    }

    private static String reason(@Nullable String text) {
        return requireNonNullElse(text, "")
                .lines()
                .findFirst()
                .map(line -> ": " + line.replaceFirst("\\.$", ""))
                .orElse("");
    }

    /** One point for each size, however many rows it has: one process is one sample. */
    private static List<Point> points(TestResult result) {
        var points = new ArrayList<Point>();
        result.results().stream()
                .collect(groupingBy(Measurement::messageBytes, LinkedHashMap::new, toList()))
                .forEach(
                        (bytes, rows) -> {
                            Map<Metric, Double> values =
                                    rows.getFirst().bandwidth() != null
                                                    || result.tool().endsWith("-bw")
                                            ? bandwidth(rows)
                                            : latency(rows);
                            points.add(new Point(bytes, values, rows));
                        });
        return points;
    }

    private static Map<Metric, Double> bandwidth(List<Measurement> rows) {
        var periods = new Periods();
        for (Measurement row : rows) {
            periods.add(
                    row.seconds(),
                    Map.of(
                            Metric.BANDWIDTH,
                            row.gigabitsPerSecond(),
                            Metric.RATE,
                            row.messagesPerSecond() / 1e6,
                            Metric.PEAK,
                            row.bandwidth() == null ? 0 : row.bandwidth().peakGigabitsPerSecond(),
                            Metric.MAX,
                            row.latencyNanos() == null ? 0 : row.latencyNanos().max() / 1e3));
        }
        Map<Metric, Double> values = periods.summary();
        boolean movedNothing =
                values.getOrDefault(Metric.BANDWIDTH, 0.0) <= 0
                        && (rows.getFirst().messageBytes() > 0
                                || values.getOrDefault(Metric.RATE, 0.0) <= 0);
        return movedNothing ? Map.of() : values;
    }

    /** A percentile that the file leaves out binds as 0, which {@link Point} drops. */
    private static Map<Metric, Double> latency(List<Measurement> rows) {
        var periods = new Periods();
        for (Measurement row : rows) {
            Latency latency = row.latencyNanos();
            if (latency != null) {
                periods.add(
                        (double) latency.samples(),
                        Map.of(
                                Metric.P50, latency.median() / 1e3,
                                Metric.P99, requireNonNullElse(latency.knownP99(), 0L) / 1e3,
                                Metric.P999, requireNonNullElse(latency.knownP999(), 0L) / 1e3,
                                Metric.MEAN, latency.mean() / 1e3,
                                Metric.MAX, latency.max() / 1e3));
            }
        }
        var values = new EnumMap<Metric, Double>(Metric.class);
        values.putAll(periods.summary());
        if (rows.size() > 1) {
            Histogram all =
                    Histograms.merge(rows)
                            .orElseThrow(
                                    () ->
                                            UnusableFile.broken(
                                                    "has a histogram that cannot be decoded"));
            if (all.getTotalCount() > 0) {
                PERCENTILES.forEach(
                        (metric, percent) ->
                                values.replace(metric, all.getValueAtPercentile(percent) / 1e3));
            }
        }
        return values;
    }

    /** Gives the defaults of release 0.1.0 and today's one name, so that their runs are repeats. */
    private static void nameDefaults(TestResult result, Map<String, String> settings) {
        // Only 0.1.0, whose default it was, validates by sequence and leaves out the share
        // compared.
        boolean old =
                result.results().stream()
                        .allMatch(row -> row.validation().bytesCheckedPercent() == null);
        settings.replace("validate", "auto", RunSetup.DEFAULT);
        if (old) {
            settings.replace("validate", "sequence", RunSetup.DEFAULT);
        }
        TestKind kind = TestKind.named(result.tool()).orElse(null);
        if (kind != null && !kind.isLatency() && !settings.containsKey("duration")) {
            // 0.1.0 wrote stock's count whether or not -n gave it. Today there is no count.
            String stocks = Settings.of(kind).get(Flags.ITERATIONS).toString();
            settings.putIfAbsent("iters", stocks);
            settings.replace("iters", stocks, RunSetup.DEFAULT);
        }
    }

    /** What no result records today may change between repeats, and each point has its own size. */
    private static boolean isIncidental(@Nullable Flag<?> flag) {
        return flag != null
                && (!flag.isRecorded() || flag.equals(Flags.SIZE) || flag.equals(Flags.ALL_SIZES));
    }

    private static RunSetup setup(TestResult result, JsonNode json) {
        var settings = new LinkedHashMap<String, String>();
        settings.put(RunSetup.SOURCE, "jperftest");
        settings.put("ib-dev", result.device().name());
        HostFacts.put(settings, "remote-ib-dev", json.at("/remote/adapter/name"));
        for (var setting : json.path("settings").properties()) {
            if (!isIncidental(Flags.named(setting.getKey()))) {
                HostFacts.put(settings, setting.getKey(), setting.getValue());
            }
        }
        nameDefaults(result, settings);
        settings.put(
                RunSetup.MEMORY,
                json.at("/local/memory/name").isMissingNode()
                        ? RunSetup.HOST_MEMORY
                        : RunSetup.CUDA_MEMORY);
        HostFacts.put(settings, RunSetup.GPU, json.at("/local/memory/name"));
        if (!json.at("/remote/memory/name").isMissingNode()) {
            settings.put("remote " + RunSetup.MEMORY, RunSetup.CUDA_MEMORY);
            HostFacts.put(settings, "remote " + RunSetup.GPU, json.at("/remote/memory/name"));
        }
        HostFacts.put(settings, RunSetup.HOST, json.at("/local/hostname"));
        HostFacts.put(settings, RunSetup.REMOTE_HOST, json.at("/remote/hostname"));

        Map<String, String> facts = HostFacts.facts(json);
        facts.put("loopback", String.valueOf(result.loopback()));
        return new RunSetup(
                result.device().software() ? DeviceKind.SOFTWARE : DeviceKind.HARDWARE,
                settings,
                facts);
    }
}
