package org.jperftest.analysis.runs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.Setup.Fabric;
import org.jperftest.report.Json;
import org.jperftest.result.Adapter;
import org.jperftest.result.Host;
import org.jperftest.result.Latency;
import org.jperftest.result.Measurement;
import org.jperftest.result.TestResult;
import org.jperftest.result.Validation;
import org.jspecify.annotations.Nullable;

/** Reads what {@code --json} wrote. */
final class OwnJson {
    /** Settings that may change from one repeat to the next, and sizes, which each point has. */
    private static final Set<String> INCIDENTAL =
            Set.of("port", "json", "hlog", "out_json_file", "timeout", "size", "all");

    private OwnJson() {}

    static boolean recognises(JsonNode json) {
        return json.has("format") && json.has("tool");
    }

    static Run read(Path file, JsonNode json) {
        TestResult result = bind(json);
        requirePassed(result);
        return new Run(
                file,
                result.tool(),
                "server".equals(result.role()),
                setup(result),
                result.results().stream().map(size -> point(result.tool(), size)).toList());
    }

    private static TestResult bind(JsonNode json) {
        if (json.path("format").asInt() != TestResult.FORMAT) {
            throw UnusableFile.broken(
                    "has format %s, and this release of jperftest reads only format %d"
                            .formatted(json.path("format"), TestResult.FORMAT));
        }
        require(json, "/tool", "/passed", "/device/name", "/device/software", "/results");
        json.path("results").forEach(size -> require(size, "/messageBytes", "/validation/level"));
        try {
            return Json.mapper().treeToValue(json, TestResult.class);
        } catch (JsonProcessingException e) {
            throw UnusableFile.broken("has a malformed field: " + e.getOriginalMessage());
        }
    }

    private static void require(JsonNode json, String... pointers) {
        for (String pointer : pointers) {
            if (json.at(pointer).isMissingNode() || json.at(pointer).isNull()) {
                throw UnusableFile.broken("lacks the field " + pointer.substring(1));
            }
        }
    }

    private static void requirePassed(TestResult result) {
        if (result.passed() && !result.partial()) {
            return;
        }
        boolean mayLose = Set.of("UC", "UD").contains("" + result.settings().get("connection"));
        for (Measurement size : result.results()) {
            Validation seen = size.validation();
            // What was in flight when a run broke off is not known to be lost.
            Long lost = mayLose || result.partial() ? null : seen.lost();
            if (Stream.of(lost, seen.corrupt(), seen.duplicated(), seen.reordered())
                    .anyMatch(count -> count != null && count > 0)) {
                throw new UnusableFile(
                        UnusableFile.Kind.DAMAGED,
                        "records damaged data" + reason(seen.firstBad()));
            }
        }
        throw UnusableFile.broken(
                (result.partial() ? "records a run that broke off" : "records a run that failed")
                        + reason(result.error()));
    }

    private static String reason(@Nullable String text) {
        return requireNonNullElse(text, "")
                .lines()
                .findFirst()
                .map(line -> ": " + line.replaceFirst("\\.$", ""))
                .orElse("");
    }

    private static Point point(String tool, Measurement size) {
        var values = new EnumMap<Metric, Double>(Metric.class);
        Latency latency = size.latencyNanos();
        if (size.bandwidth() != null || tool.endsWith("-bw")) {
            values.put(Metric.BANDWIDTH, size.gigabitsPerSecond());
            values.put(Metric.RATE, size.messagesPerSecond() / 1e6);
            if (size.bandwidth() != null) {
                values.put(Metric.PEAK, size.bandwidth().peakGigabitsPerSecond());
            }
            if (size.gigabitsPerSecond() <= 0 && size.messageBytes() > 0) {
                values.clear();
            }
        } else if (latency != null) {
            values.put(Metric.P50, latency.p50() / 1e3);
            values.put(Metric.P99, latency.p99() / 1e3);
            values.put(Metric.P999, latency.p999() / 1e3);
            values.put(Metric.MEAN, latency.mean() / 1e3);
        }
        return new Point(size.messageBytes(), values, size);
    }

    private static Setup setup(TestResult result) {
        var settings = new LinkedHashMap<String, String>();
        settings.put(Setup.SOURCE, "jperftest");
        settings.put("ib-dev", result.device().name());
        Host remote = result.remote();
        if (remote != null && remote.adapter() != null) {
            put(settings, "remote-ib-dev", remote.adapter().name());
        }
        result.settings().forEach((name, value) -> put(settings, name, value));
        settings.keySet().removeAll(INCIDENTAL);

        var facts = new LinkedHashMap<String, String>();
        put(facts, "version", result.version());
        put(facts, "loopback", result.loopback());
        describe(facts, "", result.local());
        describe(facts, "remote ", remote);
        return new Setup(
                result.device().software() ? Fabric.SOFTWARE : Fabric.HARDWARE, settings, facts);
    }

    private static void describe(Map<String, String> facts, String end, @Nullable Host host) {
        if (host == null || host.adapter() == null) {
            return;
        }
        Adapter adapter = host.adapter();
        put(facts, end + "host", host.hostname());
        put(facts, end + "firmware", adapter.firmware());
        put(facts, end + "link layer", adapter.linkLayer());
        put(facts, end + "port", adapter.port());
        put(facts, end + "port rate", adapter.portGigabitsPerSecond() + " Gb/s");
        put(facts, end + "port MTU", adapter.mtu());
        put(facts, end + "GID type", adapter.gidType());
        put(facts, end + "PCIe link", adapter.pcieLink());
        put(facts, end + "NUMA node", adapter.numaNode());
        put(facts, end + "CPU", host.cpu());
        put(facts, end + "cores", host.cores());
        put(
                facts,
                end + "memlock",
                host.memlockBytes() == null ? "unlimited" : host.memlockBytes());
        put(facts, end + "kernel", host.kernel());
        put(facts, end + "JVM", host.jvm());
    }

    private static void put(Map<String, String> map, String name, @Nullable Object value) {
        if (value != null) {
            map.put(name, value.toString());
        }
    }
}
