package org.jperftest.analysis.runs;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads perftest's {@code --out_json} as pairs, since before release 24.01 it was not JSON. */
final class PerftestJson {
    private static final Pattern TEST_INFO = Pattern.compile("test_info\"?\\s*:\\s*\\{([^}]*)");
    private static final Pattern RESULTS = Pattern.compile("\"?results\"?\\s*:\\s*\\{([^}]*)}");
    private static final Pattern PAIR =
            Pattern.compile("([\\w.]{1,40})\"? ?: *+\"?([^\",{}\\r\\n]+)");
    private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

    /** One whole result, or as much of one as there is. */
    static final Pattern DOCUMENT =
            Pattern.compile(
                    "\\{\\s*\"?test_info\"?\\s*:\\s*\\{[^{}]*+}?[\\s,]*+"
                            + "(\"?results\"?\\s*:\\s*\\{[^{}]*+}?[\\s,]*+)?}?");

    private PerftestJson() {}

    static Run read(Path file, String text) {
        Matcher settings = TEST_INFO.matcher(text);
        Matcher results = RESULTS.matcher(text);
        Matcher title = PerftestRunBuilder.TITLE.matcher(text);
        if (!settings.find() || !results.find() || !title.find()) {
            throw UnusableFile.broken(
                    "is truncated: it lacks perftest's results or the test's name");
        }
        var run = new PerftestRunBuilder("perftest --out_json", title, false);
        PAIR.matcher(settings.group(1))
                .results()
                .filter(pair -> !pair.group(1).equals("test"))
                .forEach(pair -> run.setting(pair.group(1), pair.group(2)));
        var row = new HashMap<String, Double>();
        PAIR.matcher(results.group(1))
                .results()
                .filter(pair -> NUMBER.matcher(pair.group(2).strip()).matches())
                .forEach(pair -> row.put(pair.group(1), Double.valueOf(pair.group(2))));
        Double bytes = row.get("MsgSize");
        if (bytes == null) {
            throw UnusableFile.broken(
                    "has no message size, which perftest leaves out with --output");
        }
        run.row(
                bytes.longValue(),
                Double.NaN,
                row.containsKey("MsgRate") ? bandwidth(row, bytes.longValue()) : latency(row));
        Run read = run.finish(file);
        // Stock writes the file anew for each table. With --report-both the last is one direction,
        // and nothing in the file shows that. So it must not meet a figure that is surely the sum.
        String test =
                read.test()
                        + (title.group("kind").contains("Bidirectional") ? " -b --out_json" : "");
        return new Run(file, test, false, read.setup(), read.points(), read.provenance());
    }

    private static Map<Metric, Double> bandwidth(Map<String, Double> row, long bytes) {
        double mpps = row.getOrDefault("MsgRate", 0.0);
        double average = row.getOrDefault("BW_average", 0.0);
        // The file names no unit, but the rate shows it: the two units are 119 times apart.
        boolean gigabits = average < 10 * (mpps * bytes * 8 / 1e3);
        double scale = gigabits ? 1 : PerftestRunBuilder.GIGABITS_PER_MEBIBYTE;
        return Map.of(
                Metric.BANDWIDTH,
                PerftestRunBuilder.average(average, scale, mpps, bytes),
                Metric.PEAK,
                row.getOrDefault("BW_peak", 0.0) * scale,
                Metric.RATE,
                mpps);
    }

    private static Map<Metric, Double> latency(Map<String, Double> row) {
        return Map.of(
                Metric.P50, row.getOrDefault("t_typical", 0.0),
                Metric.P99, row.getOrDefault("percentile_99", 0.0),
                Metric.P999, row.getOrDefault("percentile_99.9", 0.0),
                Metric.MEAN, row.getOrDefault("t_avg", 0.0),
                Metric.MAX, row.getOrDefault("t_max", 0.0));
    }
}
