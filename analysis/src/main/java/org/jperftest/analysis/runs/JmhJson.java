package org.jperftest.analysis.runs;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.cli.ByteSize;
import picocli.CommandLine.TypeConversionException;

/**
 * Reads JMH's {@code -rf json}. Each fork is one run: iterations in one JVM share its compiled code
 * and memory layout, so they are not independent.
 */
final class JmhJson {
    private static final String PACKAGE = "package";
    private static final String OUR_PACKAGE = "org.jperftest.benchmarks";
    private static final Map<String, Double> NANOS =
            Map.of(
                    "ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "min", 6e10, "hr", 3.6e12, "day",
                    8.64e13);
    private static final List<String> FACTS =
            List.of(
                    "jdkVersion",
                    "vmName",
                    "jmhVersion",
                    "measurementIterations",
                    "measurementTime");

    private JmhJson() {}

    static boolean recognises(JsonNode json) {
        return json.has("primaryMetric");
    }

    /** The forks of one benchmark. */
    static List<Run> read(Path file, JsonNode benchmark, BenchRecord bench) {
        String whole = benchmark.path("benchmark").asText();
        String name = whole.replaceFirst("^(\\p{Lower}\\w*\\.)+", "");
        JsonNode primary = benchmark.path("primaryMetric");
        JsonNode forks = primary.path(primary.has("rawData") ? "rawData" : "rawDataHistogram");
        if (forks.isEmpty()) {
            throw UnusableFile.broken("has no raw data for the benchmark " + name);
        }
        Metric mode = mode(benchmark.path("mode").asText());
        double scale = scale(mode, primary.path("scoreUnit").asText());
        long bytes = size(benchmark);
        RunSetup setup = setup(benchmark, bytes, bench);
        // As a setting it keeps two classes of one name apart, and shows only where it differs.
        setup.settings()
                .put(PACKAGE, whole.substring(0, Math.max(whole.length() - name.length() - 1, 0)));

        var runs = new ArrayList<Run>();
        for (int fork = 0; fork < forks.size(); fork++) {
            var values = new EnumMap<Metric, Double>(Metric.class);
            double score = mean(forks.path(fork)) * scale;
            if (score > 0) {
                values.put(mode, score);
                values.put(Metric.ALLOCATION, secondary(benchmark, "gc.alloc.rate.norm", fork));
                values.put(Metric.LOOP_P50, secondary(benchmark, "loop.p50", fork) / 1e3);
                values.put(Metric.LOOP_P99, secondary(benchmark, "loop.p99", fork) / 1e3);
            }
            List<Point> points = List.of(new Point(bytes, values, List.of()));
            runs.add(new Run(file, name, false, setup, points, bench.provenance()));
        }
        return runs;
    }

    /**
     * Our suites' default changed from sequence to auto, and their series go on. JMH does not say
     * whether a parameter was given, so sequence is a choice only in a file that also has auto.
     */
    static void nameDefaults(List<Run> ofOneFile) {
        List<Map<String, String>> ours =
                ofOneFile.stream()
                        .map(run -> run.setup().settings())
                        .filter(settings -> OUR_PACKAGE.equals(settings.get(PACKAGE)))
                        .toList();
        boolean hasAuto = ours.stream().anyMatch(one -> "auto".equals(one.get("validation")));
        ours.forEach(
                one -> one.replace("validation", hasAuto ? "auto" : "sequence", RunSetup.DEFAULT));
    }

    /** NaN if the fork has none. */
    private static double secondary(JsonNode benchmark, String name, int fork) {
        return mean(benchmark.path("secondaryMetrics").path(name).path("rawData").path(fork));
    }

    /** A fork's mean. An iteration is a number, or in sample mode a list of values and counts. */
    private static double mean(JsonNode iterations) {
        double sum = 0;
        double count = 0;
        for (JsonNode iteration : iterations) {
            if (iteration.isArray()) {
                for (JsonNode bucket : iteration) {
                    sum += bucket.path(0).asDouble() * bucket.path(1).asDouble();
                    count += bucket.path(1).asDouble();
                }
            } else {
                sum += iteration.asDouble(Double.NaN);
                count++;
            }
        }
        return sum / count;
    }

    private static Metric mode(String label) {
        return Arrays.stream(Metric.values())
                .filter(metric -> metric.isJmhScore() && metric.label().equals(label))
                .findFirst()
                .orElseThrow(() -> UnusableFile.broken("has the unknown JMH mode '" + label + "'"));
    }

    /** Brings scores to one unit, so that files made with different {@code -tu} compare. */
    private static double scale(Metric mode, String unit) {
        Double nanos = NANOS.get(unit.replaceFirst(mode.higherIsBetter() ? "^ops/" : "/op$", ""));
        if (nanos == null) {
            throw UnusableFile.broken("has the unknown JMH unit '" + unit + "'");
        }
        return mode.higherIsBetter() ? 1e9 / nanos : nanos;
    }

    private static long size(JsonNode benchmark) {
        try {
            return new ByteSize().convert(benchmark.at("/params/size").asText());
        } catch (TypeConversionException e) {
            return Point.NO_SIZE;
        }
    }

    private static RunSetup setup(JsonNode benchmark, long bytes, BenchRecord bench) {
        var settings = new LinkedHashMap<String, String>();
        settings.put(RunSetup.SOURCE, "JMH");
        benchmark.path("params").forEachEntry((name, value) -> settings.put(name, value.asText()));
        settings.put("threads", benchmark.path("threads").asText(RunSetup.UNSET));
        if (bytes != Point.NO_SIZE) {
            settings.remove("size");
        }
        var facts = new LinkedHashMap<>(bench.facts());
        FACTS.forEach(name -> facts.put(name, benchmark.path(name).asText(RunSetup.UNSET)));
        facts.put(
                "jvmArgs",
                String.join(
                        " ",
                        benchmark.path("jvmArgs").valueStream().map(JsonNode::asText).toList()));
        // Our suites say so if either end was software, whatever the local device is called.
        DeviceKind fabric =
                benchmark.path("secondaryMetrics").has("software")
                        ? DeviceKind.SOFTWARE
                        : DeviceKind.ofDevice(settings.getOrDefault("device", ""));
        return new RunSetup(fabric, settings, facts);
    }
}
