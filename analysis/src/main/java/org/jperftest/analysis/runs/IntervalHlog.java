package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * Reads what {@code --hlog} wrote. It has no line for a second without samples. HdrHistogram's own
 * reader would stop at a bad line without a word, and its scanner holds a line of any length.
 */
final class IntervalHlog {
    private static final int LONGEST_LINE = 1 << 20;
    private static final int MOST_TAGS = 1000;

    /** Lines are a second apart, give or take the writer's delay. */
    private static final double SHORTEST_GAP_SECONDS = 0.5;

    /** With fewer, a second's 99th percentile is just its maximum. */
    private static final int SAMPLES_FOR_P99 = 100;

    private static final List<String> COLUMNS =
            List.of(IntervalSeries.P50, IntervalSeries.P99, IntervalSeries.MAX);
    private static final Pattern START_TIME = Pattern.compile("#\\[(?:Start|Base)Time: ([\\d.]+)");
    private static final Pattern OUTAGES = Pattern.compile("#\\[Outages:(.*)]");
    private static final Pattern UP_TO_HISTOGRAM =
            Pattern.compile("(Tag=[^,]{0,200},|)(\\d{1,12}\\.?\\d*),(\\d{1,12}\\.?\\d*),[^,]*,");

    private final IntervalSeries intervals;

    /** Where each tag's last line ended. Lines of different tags may cover the same time. */
    private final Map<String, Double> ends = new HashMap<>();

    private double startTime;
    private boolean recordsOutages;

    private IntervalHlog(IntervalSeries intervals) {
        this.intervals = intervals;
    }

    static void read(Path file, IntervalSeries intervals) throws IOException {
        var reader = new IntervalHlog(intervals);
        TextFile.forEachLine(
                file,
                LONGEST_LINE,
                (line, number) -> {
                    try {
                        reader.line(line.strip());
                    } catch (DataFormatException | RuntimeException e) {
                        intervals.addBadLine("line " + number + " is no whole histogram");
                    }
                });
    }

    private void line(String line) throws DataFormatException {
        Matcher start = START_TIME.matcher(line);
        Matcher outages = OUTAGES.matcher(line);
        if (start.lookingAt()) {
            startTime = Double.parseDouble(start.group(1));
            intervals.outages.restart();
        } else if (outages.matches()) {
            recordsOutages = true;
            intervals.outages.addRecorded(outages.group(1));
        } else if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith("\"Start")) {
            histogram(line);
        }
    }

    private void histogram(String line) throws DataFormatException {
        Matcher cells = UP_TO_HISTOGRAM.matcher(line);
        if (!cells.lookingAt()) {
            throw new DataFormatException();
        }
        var encoded = ByteBuffer.wrap(Base64.getDecoder().decode(line.substring(cells.end())));
        Histogram samples = Histogram.decodeFromCompressedByteBuffer(encoded, 0);
        String tag = ends.size() < MOST_TAGS ? cells.group(1) : "";
        double timestamp = Double.parseDouble(cells.group(2));
        // Ours count from the start time. Other writers count from 1970.
        double start = timestamp < startTime / 2 ? startTime + timestamp : timestamp;
        Double previous = ends.get(tag);
        if (previous == null) {
            intervals.outages.restart(); // Between two sizes the run pauses of its own accord.
        } else {
            start = Math.max(start, previous);
        }
        double end = start + Double.parseDouble(cells.group(3));
        ends.put(tag, end);
        if (intervals.count() > 0 && start - intervals.end() > SHORTEST_GAP_SECONDS) {
            intervals.addGap(start);
        }
        long count = samples.getTotalCount();
        if (!recordsOutages && (intervals.count() == 0 || end >= intervals.end())) {
            intervals.outages.addLine(start, end, (double) count);
        }
        double[] values = {
            count > 0 ? (double) samples.getValueAtPercentile(50) : Double.NaN,
            count >= SAMPLES_FOR_P99 ? (double) samples.getValueAtPercentile(99) : Double.NaN,
            count > 0 ? (double) samples.getMaxValue() : Double.NaN
        };
        intervals.add(start, end, COLUMNS, values);
    }
}
