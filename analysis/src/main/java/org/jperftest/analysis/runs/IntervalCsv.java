package org.jperftest.analysis.runs;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads what {@code --csv} wrote. A line's time is the end of its interval. */
final class IntervalCsv {
    private static final int MOST_COLUMNS = 500;
    private static final String TIME = "time";
    private static final String SECONDS = "seconds";
    private static final String OUTAGES = "outages";
    private static final Set<String> LATENCIES =
            Set.of(IntervalSeries.P50, IntervalSeries.P99, IntervalSeries.MAX);
    private static final Set<String> OTHER_NUMBERS =
            Set.of(
                    IntervalSeries.GIGABITS,
                    IntervalSeries.MESSAGES,
                    IntervalSeries.DAMAGED,
                    SECONDS);

    private final Matcher number =
            Pattern.compile("-?\\d{1,20}(?:\\.\\d*)?(?:[eE][+-]?\\d{1,2})?").matcher("");
    private final IntervalSeries intervals;
    private final Set<String> allColumns = new HashSet<>();
    private List<String> header = List.of();
    private int[] numeric = {};
    private int outagesColumn;

    /** The size of the last line's messages, in gigabits. */
    private double messageSize = Double.NaN;

    private IntervalCsv(IntervalSeries intervals) {
        this.intervals = intervals;
    }

    static void read(Path file, IntervalSeries intervals) throws IOException {
        var reader = new IntervalCsv(intervals);
        CsvFactory format =
                CsvFactory.builder()
                        .enable(CsvParser.Feature.SKIP_EMPTY_LINES)
                        .enable(CsvParser.Feature.TRIM_SPACES)
                        .build();
        try (JsonParser parser = format.createParser(TextFile.open(file))) {
            var cells = new ArrayList<String>();
            while (parser.nextToken() != null) {
                int line = parser.currentLocation().getLineNr();
                cells.clear();
                while (parser.nextToken() == JsonToken.VALUE_STRING) {
                    cells.add(parser.getText());
                    if (Math.max(cells.size(), reader.allColumns.size()) > MOST_COLUMNS) {
                        throw new IOException(
                                "line %d is past the limit of %d columns"
                                        .formatted(line, MOST_COLUMNS));
                    }
                }
                reader.line(cells, line);
            }
        }
    }

    private void line(List<String> cells, int line) {
        try {
            if (cells.contains(TIME)) {
                header(cells); // Also further down, where two files were joined.
            } else if (cells.stream().anyMatch(cell -> !cell.isEmpty())) {
                interval(cells);
            }
        } catch (IllegalArgumentException e) {
            intervals.addBadLine("line " + line + " " + e.getMessage());
        }
    }

    private void header(List<String> cells) {
        header = List.copyOf(cells);
        allColumns.addAll(cells);
        numeric = IntStream.range(0, cells.size()).filter(i -> isDrawn(cells.get(i))).toArray();
        outagesColumn = header.indexOf(OUTAGES);
        intervals.outages.restart();
    }

    private static boolean isDrawn(String column) {
        return OTHER_NUMBERS.contains(column)
                || LATENCIES.contains(column)
                || IntervalSeries.BAD_MESSAGES.contains(column)
                || IntervalSeries.isCounter(column);
    }

    private void interval(List<String> cells) {
        if (!header.contains(SECONDS)) {
            throw new IllegalArgumentException(
                    "is under no header with time and seconds between commas");
        }
        if (cells.size() != header.size()) {
            throw new IllegalArgumentException(
                    "has %d cells under %d headings".formatted(cells.size(), header.size()));
        }
        double[] values = values(cells);
        double seconds = value(values, SECONDS);
        double rate = value(values, IntervalSeries.MESSAGES);
        double gigabits = value(values, IntervalSeries.GIGABITS);
        if (!(seconds > 0) || (Double.isNaN(rate) && Double.isNaN(gigabits))) {
            throw new IllegalArgumentException("lacks its seconds or its rate");
        }
        double end = Outages.time(cells.get(header.indexOf(TIME)));
        if (outagesColumn >= 0) {
            intervals.outages.addRecorded(cells.get(outagesColumn));
        }
        double start = end - seconds;
        if (intervals.count() > 0) {
            double previous = intervals.end();
            if (start - previous > Math.max(seconds, 1)) {
                intervals.addGap(start);
            } else {
                start = previous;
                // A clock that was set back must not fold the chart.
                end = end > previous ? end : previous + seconds;
            }
        }
        noteTraffic(start, end, rate, gigabits);
        intervals.add(start, end, header, values);
    }

    /**
     * Finds the outages of an older file. In one that records them, only lines that are missing.
     */
    private void noteTraffic(double start, double end, double rate, double gigabits) {
        // Without the messages' rate, any traffic stands for many messages.
        double messages = (Double.isNaN(rate) ? gigabits * 1e9 : rate) * (end - start);
        if (messages > 0) {
            if (Math.abs(gigabits / rate - messageSize) > messageSize * 1e-4) {
                intervals.outages.restart();
            }
            messageSize = gigabits / rate;
        }
        if (messages > 0 || outagesColumn < 0) {
            intervals.outages.addLine(start, end, messages);
        } else {
            intervals.outages.restart();
        }
    }

    /** An empty cell, and a latency of 0, were not measured. They and all text become NaN. */
    private double[] values(List<String> cells) {
        double[] values = new double[cells.size()];
        Arrays.fill(values, Double.NaN);
        for (int i : numeric) {
            String cell = cells.get(i);
            if (cell.equals("0")) {
                values[i] = LATENCIES.contains(header.get(i)) ? Double.NaN : 0;
            } else if (number.reset(cell).matches()) {
                double value = Double.parseDouble(cell);
                values[i] = value <= 0 && LATENCIES.contains(header.get(i)) ? Double.NaN : value;
            } else if (!cell.isEmpty()) {
                throw new IllegalArgumentException(
                        "has '%.40s' under %s, and not a number like 12.34"
                                .formatted(cell, header.get(i)));
            }
        }
        return values;
    }

    private double value(double[] values, String column) {
        int index = header.indexOf(column);
        return index < 0 ? Double.NaN : values[index];
    }
}
