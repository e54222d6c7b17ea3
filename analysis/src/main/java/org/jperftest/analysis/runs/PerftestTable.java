package org.jperftest.analysis.runs;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads perftest's saved stdout. Each title starts a run, and lines around a run are skipped. */
final class PerftestTable {
    private static final Pattern TERMINAL_CODE = Pattern.compile("\u001b\\[[0-9;?]*[a-zA-Z]");
    private static final Pattern SETTING = Pattern.compile("\\G ?([\\w*. -]{1,40}?) ?: (\\S+)");
    private static final Pattern COLUMN =
            Pattern.compile("#\\w+|tps average|\\S[^\\[]*+\\[[^]]*+]");
    private static final Pattern ROW_START = Pattern.compile("\\d+( \\d|$)");

    // perftest flushes a row before its line end, so with 2>&1 a warning can follow at once.
    private static final Pattern CELL =
            Pattern.compile("\\G ?(\\d{1,18}(?:\\.\\d++)?+)(?![\\d.,])");
    private static final Map<String, Metric> LATENCY_COLUMNS =
            Map.of(
                    "t_typical[usec]", Metric.P50,
                    "99% percentile[usec]", Metric.P99,
                    "99.9% percentile[usec]", Metric.P999,
                    "t_avg[usec]", Metric.MEAN);

    /** Where in a run's output we are. */
    private enum Part {
        BANNER,
        ADDRESSES,
        TABLE,
        /** Past the table. {@code --report-both} prints each end's share here. */
        END
    }

    private final Path file;
    private final List<Run> runs = new ArrayList<>();
    private @Nullable PerftestRun run;
    private Part part = Part.END;
    private List<String> columns = List.of();
    private boolean serverIsNext;
    private int lineNumber;

    private PerftestTable(Path file) {
        this.file = file;
    }

    static List<Run> read(Path file, String text) {
        var reader = new PerftestTable(file);
        TERMINAL_CODE.matcher(text).replaceAll("").lines().forEach(reader::line);
        reader.endRun();
        if (!reader.runs.isEmpty()) {
            return reader.runs;
        }
        if (reader.run != null) {
            throw UnusableFile.foreign("is a perftest server's output without figures");
        }
        if (text.contains("#bytes")) {
            throw UnusableFile.broken(
                    "has perftest's table, but no line with only its title, such as 'Send BW"
                            + " Test'");
        }
        throw UnusableFile.foreign("is not a result of jperftest, JMH or perftest");
    }

    private void line(String raw) {
        lineNumber++;
        String line = raw.replaceAll("\\h+", " ").strip();
        Matcher title = PerftestRun.TITLE.matcher(line);
        if (title.matches()) {
            endRun();
            run = new PerftestRun("perftest", title, serverIsNext);
            serverIsNext = false;
            part = Part.BANNER;
        } else if (line.contains("Waiting for client to connect")) {
            serverIsNext = true;
        } else if (run != null && part != Part.END) {
            inRun(run, line);
        }
    }

    private void inRun(PerftestRun run, String line) {
        if (line.startsWith("#bytes")) {
            columns = COLUMN.matcher(line).results().map(MatchResult::group).toList();
            part = Part.TABLE;
        } else if (line.startsWith("#, cycles")) {
            throw UnusableFile.broken("was made with -C, so its figures are CPU cycles");
        } else if (line.startsWith("-----")) {
            part = run.hasRows() ? Part.END : Part.ADDRESSES;
        } else if (part == Part.BANNER && !line.startsWith("WARNING")) {
            SETTING.matcher(line)
                    .results()
                    .forEach(pair -> run.setting(pair.group(1), pair.group(2)));
        } else if (part == Part.TABLE && ROW_START.matcher(line).lookingAt()) {
            row(run, line);
        }
    }

    private void row(PerftestRun run, String line) {
        List<String> cells = CELL.matcher(line).results().map(cell -> cell.group(1)).toList();
        if (cells.size() != columns.size()) {
            throw UnusableFile.broken(
                    "is truncated or altered: line %d has %d numbers like 12.34 under %d headings"
                            .formatted(lineNumber, cells.size(), columns.size()));
        }
        var row = new HashMap<String, Double>();
        for (int i = 0; i < cells.size(); i++) {
            row.put(columns.get(i).replace("MiB", "MB"), Double.valueOf(cells.get(i)));
        }
        long bytes = Long.parseLong(cells.getFirst());
        run.row(bytes, row.containsKey("MsgRate[Mpps]") ? bandwidth(row, bytes) : latency(row));
    }

    private static Map<Metric, Double> bandwidth(Map<String, Double> row, long bytes) {
        boolean gigabits = row.containsKey("BW average[Gb/sec]");
        String unit = gigabits ? "[Gb/sec]" : "[MB/sec]";
        double scale = gigabits ? 1 : PerftestRun.GIGABITS_PER_MEBIBYTE;
        double mpps = row.getOrDefault("MsgRate[Mpps]", 0.0);
        Double average = row.get("BW average" + unit);
        if (average == null) {
            throw UnusableFile.broken("has no column BW average[MB/sec] or BW average[Gb/sec]");
        }
        return Map.of(
                Metric.BANDWIDTH,
                PerftestRun.average(average, scale, mpps, bytes),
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

    private void endRun() {
        // The server of a read or atomic latency test prints no table.
        if (run == null || (run.isServer() && !run.hasRows())) {
            return;
        }
        if (part != Part.END && !run.isEndless()) {
            throw UnusableFile.broken(
                    "is truncated, or its run failed: by line %d perftest's table has no %s"
                            .formatted(
                                    lineNumber, run.hasRows() ? "closing line of dashes" : "rows"));
        }
        runs.add(run.finish(file));
    }
}
