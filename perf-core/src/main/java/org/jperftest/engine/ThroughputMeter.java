package org.jperftest.engine;

import org.jperftest.engine.RunLimit.Use;

/** Times one thread's run, and keeps its rate over time in constant memory. */
public final class ThroughputMeter {
    private static final long SHORTEST_WINDOW_NANOS = 1_000_000;
    private static final int POINTS = 512;

    /**
     * An unmeasured run closes many windows and keeps few, so that the JIT sees all of that code.
     */
    private static final int UNMEASURED_POINTS = 4;

    private final long shortestWindowMessages;
    private final long unsignalled;
    private final long[] times = new long[POINTS];
    private final long[] counts = new long[POINTS];
    private RunLimit limit = RunLimit.count(0, Use.LAP);
    private boolean started;
    private boolean expired;
    private long start;
    private long last;
    private long count;
    private long total;
    private long windowStart;
    private long windowNotBefore;
    private long windowCount;
    private double peak;
    private double worst;
    private long shortestWindowNanos;
    private int mostPoints;
    private int points;
    private long pointSpacing;

    /**
     * A window is at least 1 ms and {@code depth} messages long.
     *
     * @param unsignalled how many messages may have crossed the link, on other queue pairs, without
     *     a completion to say so
     */
    ThroughputMeter(long depth, long unsignalled) {
        shortestWindowMessages = depth;
        this.unsignalled = unsignalled;
    }

    void reset(RunLimit limit) {
        this.limit = limit;
        shortestWindowNanos = limit.isMeasured() ? SHORTEST_WINDOW_NANOS : 1;
        mostPoints = limit.isMeasured() ? POINTS : UNMEASURED_POINTS;
        started = false;
        expired = false;
        start = 0;
        last = 0;
        count = 0;
        windowCount = 0;
        peak = 0;
        worst = Double.POSITIVE_INFINITY;
        points = 0;
        pointSpacing = 0;
    }

    boolean isStarted() {
        return started;
    }

    /** Starts the clock, or starts it again if nothing has been counted. */
    void start(long now) {
        started = true;
        start = now;
        last = now;
        windowStart = now;
        windowNotBefore = now;
    }

    /** Counts messages that are done by now. */
    void add(long messages, long now) {
        if (!isClosed()) {
            count += messages;
            total += messages;
            last = now;
            tick(now);
        }
    }

    void tick(long now) {
        if (started && ((now - start - limit.nanos()) | (count - limit.leastMessages())) >= 0) {
            expired = true;
        }
    }

    /** Ends the run early, as if its time were up. */
    void expire() {
        expired = true;
    }

    boolean isExpired() {
        return expired;
    }

    /** Whether the run is over without waiting for what is in flight. */
    boolean isClosed() {
        return expired && !limit.drains();
    }

    boolean isWindowDue() {
        // One branch for both, since a warm-up may never see only one of them fall short.
        return ((last - windowStart - shortestWindowNanos)
                        | (count - windowCount - shortestWindowMessages))
                >= 0;
    }

    /**
     * Ends a window. A completion that is polled late has let the link run ahead, which would
     * flatter the next window, so for the peak that window starts as early as it can have.
     *
     * @param notBefore a moment at which the latest completion had not yet come
     */
    void closeWindow(long notBefore) {
        long messages = count - windowCount;
        peak = Math.max(peak, (messages - unsignalled) * 1e9 / (last - windowNotBefore));
        worst = Math.min(worst, messages * 1e9 / (last - windowStart));
        windowNotBefore = notBefore;
        windowStart = last;
        windowCount = count;
        if (points == 0 || last - times[points - 1] >= pointSpacing) {
            addPoint();
        }
    }

    private void addPoint() {
        if (points == mostPoints) {
            points /= 2;
            for (int i = 0; i < points; i++) {
                times[i] = times[2 * i + 1];
                counts[i] = counts[2 * i + 1];
            }
            pointSpacing = (last - start) / points;
        }
        times[points] = last;
        counts[points++] = count;
    }

    long start() {
        return start;
    }

    long end() {
        return last;
    }

    long count() {
        return count;
    }

    /** The messages of all its runs. Nothing resets this, so another thread may read it. */
    long total() {
        return total;
    }

    /** The best window in messages per second, or 0 if the run was too short for one. */
    double peak() {
        return peak;
    }

    /** The worst window, or infinity. */
    double worst() {
        return worst;
    }

    /** The messages done by a moment, taking the rate between two points as even. */
    double countAt(long time) {
        if (time - start <= 0 || time - last >= 0) {
            return time - last >= 0 ? count : 0;
        }
        int next = 0;
        while (next < points && times[next] - time < 0) {
            next++;
        }
        long fromTime = next == 0 ? start : times[next - 1];
        long fromCount = next == 0 ? 0 : counts[next - 1];
        long toTime = next == points ? last : times[next];
        long toCount = next == points ? count : counts[next];
        return fromCount + (double) (toCount - fromCount) * (time - fromTime) / (toTime - fromTime);
    }

    /** The fewest messages that can have crossed the link between two moments. */
    long atLeastBetween(long from, long to) {
        int first = 0;
        while (first < points && times[first] - from < 0) {
            first++;
        }
        int end = first;
        while (end < points && times[end] - to <= 0) {
            end++;
        }
        // A whole queue may have been on its way at the first point.
        return end == first
                ? 0
                : Math.max(counts[end - 1] - counts[first] - shortestWindowMessages, 0);
    }
}
