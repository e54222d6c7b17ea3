package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogScanner;
import org.HdrHistogram.HistogramLogScanner.EncodableHistogramSupplier;
import org.jperftest.analysis.text.Text;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@code --hlog} wrote. It has no line for a second without samples, so a gap is an
 * outage. HdrHistogram's own reader would stop at a bad line without a word, hence the scanner.
 */
final class IntervalHlog implements HistogramLogScanner.EventHandler {
    /** Lines are a second apart, give or take the writer's delay. */
    private static final double SHORTEST_GAP_SECONDS = 0.5;

    /** With fewer, a second's 99th percentile is just its maximum. */
    private static final int SAMPLES_FOR_P99 = 100;

    private final IntervalSeries intervals;
    private double startTime;
    private @Nullable String lastTag;

    private IntervalHlog(IntervalSeries intervals) {
        this.intervals = intervals;
    }

    static void read(Path file, IntervalSeries intervals) throws IOException {
        var reader = new IntervalHlog(intervals);
        try (var scanner = new HistogramLogScanner(Files.newInputStream(file))) {
            scanner.process(reader);
        } catch (NoSuchElementException e) {
            // The last line has no line end. The scanner has passed it on, whole or as a bad one.
        }
    }

    @Override
    public boolean onHistogram(
            @Nullable String tag,
            double timestamp,
            double seconds,
            EncodableHistogramSupplier line) {
        Histogram samples;
        try {
            samples = (Histogram) line.read();
        } catch (DataFormatException e) {
            return onException(e);
        }
        // Ours count from the start time. Other writers count from 1970.
        double start = timestamp < startTime / 2 ? startTime + timestamp : timestamp;
        if (intervals.count() > 0) {
            // Between two sizes the run pauses of its own accord.
            if (start - intervals.end() > SHORTEST_GAP_SECONDS && Objects.equals(tag, lastTag)) {
                intervals.addGap(intervals.end(), start);
            }
            start = Math.max(start, intervals.end());
        }
        lastTag = tag;
        var values = new HashMap<String, Double>();
        if (samples.getTotalCount() > 0) {
            values.put(IntervalSeries.P50, (double) samples.getValueAtPercentile(50));
            values.put(IntervalSeries.MAX, (double) samples.getMaxValue());
        }
        if (samples.getTotalCount() >= SAMPLES_FOR_P99) {
            values.put(IntervalSeries.P99, (double) samples.getValueAtPercentile(99));
        }
        intervals.add(start, start + seconds, values, values.isEmpty());
        return false;
    }

    @Override
    public boolean onStartTime(double secondsSinceEpoch) {
        startTime = secondsSinceEpoch;
        return false;
    }

    @Override
    public boolean onBaseTime(double secondsSinceEpoch) {
        return onStartTime(secondsSinceEpoch);
    }

    @Override
    public boolean onComment(String comment) {
        return false;
    }

    @Override
    public boolean onException(Throwable thrown) {
        intervals.addBadLine(
                "the line after "
                        + Text.count(intervals.count(), "interval")
                        + " is no whole histogram");
        return false;
    }
}
