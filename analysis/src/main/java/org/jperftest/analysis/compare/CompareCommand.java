package org.jperftest.analysis.compare;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.Setup.Fabric;
import org.jperftest.analysis.stats.Finding;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest compare}. */
@Command(
        name = "compare",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = {
            "Say whether a candidate is better than a baseline, worse, or the same.",
            "Reads --json files, JMH's JSON and saved perftest output. Exits 4 on a significant"
                + " regression beyond the threshold in average bandwidth, p50, p99 or a JMH score."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CompareCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        MARKDOWN,
        CSV
    }

    @Spec private CommandSpec spec;

    @Parameters(
            index = "0",
            paramLabel = "BASELINE",
            description = "A file, or a folder of repeats.")
    private Path baseline;

    @Parameters(index = "1", paramLabel = "CANDIDATE", description = "The same, after the change.")
    private Path candidate;

    @Option(
            names = "--threshold",
            paramLabel = "PERCENT",
            defaultValue = "" + Finding.USUAL_THRESHOLD_PERCENT,
            description = "The smallest change that matters (default: ${DEFAULT-VALUE}).")
    private String threshold;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "text (default), markdown or csv.")
    private Format format;

    @Option(names = "--force", description = "Compare a software device with hardware.")
    private boolean force;

    @Mixin private Inputs inputs;

    @Override
    public Integer call() {
        double fraction = thresholdFraction();
        Comparison comparison = Comparison.of(side(baseline), side(candidate), fraction);
        requireComparable(comparison);
        var text = new ComparisonText(comparison, inputs.notes());
        spec.commandLine()
                .getOut()
                .print(
                        switch (format) {
                            case TEXT -> text.plain();
                            case MARKDOWN -> text.markdown();
                            case CSV -> text.csv();
                        });
        if (format == Format.CSV) {
            spec.commandLine().getErr().print(text.context());
        }
        return inputs.unlessDamaged(
                        comparison.regressions() > 0 ? ExitStatus.LIMIT_MISSED : ExitStatus.PASSED)
                .code();
    }

    private Side side(Path path) {
        return new Side(path.toString(), inputs.load(path));
    }

    private double thresholdFraction() {
        if (!threshold.matches("(\\d{1,4}(\\.\\d+)?|\\.\\d+)%?")) {
            throw Failure.usage(
                    "--threshold " + threshold + " is not a percentage.",
                    "give one such as 5 or 2.5%.");
        }
        return new BigDecimal(threshold.replace("%", "")).movePointLeft(2).doubleValue();
    }

    private void requireComparable(Comparison comparison) {
        if (comparison.rows().isEmpty()) {
            throw Failure.usage(
                    "The two sides have no figure in common.\nThe baseline has %s.\nThe candidate has %s."
                            .formatted(
                                    example(comparison.pairing().onlyInBaseline),
                                    example(comparison.pairing().onlyInCandidate)),
                    "compare runs of the same tool at the same message size.");
        }
        if (comparison.mixesSoftwareAndHardware() && !force) {
            boolean softwareFirst =
                    !comparison.baseline().uses(Fabric.HARDWARE)
                            || !comparison.candidate().uses(Fabric.SOFTWARE);
            throw Failure.usage(
                    "%s ran on a software device and %s on hardware, so a change says nothing about the adapter."
                            .formatted(
                                    softwareFirst ? baseline : candidate,
                                    softwareFirst ? candidate : baseline),
                    "compare like with like, or give --force.");
        }
    }

    private static String example(List<String> figures) {
        return Text.plain(figures.getFirst())
                + (figures.size() > 1 ? " and " + (figures.size() - 1) + " more" : "");
    }
}
