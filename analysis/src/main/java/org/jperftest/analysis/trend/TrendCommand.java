package org.jperftest.analysis.trend;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jperftest.analysis.compare.Threshold;
import org.jperftest.analysis.conclusion.Assessment;
import org.jperftest.analysis.conclusion.Outputs;
import org.jperftest.analysis.page.Html;
import org.jperftest.analysis.runs.ClusterJson;
import org.jperftest.analysis.runs.ClusterResults;
import org.jperftest.analysis.runs.Found;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.text.Text;
import org.jperftest.analysis.trend.Night.Per;
import org.jperftest.cli.Guide;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest trend}. */
@Command(
        name = "trend",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = {
            "Say since when a figure is slower, and what changed then.",
            "Orders all that compare reads by its date, and finds each figure's steps and drifts."
                    + " Of cluster results, it names the switch, node or port. Exits 4 if a gated"
                    + " figure stands worse now."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
@Guide(
        examples = {
            "{} results/ # since when is it slower?",
            "{} results/ --since 2027-01-04 --out trend.html"
        },
        common = "--out --since --threshold",
        groups = {"The gate: --strict --junit", "Inputs: --per --skip-bad --pool-hosts --test"})
public final class TrendCommand implements Callable<Integer> {
    @Spec private CommandSpec spec;

    @Parameters(arity = "1..*", paramLabel = "PATH", description = "Results, or folders of them.")
    private List<Path> paths;

    @Option(
            names = "--out",
            paramLabel = "FILE.html",
            description = "Also draw a page, with a chart for each figure.")
    private @Nullable Path out;

    @Option(names = "--title", paramLabel = "TEXT", description = "The page's heading.")
    private String title = "RDMA performance trend";

    @Option(
            names = "--threshold",
            paramLabel = "PERCENT",
            description = "The smallest change that matters (default: ${DEFAULT-VALUE}).")
    private String threshold = "3";

    @Option(
            names = "--since",
            paramLabel = "DATE",
            description =
                    "Leave out all before this day in UTC, such as 2027-01-04. This accepts a"
                            + " change.")
    private @Nullable String since;

    @Option(
            names = "--per",
            paramLabel = "POINT",
            description =
                    "What makes one point: night, folder or run (default: night, unless there is"
                            + " only one).")
    private @Nullable Per per;

    @Option(
            names = "--strict",
            description =
                    "Exit 4 also if a gated figure has too few points or is no longer measured.")
    private boolean strict;

    @Mixin private Inputs inputs;
    @Mixin private Outputs outputs;

    private final @Nullable ClusterResults clusters;

    public TrendCommand() {
        this(null);
    }

    /** Also reads the results of clusters. */
    public TrendCommand(@Nullable ClusterResults clusters) {
        this.clusters = clusters;
    }

    @Override
    public Integer call() {
        OutputFile page = out == null ? null : Html.checkedFile(out);
        outputs.check(paths, out);
        double fraction = Threshold.fraction(threshold);
        var dates = new RunDates(paths);
        Found found = find(dates);
        if (clusters != null) {
            found = ClusterJson.asRuns(found, clusters, fraction);
        }
        List<Run> runs =
                inputs.samples(found, false).values().stream().flatMap(List::stream).toList();
        Per point = per == null ? usualPoint(runs, dates) : per;
        // With no run there is no trend, and the inputs say why.
        Trend trend =
                runs.isEmpty() ? null : Trend.of(Night.of(runs, dates::of, point), point, fraction);
        var notes = new ArrayList<>(dates.notes());
        if (trend != null) {
            notes.addAll(trend.notes());
            print(trend);
        }
        Assessment conclusion =
                inputs.conclude(trend == null ? List.of() : trend.findings(strict), notes);
        PrintWriter err = spec.commandLine().getErr();
        conclusion.print(spec.commandLine().getOut(), err);
        return outputs.finish(
                spec,
                conclusion,
                () -> {
                    if (page != null) {
                        page.write(
                                new Html("trend.js", TrendPage.of(title, trend, conclusion))
                                        .text());
                        err.println("Wrote " + out + ".");
                    }
                });
    }

    /** Failures from before --since are past too. */
    private Found find(RunDates dates) {
        Instant first = firstInstant();
        Found all = inputs.find(paths);
        if (since == null) {
            return all;
        }
        var recent =
                new Found(
                        all.name(),
                        all.runs().stream().filter(run -> !dates.of(run).isBefore(first)).toList(),
                        all.rejected().stream()
                                .filter(one -> !dates.of(one).isBefore(first))
                                .toList(),
                        all.soaks().stream().filter(soak -> !soak.date().isBefore(first)).toList());
        if (recent.runs().isEmpty()
                && !all.runs().isEmpty()
                && recent.rejected().stream()
                        .allMatch(one -> one.kind() == UnusableFile.Kind.FOREIGN)) {
            throw Failure.usage(
                    "No result is from " + since + " or later.", "give --since an earlier day.");
        }
        return recent;
    }

    private Instant firstInstant() {
        try {
            return since == null
                    ? Instant.MIN
                    : LocalDate.parse(since).atStartOfDay(ZoneOffset.UTC).toInstant();
        } catch (DateTimeParseException e) {
            throw Failure.usage(
                    Text.plain("--since " + since + " is not a day."),
                    "give one such as 2027-01-04.");
        }
    }

    /** Results from a single night, as of a bisection, are split by folder or by run. */
    private static Per usualPoint(List<Run> runs, RunDates dates) {
        if (Night.of(runs, dates::of, Per.NIGHT).size() > 1) {
            return Per.NIGHT;
        }
        for (Per finer : List.of(Per.FOLDER, Per.RUN)) {
            List<History> histories = History.all(Night.of(runs, dates::of, finer));
            if (histories.stream().anyMatch(one -> one.samples().size() >= Course.FEWEST_NIGHTS)) {
                return finer;
            }
        }
        return Per.NIGHT;
    }

    private void print(Trend trend) {
        PrintWriter text = spec.commandLine().getOut();
        text.println(trend.scope());
        list(text, "Worse now:", trend.sentences(Figure::failsTheGate));
        list(
                text,
                "Other changes:",
                trend.sentences(one -> one.history().gated() && !one.failsTheGate()));
        list(text, "Changes that are not gated:", trend.sentences(one -> !one.history().gated()));
        list(text, "Outliers, which are no change:", trend.outliers());
        text.println();
    }

    private static void list(PrintWriter text, String heading, List<String> lines) {
        if (!lines.isEmpty()) {
            text.println();
            text.println(heading);
            lines.forEach(line -> text.println("  " + line));
        }
    }
}
