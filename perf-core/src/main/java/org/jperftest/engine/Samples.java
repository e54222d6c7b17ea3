package org.jperftest.engine;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.result.Latency;
import org.jspecify.annotations.Nullable;

/**
 * One thread's latency samples: a histogram, the exact extremes and moments, and perhaps each one.
 */
public final class Samples {
    private static final long LONGEST_NANOS = TimeUnit.HOURS.toNanos(1);
    private static final int DIGITS = 3;

    private final Histogram histogram = new Histogram(LONGEST_NANOS, DIGITS);
    private final long[] raw;
    private final @Nullable SingleWriterRecorder log;
    private final @Nullable SingleWriterRecorder unlogged;
    private @Nullable SingleWriterRecorder recorder;
    private @Nullable SingleWriterRecorder intervals;
    private @Nullable Histogram lastInterval;
    private long count;
    private long min;
    private long max;
    private double mean;
    private double squares;

    /** Keeps the first {@code rawCapacity} samples, and passes the measured ones to {@code log}. */
    Samples(int rawCapacity, @Nullable SingleWriterRecorder log) {
        this.raw = new long[rawCapacity];
        this.log = log;
        // Unmeasured runs record too, or the JIT would compile the loop without that branch.
        this.unlogged = log == null ? null : newRecorder();
    }

    /** For a tool with a loop of its own: ready to record, with no raw samples and no log. */
    public static Samples empty() {
        var samples = new Samples(0, null);
        samples.reset(true);
        return samples;
    }

    /** A recorder with the range of a run's histogram, for an interval log. */
    public static SingleWriterRecorder newRecorder() {
        return new SingleWriterRecorder(LONGEST_NANOS, DIGITS);
    }

    /** From now on also keeps all samples for {@link #drainInto}. */
    void keepIntervals() {
        intervals = newRecorder();
    }

    /** Moves the samples since the last call into {@code sum}. One other thread may call it. */
    void drainInto(Histogram sum) {
        if (intervals != null) {
            lastInterval = intervals.getIntervalHistogram(lastInterval);
            sum.add(lastInterval);
        }
    }

    /** A histogram that can hold any run's samples. */
    public static Histogram newHistogram() {
        return new Histogram(LONGEST_NANOS, DIGITS);
    }

    void reset(boolean measured) {
        histogram.reset();
        recorder = measured ? log : unlogged;
        count = 0;
        min = Long.MAX_VALUE;
        max = 0;
        mean = 0;
        squares = 0;
    }

    public void record(long nanos) {
        long inRange = Math.min(Math.max(nanos, 0), LONGEST_NANOS);
        histogram.recordValue(inRange);
        SingleWriterRecorder recorder = this.recorder;
        if (recorder != null) {
            // With --threads all workers write to one log.
            synchronized (recorder) {
                recorder.recordValue(inRange);
            }
        }
        if (intervals != null) {
            intervals.recordValue(inRange);
        }
        if (count < raw.length) {
            raw[(int) count] = nanos;
        }
        min = Math.min(min, nanos);
        max = Math.max(max, nanos);
        // Welford's update, which keeps its precision over billions of samples.
        double deviation = nanos - mean;
        mean += deviation / (double) ++count;
        squares += deviation * (nanos - mean);
    }

    long[] raw() {
        return Arrays.copyOf(raw, (int) Math.min(count, raw.length));
    }

    /** The samples of all threads in a measured run, or null if there are none. */
    public static @Nullable Latency summarize(List<Samples> threads) {
        var all = new Histogram(LONGEST_NANOS, DIGITS);
        long min = Long.MAX_VALUE;
        long max = 0;
        double sum = 0;
        for (Samples thread : threads) {
            all.add(thread.histogram);
            min = Math.min(min, thread.min);
            max = Math.max(max, thread.max);
            sum += thread.mean * (double) thread.count;
        }
        long count = all.getTotalCount();
        if (count == 0) {
            return null;
        }
        double mean = sum / (double) count;
        double squares = 0;
        for (Samples thread : threads) {
            squares += thread.squares + (double) thread.count * Math.pow(thread.mean - mean, 2);
        }
        return Latency.of(all, min, max, mean, Math.sqrt(squares / (double) count), encode(all));
    }

    /** The samples of two runs together. */
    public static Latency merge(Latency first, Latency second) {
        Histogram all = newHistogram();
        for (Latency part : List.of(first, second)) {
            if (part.histogram() != null) {
                all.add(decode(part.histogram()));
            }
        }
        long min = Math.min(first.min(), second.min());
        long max = Math.max(first.max(), second.max());
        long count = first.samples() + second.samples();
        double mean =
                (first.mean() * (double) first.samples()
                                + second.mean() * (double) second.samples())
                        / (double) count;
        double squares = 0;
        for (Latency part : List.of(first, second)) {
            squares +=
                    (double) part.samples()
                            * (Math.pow(part.stdev(), 2) + Math.pow(part.mean() - mean, 2));
        }
        return Latency.of(all, min, max, mean, Math.sqrt(squares / (double) count), encode(all));
    }

    /** Reads {@link Latency#histogram}. */
    public static Histogram decode(String encoded) {
        try {
            return Histogram.decodeFromCompressedByteBuffer(
                    ByteBuffer.wrap(Base64.getDecoder().decode(encoded)), 0);
        } catch (DataFormatException e) {
            throw new IllegalArgumentException("The latency's histogram is damaged.", e);
        }
    }

    private static String encode(Histogram histogram) {
        var bytes = ByteBuffer.allocate(histogram.getNeededByteBufferCapacity());
        int length = histogram.encodeIntoCompressedByteBuffer(bytes);
        return Base64.getEncoder().encodeToString(Arrays.copyOf(bytes.array(), length));
    }
}
