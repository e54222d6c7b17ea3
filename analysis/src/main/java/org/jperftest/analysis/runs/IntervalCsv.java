package org.jperftest.analysis.runs;

import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.csv.CsvMapper;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.internal.TextFile;

/** Reads what {@code --csv} wrote. A line's time is the end of its interval. */
final class IntervalCsv {
    private static final String TIME = "time";
    private static final String SECONDS = "seconds";
    private static final Set<String> LATENCIES =
            Set.of(IntervalSeries.P50, IntervalSeries.P99, IntervalSeries.MAX);
    private static final Set<String> RATES_AND_LENGTH =
            Set.of(IntervalSeries.GIGABITS, IntervalSeries.MESSAGES, SECONDS);
    private static final Pattern NUMBER =
            Pattern.compile("-?\\d{1,20}(\\.\\d*)?([eE][+-]?\\d{1,2})?");

    private final IntervalSeries intervals;
    private List<String> header = List.of();

    private IntervalCsv(IntervalSeries intervals) {
        this.intervals = intervals;
    }

    static void read(Path file, IntervalSeries intervals) throws IOException {
        var reader = new IntervalCsv(intervals);
        try (var in = TextFile.open(file);
                MappingIterator<String[]> lines =
                        new CsvMapper()
                                .readerFor(String[].class)
                                .withFeatures(
                                        CsvParser.Feature.WRAP_AS_ARRAY,
                                        CsvParser.Feature.SKIP_EMPTY_LINES,
                                        CsvParser.Feature.TRIM_SPACES)
                                .readValues(in)) {
            while (lines.hasNextValue()) {
                int number = lines.getCurrentLocation().getLineNr();
                reader.line(List.of(lines.nextValue()), number);
            }
        }
    }

    private void line(List<String> cells, int number) {
        try {
            if (cells.contains(TIME)) {
                header = cells; // Also further down, where two files were joined.
            } else if (!cells.stream().allMatch(String::isEmpty)) {
                interval(cells);
            }
        } catch (IllegalArgumentException e) {
            intervals.addBadLine("line " + number + " " + e.getMessage());
        }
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
        Map<String, Double> values = values(cells);
        Double seconds = values.remove(SECONDS);
        Double rate = values.getOrDefault(IntervalSeries.MESSAGES, values.get(IntervalSeries.GIGABITS));
        if (seconds == null || seconds <= 0 || rate == null) {
            throw new IllegalArgumentException("lacks its seconds or its rate");
        }
        double end = time(cells.get(header.indexOf(TIME)));
        double start = end - seconds;
        if (intervals.count() > 0) {
            double previous = intervals.end();
            if (start - previous > Math.max(seconds, 1)) {
                intervals.addGap(previous, start);
            } else {
                start = previous;
                // A clock that was set back must not fold the chart.
                end = end > previous ? end : previous + seconds;
            }
        }
        intervals.add(start, end, values, rate == 0);
    }

    /** Those that we draw. An empty cell, and a latency of 0, were not measured. */
    private Map<String, Double> values(List<String> cells) {
        var values = new LinkedHashMap<String, Double>();
        for (int i = 0; i < cells.size(); i++) {
            String name = header.get(i);
            String cell = cells.get(i);
            boolean drawn =
                    RATES_AND_LENGTH.contains(name)
                            || LATENCIES.contains(name)
                            || IntervalSeries.BAD_MESSAGES.contains(name)
                            || IntervalSeries.isCounter(name);
            if (!drawn || cell.isEmpty()) {
                continue;
            }
            if (!NUMBER.matcher(cell).matches()) {
                throw new IllegalArgumentException(
                        "has '%s' under %s, and not a number like 12.34".formatted(cell, name));
            }
            double value = Double.parseDouble(cell);
            if (value > 0 || !LATENCIES.contains(name)) {
                values.put(name, value);
            }
        }
        return values;
    }

    private static double time(String cell) {
        try {
            Instant time = OffsetDateTime.parse(cell.replace(' ', 'T')).toInstant();
            return (double) time.getEpochSecond() + time.getNano() / 1e9;
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "has the time '%s', and not one like 2027-01-04T02:00:00Z".formatted(cell), e);
        }
    }
}
