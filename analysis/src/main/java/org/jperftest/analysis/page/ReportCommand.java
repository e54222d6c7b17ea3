package org.jperftest.analysis.page;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jperftest.analysis.compare.Threshold;
import org.jperftest.analysis.conclusion.Assessment;
import org.jperftest.analysis.conclusion.Outputs;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.runs.ClusterJson;
import org.jperftest.analysis.runs.ClusterResults;
import org.jperftest.analysis.runs.Found;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.UnusableFile;
import org.jperftest.analysis.stats.RelativeChange;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Guide;
import org.jperftest.report.OutputFile;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** {@code jperftest report}. */
@Command(
        name = "report",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = {
            "Draw results as one HTML page that needs no network.",
            "Reads --json files, sweeps, JMH's JSON and saved perftest output, and draws a --csv or"
                    + " --hlog as a timeline. A cluster's result, given alone, gets its own page."
                    + " Failed runs are shown, and keep their exit code."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
@Guide(
        examples = {
            "{} run.json --out run.html",
            "{} before/ after/ --label old --label new --out change.html"
        },
        common = "--out --label --title",
        groups = {"The gate: --threshold --junit", "Inputs: --skip-bad --pool-hosts --test"})
public final class ReportCommand implements Callable<Integer> {
    @Spec private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "PATH",
            description = "A file, a folder of repeats, or a sweep. The first is the reference.")
    private List<Path> paths;

    @Option(names = "--out", required = true, paramLabel = "FILE.html", description = "The page.")
    private Path out;

    @Option(names = "--title", paramLabel = "TEXT", description = "The page's heading.")
    private String title = "RDMA performance report";

    @Option(
            names = "--label",
            paramLabel = "TEXT",
            description =
                    "What to call a PATH, once for each and in their order (default: its name).")
    private List<String> labels = new ArrayList<>();

    @Option(
            names = "--threshold",
            paramLabel = "PERCENT",
            description = "The smallest change that matters (default: ${DEFAULT-VALUE}).")
    private String threshold = "" + RelativeChange.USUAL_THRESHOLD_PERCENT;

    @Mixin private Inputs inputs;
    @Mixin private Outputs outputs;

    private final @Nullable ClusterResults clusters;

    public ReportCommand() {
        this(null);
    }

    /** Also draws the result of a cluster. */
    public ReportCommand(@Nullable ClusterResults clusters) {
        this.clusters = clusters;
    }

    @Override
    public Integer call() {
        OutputFile file = Html.checkedFile(out);
        outputs.check(paths, out);
        Path cluster =
                Files.isDirectory(paths.getFirst())
                        ? paths.getFirst().resolve("cluster.json")
                        : paths.getFirst();
        if (clusters != null && paths.size() == 1 && ClusterJson.isAt(cluster)) {
            Found found = inputs.find(paths);
            if (found.runs().isEmpty() && found.soaks().isEmpty()) {
                return drawCluster(clusters, cluster, found, file);
            }
        }
        double fraction = Threshold.fraction(threshold);
        List<String> names = names();
        var sources = new ArrayList<Source>();
        for (int i = 0; i < paths.size(); i++) {
            sources.add(Source.read(names.get(i), paths.get(i), inputs));
        }
        Page page = Page.of(title, sources, fraction, inputs);
        PrintWriter err = spec.commandLine().getErr();
        page.conclusion().print(err, err);
        return outputs.finish(
                spec,
                page.conclusion(),
                () -> {
                    file.write(new Html("report.js", page).text());
                    err.println("Wrote " + out + contents(page) + ".");
                });
    }

    private int drawCluster(ClusterResults reader, Path cluster, Found found, OutputFile file) {
        ParseResult given = spec.commandLine().getParseResult();
        if (!labels.isEmpty() || given.hasMatchedOption("--threshold")) {
            throw Failure.usage(
                    "A cluster's page shows the verdict of its run, so --label and --threshold have"
                            + " no use.",
                    "leave them out; --title sets the heading.");
        }
        inputs.keepBadNews(found);
        boolean passed =
                found.rejected().stream()
                        .anyMatch(
                                one ->
                                        one.file().equals(cluster)
                                                && one.kind() == UnusableFile.Kind.FOREIGN);
        Assessment conclusion =
                inputs.conclude(
                        passed
                                ? List.of(Statement.of(Statement.Tone.GOOD, "The cluster passed."))
                                : List.of(),
                        List.of());
        PrintWriter err = spec.commandLine().getErr();
        conclusion.print(err, err);
        return outputs.finish(
                spec,
                conclusion,
                () -> {
                    file.write(
                            reader.page(
                                    cluster,
                                    given.hasMatchedOption("--title")
                                            ? title
                                            : "jperftest cluster"));
                    err.println("Wrote " + out + ".");
                });
    }

    private static String contents(Page page) {
        int configurations = page.sections().stream().mapToInt(one -> one.series().size()).sum();
        String counts =
                Stream.of(
                                Text.count(configurations, "configuration"),
                                Text.count(page.timelines().size(), "timeline"),
                                Text.count(page.failures().size(), "failure"))
                        .filter(count -> !count.startsWith("0"))
                        .collect(Collectors.joining(" and "));
        return counts.isEmpty() ? "" : ", with " + counts;
    }

    /** The labels, or else the paths' last names, or else what it takes to tell them apart. */
    private List<String> names() {
        if (labels.size() == paths.size()) {
            return labels;
        }
        if (!labels.isEmpty()) {
            throw Failure.usage(
                    "Got %s for %s."
                            .formatted(
                                    Text.count(labels.size(), "label"),
                                    Text.count(paths.size(), "path")),
                    "give --label once for each path, or not at all.");
        }
        List<String> lastNames = paths.stream().map(ReportCommand::lastName).toList();
        return lastNames.stream().distinct().count() == paths.size()
                ? lastNames
                : paths.stream().map(Path::toString).toList();
    }

    private static String lastName(Path path) {
        return String.valueOf(path.toAbsolutePath().normalize().getFileName())
                .replaceFirst("\\.(json|txt|log)$", "");
    }
}
