package org.jperftest.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.HdrHistogram.SingleWriterRecorder;
import org.jperftest.api.Outcome;
import org.jperftest.report.Banner;
import org.jperftest.report.CudaLines;
import org.jperftest.report.Cycles;
import org.jperftest.report.IntervalLog;
import org.jperftest.report.IntervalReport;
import org.jperftest.report.JUnitXml;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.report.Remarks;
import org.jperftest.report.Table;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Interval;
import org.jperftest.result.Latency;
import org.jperftest.result.LimitCheck;
import org.jperftest.result.Measurement;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.TestResult;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Observer;
import org.jperftest.spec.Plan;
import org.jperftest.spec.Settings;
import org.jperftest.spec.Setup;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/** Prints a session: perftest's output on stdout, all else on stderr, and the files asked for. */
final class Printer implements Observer, Resource {
    private final Settings settings;
    private final PrintWriter out;
    private final PrintWriter err;
    private final @Nullable OutputFile resultFile;
    private final @Nullable OutputFile stockFile;
    private final @Nullable IntervalLog log;
    private final @Nullable OutputFile junitFile;
    private final @Nullable IntervalReport csv;
    private final long startedAt = System.nanoTime();
    private final ProgressLine progressLine;
    private volatile @Nullable Supplier<Status> status;
    private volatile boolean lostStdout;
    private @Nullable Setup setup;

    /** Refuses output files that cannot be written, before anything runs. */
    Printer(Settings settings, PrintWriter out, PrintWriter err) {
        this.settings = settings;
        this.out = out;
        this.err = err;
        if (settings.get(Flags.CYCLES)) {
            err.println(
                    "The table's times are in cycles of "
                            + Cycles.perMicrosecond()
                            + " MHz, although its header says usec, as perftest's does.");
        }
        resultFile = settings.has(Flags.JSON) ? file(Flags.JSON) : null;
        stockFile = settings.get(Flags.STOCK_JSON) ? file(Flags.STOCK_JSON_FILE) : null;
        OutputFile logFile = settings.has(Flags.HISTOGRAM_LOG) ? file(Flags.HISTOGRAM_LOG) : null;
        OutputFile csvFile = settings.has(Flags.CSV) ? file(Flags.CSV) : null;
        junitFile = settings.has(Flags.JUNIT) ? file(Flags.JUNIT) : null;
        OutputFile.requireDistinct(resultFile, stockFile, logFile, csvFile, junitFile);
        csv = csvFile == null ? null : new IntervalReport(csvFile);
        log = logFile == null ? null : new IntervalLog(logFile);
        progressLine = new ProgressLine(err, this::progressText);
    }

    private OutputFile file(Flag<String> flag) {
        return OutputFile.checked(Path.of(settings.get(flag)));
    }

    @Override
    public @Nullable SingleWriterRecorder recorder() {
        return log == null ? null : log.recorder();
    }

    /** Whether an endless run's reader has gone, as {@code head} does. */
    boolean hasLostStdout() {
        return lostStdout;
    }

    @Override
    public void listening(int port) {
        if (!settings.has(Flags.ONE_NUMBER)) {
            print(Banner.WAITING);
        }
    }

    @Override
    public void following(Supplier<Status> status) {
        this.status = status;
    }

    private String progressText() {
        Supplier<Status> known = status;
        Status run = known == null ? null : known.get();
        if (run == null || run.messageBytes() == 0) {
            return run == null ? "" : "In " + run.phase().words();
        }
        double rate = run.messages() / run.seconds();
        String speed =
                rate == 0
                        ? ""
                        : settings.kind().isLatency()
                                ? "  %.0f/s".formatted(rate)
                                : "  %.2f Gb/s"
                                        .formatted(rate * run.messageBytes() * Byte.SIZE / 1e9);
        return ProgressLine.bar(run.fraction())
                + "  "
                + run.messageBytes()
                + " B"
                + speed
                + (run.phase() == Problem.Phase.MEASUREMENT ? "" : "  (unmeasured)");
    }

    @Override
    public void connected(Setup connected) {
        setup = connected;
        if (!settings.has(Flags.ONE_NUMBER)) {
            print(
                    (connected.gpu() == null ? "" : new CudaLines(connected.gpu()).opening())
                            + new Banner(connected).text()
                            + (printsRows(connected.plan())
                                    ? new Table(connected.settings()).header()
                                    : ""));
        }
        if (!connected.plan().posts()
                && (log != null
                        || connected.settings().get(Flags.SORTED_SAMPLES)
                        || connected.settings().get(Flags.UNSORTED_SAMPLES))) {
            notice("This end takes no samples: give -H, -U and --hlog to the other.");
        }
        if (connected.plan().isPassive() && showsIntervals()) {
            notice("This end sees no message move: give --interval and --csv to the other.");
        } else if (csv != null) {
            csv.open();
        }
    }

    private boolean showsIntervals() {
        return settings.has(Flags.INTERVAL) || csv != null;
    }

    @Override
    public void sampled(Interval interval) {
        if (log != null) {
            log.noteOutages(interval);
        }
        if (csv != null) {
            csv.write(interval);
            if (csv.hasJustFailed()) {
                notice("Cannot write " + settings.get(Flags.CSV) + ". The run goes on.");
            }
        }
        if (showsIntervals()) {
            notice(IntervalReport.line(interval, !settings.kind().isLatency()));
        }
    }

    /** As in stock, a server that is the target of reads or atomics shows no latency table. */
    private static boolean printsRows(Plan plan) {
        return plan.posts()
                || !plan.kind().isLatency()
                || (plan.peerTraits().tradesCounts() && plan.client());
    }

    @Override
    public void starting(int messageBytes) {
        if (log != null) {
            log.start(
                    requireNonNull(setup).settings().hasSeveralSizes() ? messageBytes + "B" : null);
        }
    }

    @Override
    public void measured(Measurement row, long[] samples) {
        Plan plan = requireNonNull(setup).plan();
        if (!printsRows(plan)) {
            return;
        }
        var table = new Table(setup.settings());
        progressLine.above(() -> printSamples(table, samples));
        print(settings.has(Flags.ONE_NUMBER) ? table.number(row) : table.row(row));
        lostStdout = plan.run().endless() && out.checkError();
        Latency latency = row.latencyNanos();
        if (plan.kind().isLatency() && setup.settings().isTimed() && latency != null) {
            notice(Remarks.percentiles(latency));
        }
    }

    private void printSamples(Table table, long[] samples) {
        boolean unsorted = table.test().get(Flags.UNSORTED_SAMPLES);
        boolean sorted = table.test().get(Flags.SORTED_SAMPLES);
        if (unsorted) {
            table.samples(samples, out);
        }
        if (sorted) {
            Arrays.sort(samples);
            table.samples(samples, out);
        }
        if (unsorted || sorted) {
            out.print(Banner.RULE + "\n" + table.header());
        }
    }

    @Override
    public void notice(String text) {
        progressLine.above(() -> err.println(text));
    }

    /** Prints the end of the run, writes the files, and returns the exit code. */
    int conclude(Outcome outcome) {
        progressLine.close();
        TestResult result = outcome.hasResult() ? outcome.result() : null;
        if (result != null && setup != null) {
            summarize(setup, result, outcome);
        }
        outcome.failure().ifPresent(failure -> Cli.print(failure, err));
        boolean saved = save(result, outcome.failure().orElse(null));
        return (outcome.passed() && !saved ? ExitStatus.BROKEN : outcome.status()).code();
    }

    /** Writes every file that it can, and tells whether all output got to where it should. */
    private boolean save(@Nullable TestResult result, @Nullable Failure failure) {
        var writes = new ArrayList<Runnable>();
        if (result != null && resultFile != null) {
            writes.add(() -> resultFile.write(Json.write(result)));
        }
        if (result != null && setup != null && stockFile != null) {
            Measurement last = result.results().isEmpty() ? null : result.results().getLast();
            String text = new Table(setup.settings()).json(new Banner(setup), last);
            writes.add(() -> stockFile.write(text));
        }
        if (log != null) {
            writes.add(log::close);
        }
        if (csv != null) {
            writes.add(csv::close);
        }
        // Flags that make no test are refused before anything runs, and leave an older file alone.
        boolean refused =
                result == null
                        && failure != null
                        && failure.problem().kind() == Problem.Kind.USAGE
                        && failure.problem().phase() == null;
        if (junitFile != null && !refused) {
            String xml =
                    JUnitXml.write(
                            settings.kind().tool(),
                            Duration.ofNanos(System.nanoTime() - startedAt),
                            JUnitXml.cases(settings, result, failure));
            writes.add(() -> junitFile.write(xml));
        }
        writes.add(this::requireStdout);
        boolean saved = true;
        for (Runnable write : writes) {
            try {
                write.run();
            } catch (Failure e) {
                Cli.print(e, err);
                saved = false;
            }
        }
        return saved;
    }

    private void requireStdout() {
        if (out.checkError()) {
            throw Failure.broken(
                    "Cannot write to stdout.", "check the disk or the pipe that it goes to.");
        }
    }

    private void summarize(Setup connected, TestResult result, Outcome outcome) {
        Plan plan = connected.plan();
        if (!settings.has(Flags.ONE_NUMBER)) {
            print(printsRows(plan) ? Banner.RULE + "\n" : "");
            if (connected.settings().get(Flags.BOTH_DIRECTIONS) && !result.results().isEmpty()) {
                print(new Table(connected.settings()).directions(result.results().getLast()));
            }
            for (String name : connected.settings().get(Flags.COUNTERS)) {
                print("\t" + name + "=" + change(name, result) + "\n");
            }
            print(connected.gpu() == null ? "" : new CudaLines(connected.gpu()).closing());
        }
        Summary.of(connected, result.results()).forEach(err::println);
        Remarks.influences(connected, result.results()).forEach(err::println);
        if (result.limits() != null) {
            result.limits().stream()
                    .filter(LimitCheck::met)
                    .forEach(check -> err.println("Met " + check.limit() + ". " + check.finding()));
        }
        boolean damaged = outcome.status() == ExitStatus.DAMAGED;
        Tally counts = outcome.counts();
        // A run that broke off, or that moved nothing, has not passed anything.
        boolean measured = result.results().stream().anyMatch(row -> row.messages() > 0);
        if (damaged ? counts.checked() + counts.lost() > 0 : measured || outcome.passed()) {
            err.println(Remarks.verdict(plan, counts, damaged));
        }
    }

    /**
     * Over the rows, which leaves out the warm-up; over the whole test if they have no counters.
     */
    private static long change(String counter, TestResult result) {
        List<Map<String, Long>> ofRows =
                result.results().stream()
                        .map(Measurement::counters)
                        .filter(Objects::nonNull)
                        .toList();
        return (ofRows.isEmpty() ? List.of(requireNonNull(result.local()).counters()) : ofRows)
                .stream().mapToLong(changes -> changes.getOrDefault(counter, 0L)).sum();
    }

    private void print(String text) {
        progressLine.above(
                () -> {
                    out.print(text);
                    out.flush();
                });
    }

    @Override
    public void close() {
        progressLine.close();
        if (csv != null) {
            csv.close();
        }
        if (log != null) {
            log.close();
        }
    }
}
