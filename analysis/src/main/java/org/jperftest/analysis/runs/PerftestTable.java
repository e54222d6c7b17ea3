package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The columns of one of perftest's tables, which say what the numbers in its rows are. */
record PerftestTable(List<String> columns) {
    private static final Pattern COLUMN =
            Pattern.compile("#\\w+|tps average|\\S[^\\[]*+\\[[^]]*+]");

    /** No peak, as in an endless run, and a message rate that has all its six decimals. */
    private static final Pattern WHOLE_PERIOD =
            Pattern.compile("\\d+ \\d+ 0\\.00 [\\d.]+ \\d+\\.\\d{6}");

    private static final Map<String, Metric> LATENCY_COLUMNS =
            Map.of(
                    "t_typical[usec]", Metric.P50,
                    "99% percentile[usec]", Metric.P99,
                    "99.9% percentile[usec]", Metric.P999,
                    "t_avg[usec]", Metric.MEAN,
                    "t_max[usec]", Metric.MAX);

    static boolean isHeader(String line) {
        return line.startsWith("#bytes");
    }

    static PerftestTable of(String header) {
        return new PerftestTable(
                COLUMN.matcher(header.replace("MiB", "MB"))
                        .results()
                        .map(MatchResult::group)
                        .toList());
    }

    static boolean looksLikeARow(String line) {
        int end = digitsEnd(line, 0);
        return end > 0
                && (end == line.length()
                        || (line.charAt(end) == ' ' && digitsEnd(line, end + 1) > end + 1));
    }

    static boolean isOnlyNumbers(String line) {
        int at = digitsEnd(line, 0);
        while (line.startsWith(" ", at) || line.startsWith(".", at)) {
            at = digitsEnd(line, at + 1);
        }
        return at == line.length() && looksLikeARow(line);
    }

    static boolean isWholePeriod(String line) {
        return WHOLE_PERIOD.matcher(line).lookingAt();
    }

    /**
     * The numbers that a line begins with. perftest flushes a row before its line end, so with 2>&1
     * a warning can follow the last at once.
     */
    static List<String> cells(String line) {
        var cells = new ArrayList<String>();
        for (int start = 0, end; ; start = end + 1) {
            int whole = digitsEnd(line, start);
            int decimals = line.startsWith(".", whole) ? digitsEnd(line, whole + 1) : whole;
            end = decimals > whole + 1 ? decimals : whole;
            if (whole == start
                    || whole - start > 18
                    || line.startsWith(".", end)
                    || line.startsWith(",", end)) {
                return cells;
            }
            cells.add(line.substring(start, end));
            if (!line.startsWith(" ", end)) {
                return cells;
            }
        }
    }

    private static int digitsEnd(String line, int from) {
        int at = from;
        while (at < line.length() && line.charAt(at) >= '0' && line.charAt(at) <= '9') {
            at++;
        }
        return at;
    }

    boolean fits(String line) {
        return looksLikeARow(line) && cells(line).size() == columns.size();
    }

    boolean isOfBandwidth() {
        return columns.stream().anyMatch(column -> column.startsWith("BW "));
    }

    /** Gives the run a line that {@link #fits}. */
    void addRow(PerftestRunBuilder run, String line) {
        List<String> cells = cells(line);
        var row = new HashMap<String, Double>();
        for (int i = 0; i < cells.size(); i++) {
            row.put(columns.get(i), Double.valueOf(cells.get(i)));
        }
        long bytes = Long.parseLong(cells.getFirst());
        double messages = row.getOrDefault("#iterations", Double.NaN);
        if (isOfBandwidth()) {
            Map<Metric, Double> values = bandwidth(row, bytes);
            // At one size, this is in proportion to the row's time.
            run.row(bytes, messages / values.getOrDefault(Metric.BANDWIDTH, 0.0), values);
        } else {
            run.row(bytes, messages, latency(row));
        }
    }

    private static Map<Metric, Double> bandwidth(Map<String, Double> row, long bytes) {
        boolean gigabits = row.containsKey("BW average[Gb/sec]");
        String unit = gigabits ? "[Gb/sec]" : "[MB/sec]";
        double scale = gigabits ? 1 : PerftestRunBuilder.GIGABITS_PER_MEBIBYTE;
        double mpps = row.getOrDefault("MsgRate[Mpps]", 0.0);
        Double average = row.get("BW average" + unit);
        if (average == null) {
            throw UnusableFile.broken("has no column BW average[MB/sec] or BW average[Gb/sec]");
        }
        return Map.of(
                Metric.BANDWIDTH,
                PerftestRunBuilder.average(average, scale, mpps, bytes),
                Metric.PEAK,
                row.getOrDefault("BW peak" + unit, 0.0) * scale,
                Metric.RATE,
                mpps);
    }

    private static Map<Metric, Double> latency(Map<String, Double> row) {
        var values = new EnumMap<Metric, Double>(Metric.class);
        LATENCY_COLUMNS.forEach((name, metric) -> values.put(metric, row.getOrDefault(name, 0.0)));
        return values;
    }
}
