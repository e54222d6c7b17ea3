package org.jperftest.analysis.compare;

import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jperftest.analysis.conclusion.Assessment;
import org.jperftest.analysis.conclusion.Outputs;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.runs.Found;
import org.jperftest.analysis.runs.Inputs;
import org.jperftest.analysis.runs.RunSetup.DeviceKind;
import org.jperftest.analysis.stats.RelativeChange;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Guide;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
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
            "Reads --json files, cluster.json, JMH's JSON and saved perftest output. Exits 4 on a"
                + " significant regression beyond the threshold in average bandwidth, p50, p99 or a"
                + " JMH score."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
@Guide(
        examples = {
            "{} before.json after.json # two runs",
            "{} before/ after/ --junit gate.xml # repeats, as a gate"
        },
        common = "--threshold --format",
        groups = {"The gate: --strict --force --junit", "Inputs: --skip-bad --pool-hosts --test"})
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
            description = "The smallest change that matters (default: ${DEFAULT-VALUE}).")
    private String threshold = "" + RelativeChange.USUAL_THRESHOLD_PERCENT;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            defaultValue = "text",
            description = "text (default), markdown or csv.")
    private Format format;

    @Option(names = "--force", description = "Compare a software device with hardware.")
    private boolean force;

    @Option(
            names = "--strict",
            description =
                    "Exit 4 also if the runs cannot tell, or only one side has a gated figure.")
    private boolean strict;

    @Mixin private Inputs inputs;
    @Mixin private Outputs outputs;

    private final @Nullable OtherResults other;

    public CompareCommand() {
        this(null);
    }

    /** Also compares results of this other kind. */
    public CompareCommand(@Nullable OtherResults other) {
        this.other = other;
    }

    @Override
    public Integer call() {
        double fraction = Threshold.fraction(threshold);
        outputs.check(List.of(baseline, candidate), null);
        Found before = inputs.find(List.of(baseline));
        Found after = inputs.find(List.of(candidate));
        Compared compared;
        try {
            compared = compare(before, after, fraction);
        } catch (Failure refusal) {
            compared = Compared.nothing(List.of(Statement.of(refusal)));
        }
        Assessment conclusion = inputs.conclude(compared.findings(), compared.notes());

        PrintWriter out = spec.commandLine().getOut();
        PrintWriter err = spec.commandLine().getErr();
        switch (format) {
            case TEXT -> {
                out.print(compared.plain(true));
                conclusion.print(out, err);
            }
            case MARKDOWN -> {
                out.print(compared.markdown() + conclusion.markdown());
                conclusion.print(new PrintWriter(Writer.nullWriter()), err);
            }
            case CSV -> {
                out.print(compared.csv());
                err.print(compared.plain(false));
                conclusion.print(err, err);
            }
        }
        return outputs.finish(spec, conclusion, () -> {});
    }

    private Compared compare(Found before, Found after, double fraction) {
        if (other != null && (other.recognises(baseline) || other.recognises(candidate))) {
            inputs.keepBadNews(before);
            inputs.keepBadNews(after);
            return other.compare(baseline, candidate, fraction, force, strict);
        }
        var old = new Side(baseline.toString(), inputs.samples(before, false));
        var now = new Side(candidate.toString(), inputs.samples(after, false));
        if (old.tests().isEmpty() || now.tests().isEmpty()) {
            return Compared.nothing(List.of()); // The inputs say why.
        }
        Comparison comparison = Comparison.of(old, now, fraction);
        requireComparable(comparison);
        return new ComparisonText(comparison).compared(strict);
    }

    private void requireComparable(Comparison comparison) {
        if (comparison.rows().isEmpty()) {
            throw Failure.usage(
                    "The two sides have no figure in common.\nThe baseline has %s.\nThe candidate has %s."
                            .formatted(
                                    example(comparison.pairing().onlyInBaseline()),
                                    example(comparison.pairing().onlyInCandidate())),
                    "compare runs of the same tool at the same message size. If only the hosts"
                            + " differ, give --pool-hosts.");
        }
        if (comparison.mixesSoftwareAndHardware() && !force) {
            boolean softwareFirst =
                    !comparison.baseline().uses(DeviceKind.HARDWARE)
                            || !comparison.candidate().uses(DeviceKind.SOFTWARE);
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
