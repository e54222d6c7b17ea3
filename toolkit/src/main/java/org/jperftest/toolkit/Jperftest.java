package org.jperftest.toolkit;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jperftest.analysis.compare.CompareCommand;
import org.jperftest.analysis.page.ReportCommand;
import org.jperftest.analysis.sweep.SweepCommand;
import org.jperftest.analysis.trend.TrendCommand;
import org.jperftest.cli.Cli;
import org.jperftest.cli.PerftestCommand;
import org.jperftest.cluster.ClusterCommand;
import org.jperftest.cluster.report.ClusterComparison;
import org.jperftest.cluster.report.StoredClusters;
import org.jperftest.recipes.copy.CopyCommand;
import org.jperftest.recipes.mcast.McastCommand;
import org.jperftest.rping.RpingCommand;
import org.jperftest.spec.TestKind;
import org.jperftest.toolkit.bench.BenchCommand;
import org.jperftest.toolkit.firstrun.FirstRunCommand;
import org.jperftest.toolkit.serve.ServeCommand;
import picocli.CommandLine.Model.CommandSpec;

/**
 * {@code jperftest COMMAND ...}. The commands are not picocli subcommands, because picocli would
 * load and reflect all of them at every start.
 */
public final class Jperftest {
    /** A command's name, its line in the overview, and how to make it. */
    record Entry(String name, String summary, Supplier<Object> factory) {}

    // Write `() -> new Foo()`: `Foo::new` would load the class whether it is chosen or not.
    static final List<Entry> COMMANDS =
            List.of(
                    // Bandwidth
                    perftest(TestKind.SEND_BW),
                    perftest(TestKind.WRITE_BW),
                    perftest(TestKind.READ_BW),
                    perftest(TestKind.ATOMIC_BW),

                    // Latency
                    perftest(TestKind.SEND_LAT),
                    perftest(TestKind.WRITE_LAT),
                    perftest(TestKind.READ_LAT),
                    perftest(TestKind.ATOMIC_LAT),

                    // Connections and hosts
                    new Entry("serve", "Serve any of the tests above", () -> new ServeCommand()),
                    new Entry(
                            "cluster",
                            "Test a whole fabric under Slurm or MPI, and name the bad node",
                            () -> new ClusterCommand()),
                    new Entry(
                            "rping",
                            "Ping over rdma_cm, with round-trip times",
                            () -> new RpingCommand()),
                    new Entry(
                            "devices",
                            "List adapters, ports and GIDs, with warnings",
                            () -> new DevicesCommand()),
                    new Entry(
                            "first-run",
                            "Try each tool between two hosts, beside stock perftest",
                            () -> new FirstRunCommand(Jperftest.class)),

                    // Comparing results
                    new Entry(
                            "bench",
                            "Run the JMH suite and keep it under results/",
                            () -> new BenchCommand()),
                    new Entry(
                            "sweep",
                            "Run a tool over combinations of options and rank them",
                            () -> new SweepCommand(Jperftest::command)),
                    new Entry(
                            "compare",
                            "Say whether results got better, worse, or are noise",
                            () -> new CompareCommand(new ClusterComparison())),
                    new Entry(
                            "trend",
                            "Say since when a figure is slower, and what changed then",
                            () -> new TrendCommand(new StoredClusters())),
                    new Entry(
                            "report",
                            "Draw results as one offline HTML page",
                            () -> new ReportCommand(new StoredClusters())),

                    // Recipes
                    new Entry(
                            "copy",
                            "Copy a file of any size, and verify it",
                            () -> new CopyCommand()),
                    new Entry(
                            "mcast",
                            "Send or receive many multicast groups on one queue pair",
                            () -> new McastCommand()),
                    new Entry(
                            "completion",
                            "Print a script for bash's completion",
                            () -> new CompletionCommand()),
                    new Entry("help", "Show the options of a command", () -> new Help()));

    private Jperftest() {}

    public static void main(String[] args) {
        if (args.length > 0 && find(args[0]).isPresent()) {
            Cli.main(command(args[0]), Arrays.copyOfRange(args, 1, args.length));
        } else {
            Cli.main(new Overview(), args);
        }
    }

    /**
     * A new instance of the named command, for {@link Cli#run}.
     *
     * @throws org.jperftest.result.Failure if there is no such command
     */
    public static CommandSpec command(String name) {
        var entry = find(name).orElseThrow(() -> Overview.unknownCommand(name));
        // The parent makes usage lines and remedies read "jperftest NAME".
        return CommandSpec.forAnnotatedObject(entry.factory().get())
                .parent(CommandSpec.create().name("jperftest"));
    }

    private static Entry perftest(TestKind kind) {
        return new Entry(kind.tool(), kind.summary(), () -> PerftestCommand.of(kind));
    }

    static Optional<Entry> find(String name) {
        for (var entry : COMMANDS) {
            if (entry.name().equals(name)) {
                return Optional.of(entry);
            }
        }
        return Optional.empty();
    }
}
