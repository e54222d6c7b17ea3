package org.jperftest.analysis.page;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jperftest.report.OutputFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest report}. */
@Command(
        name = "report",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = {
            "Draw results as one HTML page that needs no network.",
            "Reads --json files, sweeps, JMH's JSON and saved perftest output."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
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

    @Mixin private Inputs inputs;

    @Override
    public Integer call() {
        OutputFile file = OutputFile.checked(out);
        if (out.toFile().length() > 0 && !out.toString().matches("(?is).*\\.html?")) {
            throw Failure.usage(
                    out + " exists and is not a page, so it may be a result.",
                    "give --out a name that ends in .html.");
        }
        List<String> names = names();
        var configurations = new ArrayList<Configuration>();
        for (int i = 0; i < paths.size(); i++) {
            configurations.addAll(Configuration.split(names.get(i), inputs.load(paths.get(i))));
        }
        file.write(Page.of(title, configurations, inputs.notes()).html());

        PrintWriter err = spec.commandLine().getErr();
        inputs.notes().forEach(err::println);
        err.printf("Wrote %s, with %s.%n", out, Text.count(configurations.size(), "configuration"));
        return inputs.unlessDamaged(ExitStatus.PASSED).code();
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
