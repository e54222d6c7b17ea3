package org.jperftest.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jperftest.host.PortCounters;
import org.jperftest.result.Failure;
import org.jperftest.result.Interval;
import org.jperftest.result.Latency;
import org.jperftest.result.Problem;
import org.jperftest.result.Validation;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** An interval as a line for people, and as a line of {@code --csv}. */
public final class IntervalReport implements Resource {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
                    .withZone(ZoneOffset.UTC);
    private static final String COLUMNS =
            "time,seconds,gigabitsPerSecond,messagesPerSecond,p50Nanos,p99Nanos,maxNanos,lost,duplicated,reordered,corrupt";
    private static final String LAST_COLUMNS = ",damaged,longestWaitSeconds,outages\n";

    private final OutputFile file;
    private @Nullable PrintStream out;
    private @Nullable List<String> counters;
    private boolean failed;

    /** The file is not touched until {@link #open}, so a run that never starts loses nothing. */
    public IntervalReport(OutputFile file) {
        this.file = file;
    }

    /** Empties the file, unless that has been done. */
    public synchronized void open() {
        if (out == null) {
            out = new PrintStream(file.open(), false, UTF_8);
        }
    }

    /**
     * Adds a line in one write, so that a kill leaves only whole lines. Every counter of the port
     * has a column, since one that first moves at dawn could not be given one then.
     */
    public synchronized void write(Interval interval) {
        var text = new StringBuilder();
        if (counters == null) {
            counters = List.copyOf(interval.counters().keySet());
            text.append(COLUMNS);
            counters.forEach(name -> text.append(',').append(name));
            text.append(LAST_COLUMNS);
        }
        text.append(TIME.format(interval.time()));
        Latency latency = interval.latencyNanos();
        Validation counts = interval.validation();
        Long none = interval.messages() == 0 ? Long.valueOf(0) : null;
        var cells = new ArrayList<@Nullable Object>();
        cells.add(plain(interval.seconds()));
        cells.add(plain(interval.gigabitsPerSecond()));
        cells.add(plain(interval.messagesPerSecond()));
        cells.add(latency != null && latency.supports(50) ? Long.valueOf(latency.p50()) : none);
        cells.add(latency != null && latency.supports(99) ? Long.valueOf(latency.p99()) : none);
        cells.add(latency != null ? Long.valueOf(latency.max()) : none);
        cells.add(counts.lost());
        cells.add(counts.duplicated());
        cells.add(counts.reordered());
        cells.add(counts.corrupt());
        counters.forEach(name -> cells.add(interval.counters().get(name)));
        cells.add(interval.damaged() ? 1 : 0);
        cells.add(String.format(Locale.ROOT, "%.3f", interval.longestWaitSeconds()));
        cells.add(outages(interval));
        cells.forEach(cell -> text.append(',').append(cell == null ? "" : cell));
        requireNonNull(out).writeBytes(text.append('\n').toString().getBytes(UTF_8));
    }

    /** Its outages as ISO 8601 time intervals, with spaces between them. */
    public static String outages(Interval interval) {
        return interval.outages().stream()
                .map(outage -> TIME.format(outage.from()) + "/" + TIME.format(outage.to()))
                .collect(Collectors.joining(" "));
    }

    /** True once: when a write has first failed. The run goes on, and {@link #close} throws. */
    public synchronized boolean hasJustFailed() {
        boolean before = failed;
        failed = out != null && out.checkError();
        return failed && !before;
    }

    /** The line on stderr, which names only the faults and error counters that moved. */
    public static String line(Interval interval, boolean bandwidth) {
        var line = new StringBuilder(TIME.format(interval.time()));
        line.append(String.format(Locale.ROOT, " %6.2f s", interval.seconds()));
        if (bandwidth) {
            line.append(String.format(Locale.ROOT, " %9.3f Gb/s", interval.gigabitsPerSecond()));
        }
        line.append(String.format(Locale.ROOT, " %10.0f msg/s", interval.messagesPerSecond()));
        Latency latency = interval.latencyNanos();
        if (latency != null) {
            line.append(latency.supports(50) ? micros("p50", latency.p50()) : "");
            line.append(latency.supports(99) ? micros("p99", latency.p99()) : "");
            line.append(micros("max", latency.max()));
        }
        line.append(interval.messages() == 0 ? "  no message got through" : "");
        for (Interval.Wait outage : interval.outages()) {
            double seconds = Duration.between(outage.from(), outage.to()).toMillis() / 1e3;
            line.append(String.format(Locale.ROOT, "  outage %.1f s", seconds));
        }
        Validation counts = interval.validation();
        line.append(change("lost", counts.lost()))
                .append(change("duplicated", counts.duplicated()))
                .append(change("reordered", counts.reordered()))
                .append(change("corrupt", counts.corrupt()));
        for (var counter : interval.counters().entrySet()) {
            if (PortCounters.countsErrors(counter.getKey())) {
                line.append(change(counter.getKey(), counter.getValue()));
            }
        }
        return line.toString();
    }

    private static String micros(String name, long nanos) {
        return String.format(Locale.ROOT, "  %s %.2f us", name, nanos / 1e3);
    }

    private static String change(String name, @Nullable Long count) {
        return count == null || count == 0 ? "" : "  " + name + " " + count;
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number)
                .round(new MathContext(7))
                .stripTrailingZeros()
                .toPlainString();
    }

    @Override
    public synchronized void close() {
        PrintStream written = out;
        out = null;
        if (written != null) {
            written.close();
            if (written.checkError()) {
                throw Failure.of(
                        Problem.Kind.OUTPUT,
                        "Cannot write " + file.path() + ".",
                        "check the folder's free space.");
            }
        }
    }
}
