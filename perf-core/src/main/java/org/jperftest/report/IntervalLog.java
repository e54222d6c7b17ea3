package org.jperftest.report;

import java.io.BufferedOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramLogWriter;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.engine.Samples;
import org.jperftest.result.Failure;
import org.jperftest.result.Interval;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Writes latency samples as an HdrHistogram interval log, from a thread of its own. */
public final class IntervalLog implements Resource {
    private static final long INTERVAL_NANOS = 1_000_000_000;
    private static final String OUTAGES = "[Outages:";

    private final OutputFile output;
    private final SingleWriterRecorder recorder = Samples.newRecorder();
    private final long startMillis = System.currentTimeMillis();
    private @Nullable PrintStream file;
    private @Nullable Histogram recycled;
    private @Nullable String tag;
    private volatile boolean closed;

    /** The file is not touched until {@link #start}, so a run that never starts loses nothing. */
    public IntervalLog(OutputFile file) {
        this.output = file;
    }

    public SingleWriterRecorder recorder() {
        return recorder;
    }

    /** Ends the interval under way, and tags the following ones, unless the tag is null. */
    public synchronized void start(@Nullable String tag) {
        if (file == null) {
            open();
        }
        writeInterval();
        this.tag = tag;
    }

    /** Notes an interval's outages in a comment, which other readers of the format pass over. */
    public synchronized void noteOutages(Interval interval) {
        if (file != null && !closed && !interval.outages().isEmpty()) {
            new HistogramLogWriter(file)
                    .outputComment(OUTAGES + " " + IntervalReport.outages(interval) + "]");
            file.flush();
        }
    }

    private void open() {
        // Flushed in whole lines, so that on a shared stream nothing lands inside one.
        file =
                new PrintStream(
                        new BufferedOutputStream(output.open()), false, StandardCharsets.US_ASCII);
        var writer = new HistogramLogWriter(file);
        writer.outputLogFormatVersion();
        writer.outputStartTime(startMillis);
        // Tells a reader that a log without such comments further down had no outage.
        writer.outputComment(OUTAGES + "]");
        writer.outputLegend();
        file.flush();
        Thread.ofPlatform()
                .daemon()
                .name("interval-log")
                .start(
                        () -> {
                            while (!closed) {
                                LockSupport.parkNanos(INTERVAL_NANOS);
                                writeInterval();
                            }
                        });
    }

    private synchronized void writeInterval() {
        if (file == null || closed) {
            return;
        }
        Histogram interval = recorder.getIntervalHistogram(recycled);
        recycled = interval;
        if (interval.getTotalCount() > 0) {
            interval.setTag(tag);
            var writer = new HistogramLogWriter(file);
            writer.setBaseTime(startMillis);
            writer.outputIntervalHistogram(interval);
            file.flush();
        }
    }

    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        writeInterval();
        closed = true;
        if (file != null) {
            file.close();
            if (file.checkError()) {
                throw Failure.broken(
                        "Cannot write " + output.path() + ".", "check the folder's free space.");
            }
        }
    }
}
