package org.jperftest.analysis.sweep;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jperftest.analysis.runs.Metric;
import org.jperftest.analysis.runs.Run;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest sweep}. */
@Command(
        name = "sweep",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        customSynopsis = {
            "jperftest sweep TOOL [--vary OPTION=A,B]... [--repeat N] [--metric NAME] --out DIR",
            "                       [TOOL'S OPTIONS] (HOST | --loopback)"
        },
        description = {
            "Run a tool with every combination of some options, and rank the combinations.",
            "HOST runs `jperftest serve`. The same command resumes a sweep that was interrupted."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
@Guide(
        examples = {
            "{} write-bw --vary size=4K,64K --vary tx-depth=16,128 --out DIR HOST",
            "{} read-lat --vary mtu=1024,4096 --metric p99 --out DIR --loopback"
        },
        common = "--vary --out --loopback",
        groups = {"Ranking: --repeat --metric"})
public final class SweepCommand implements Callable<Integer> {
    private static final int MOST_REPEATS = 1000;
    private static final List<Metric> OF_BANDWIDTH =
            List.of(Metric.BANDWIDTH, Metric.PEAK, Metric.RATE);
    private static final List<Metric> OF_LATENCY =
            List.of(Metric.P50, Metric.P99, Metric.P999, Metric.MEAN);

    private final Class<?> main;
    private final Function<String, Object> commands;
    private CommandSpec spec;

    @Parameters(
            arity = "1..*",
            paramLabel = "TOOL",
            description =
                    "send-bw, read-lat or another of that family, then its options that do not"
                            + " vary, and HOST.")
    private List<String> words;

    @Option(
            names = "--vary",
            paramLabel = "OPTION=A,B",
            description =
                    "An option of the tool and its values, such as mtu=1024,4096 or"
                        + " bidirectional=false,true. Repeat it to vary more. Options joined by +"
                        + " step together: ib-dev+remote-ib-dev=mlx5_0,mlx5_1, or with a value for"
                        + " each, =mlx5_0+mlx5_2,mlx5_1+mlx5_3. Without it, the one command is"
                        + " repeated.")
    private List<String> vary = new ArrayList<>();

    @Option(
            names = "--repeat",
            paramLabel = "N",
            description = "Runs of each combination (default: 5).")
    private int repeats = 5;

    @Option(
            names = "--metric",
            paramLabel = "NAME",
            description =
                    "What to rank by: bandwidth (default), peak or rate; for latency p50 (default),"
                            + " p99, p99.9 or mean.")
    private @Nullable String metricName;

    @Option(
            names = "--out",
            required = true,
            paramLabel = "DIR",
            description = "Where each run is saved.")
    private Path out;

    @Option(names = "--loopback", description = "Start both ends on this host.")
    private boolean loopback;

    /**
     * Makes the command.
     *
     * @param commands gives a tool's picocli command by its name
     */
    public SweepCommand(Function<String, Object> commands) {
        this(SweepRun.class, commands);
    }

    /**
     * The same with another program for the runs.
     *
     * @param main the class that runs a tool in a new JVM, given its name and options
     * @param commands gives a tool's picocli command by its name
     */
    SweepCommand(Class<?> main, Function<String, Object> commands) {
        this.main = main;
        this.commands = commands;
    }

    @Spec
    void leaveOtherOptionsToTheTool(CommandSpec spec) {
        this.spec = spec;
        spec.parser().unmatchedOptionsArePositionalParams(true);
    }

    @Override
    public Integer call() throws InterruptedException {
        if (repeats < 1 || repeats > MOST_REPEATS) {
            throw Failure.usage(
                    "--repeat " + repeats + " is out of range.", "give 1 to " + MOST_REPEATS + ".");
        }
        var tool = new Tool(words.getFirst(), commands);
        Metric metric = metric(tool);
        List<Combination> combinations = Combination.all(vary, tool);
        SweepPlan plan = plan(tool, combinations);
        List<CombinationRuns> tallies = combinations.stream().map(CombinationRuns::new).toList();
        Optional<String> stop;
        boolean missedLimit;
        try (var folder = SweepFolder.open(out, plan)) {
            var launcher = new Launcher(main, tool, plan, folder, Interrupt.watch());
            stop = new Sweep(launcher, spec.commandLine().getErr()).run(tallies, repeats);
            missedLimit = Sweep.missedLimit(folder, tallies, repeats);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        print(tallies, metric);
        requireAllRan(tallies, stop);
        if (missedLimit) {
            throw new Failure(
                    ExitStatus.LIMIT_MISSED,
                    "Some runs missed a limit.",
                    "see `problem` in their files below " + out + ".");
        }
        spec.commandLine()
                .getErr()
                .printf("For charts: jperftest report %s --out sweep.html%n", out);
        return ExitStatus.PASSED.code();
    }

    private Metric metric(Tool tool) {
        List<Metric> choices = tool.kind.isLatency() ? OF_LATENCY : OF_BANDWIDTH;
        for (Metric metric : choices) {
            if (metricName == null || metric.label().equalsIgnoreCase(metricName)) {
                return metric;
            }
        }
        List<String> labels = choices.stream().map(Metric::label).toList();
        throw Failure.usage(
                tool.name() + " has no metric '" + metricName + "'.",
                "choose from " + String.join(", ", labels) + ".");
    }

    private SweepPlan plan(Tool tool, List<Combination> combinations) {
        Tool.Parsed given = tool.parse(words.subList(1, words.size()));
        if (given.hosts().size() + (loopback ? 1 : 0) != 1) {
            throw Failure.usage(
                    "A sweep needs either a host or --loopback.",
                    "name one host that runs `jperftest serve`, or give --loopback alone.");
        }
        List<String> varied = combinations.getFirst().options().keySet().stream().sorted().toList();
        for (String name : varied) {
            if (given.options().containsKey(name)) {
                throw Failure.usage(
                        "--" + name + " is both fixed and varied.", "give it in only one way.");
            }
        }
        var runs = new TreeMap<String, Integer>();
        combinations.forEach(combination -> runs.put(combination.folderName(), repeats));
        String host = loopback ? null : given.hosts().getFirst();
        return new SweepPlan(tool.name(), host, given.options(), varied, runs);
    }

    private void print(List<CombinationRuns> tallies, Metric metric) {
        PrintWriter stdout = spec.commandLine().getOut();
        var ranked = new LinkedHashMap<String, List<Run>>();
        // A combination that damaged data has no rank, however fast its other runs were.
        tallies.stream()
                .filter(tally -> tally.damage.isEmpty())
                .forEach(tally -> ranked.put(tally.combination.label(), tally.passed));
        String ranking = new Ranking(ranked, metric).text();
        List<String> remarks = tallies.stream().flatMap(tally -> tally.remarks().stream()).toList();
        stdout.print(ranking + (ranking.isEmpty() || remarks.isEmpty() ? "" : "\n"));
        remarks.forEach(remark -> stdout.println(Text.plain(remark)));
        stdout.flush();
    }

    /** A refused combination is an answer, not a failure, as long as some other ran. */
    private void requireAllRan(List<CombinationRuns> tallies, Optional<String> stop) {
        if (tallies.stream().anyMatch(tally -> !tally.damage.isEmpty())) {
            throw new Failure(
                    ExitStatus.DAMAGED,
                    "Data was damaged or lost, so some combinations have no rank.",
                    "see their files in "
                            + out
                            + " for the first bad message and the port counters.");
        }
        if (stop.isPresent()) {
            throw Failure.broken(
                    stop.get(),
                    (loopback ? "" : "with `jperftest serve` running on the host, ")
                            + "give the same command again to resume.");
        }
        if (tallies.stream().allMatch(CombinationRuns::neverRan)) {
            throw Failure.broken(
                    "No combination ran.",
                    "see the .error files below " + out + " for each remedy.");
        }
        if (tallies.stream().anyMatch(CombinationRuns::brokeOff)) {
            throw Failure.broken(
                    "Some runs broke off.", "give the same command again to repeat only those.");
        }
    }
}
