package org.jperftest.cluster;

import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.channel.Hosts;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.cli.Seconds;
import org.jperftest.cluster.control.Member;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.launch.LocalRanks;
import org.jperftest.cluster.launch.OwnSwitches;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.DeviceWishes;
import org.jperftest.cluster.plan.TestSpecs;
import org.jperftest.cluster.report.ResultFiles;
import org.jperftest.cluster.run.DryRun;
import org.jperftest.cluster.topology.Cabling;
import org.jperftest.host.HostSurvey;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** {@code jperftest cluster}. */
@Command(
        name = "cluster",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        abbreviateSynopsis = true,
        modelTransformer = ClusterCommand.ToolFlags.class,
        description = {
            "Test every port of a fabric, and name the port, link, switch or path that is bad.",
            "Start it once on each node. The flags of the eight tools go to the tests that have"
                    + " them."
        })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
@Guide(
        examples = {
            "srun -N 64 {} --out DIR",
            "mpirun --hostfile hosts -N 1 {} --coordinator node1 --out DIR",
            "{} --local 4 # four nodes on this host"
        },
        common = "--out -d --test --pattern --topology --burn-in --use_cuda --local",
        groups = {
            "Starting the ranks: --coordinator --rank --ranks --name --job --join-timeout --port"
                    + " --bind --timeout",
            "Switches: --switch --paths --dry-run",
            "Rounds and patterns: --rounds --target --probe --together",
            "The verdict: --tolerance --min --max --junit"
        },
        toolFlags = true)
public final class ClusterCommand implements Callable<Integer> {
    /** Adds the flags of the eight tools. */
    static final class ToolFlags implements CommandLine.IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            RunFlags.addTo(command);
            return command;
        }
    }

    @Spec private CommandSpec spec;

    @Mixin private RunFlags run;

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Rank 0 writes cluster.json and report.html here.")
    private @Nullable Path out;

    @Option(
            names = "--junit",
            paramLabel = "FILE",
            description = "Rank 0 writes the verdict as JUnit XML, with a case for each node.")
    private @Nullable Path junit;

    @Option(
            names = "--local",
            paramLabel = "NODES",
            description = "Start so many nodes on this host, to try it.")
    private @Nullable Integer local;

    @Option(
            names = "--coordinator",
            paramLabel = "HOST[:PORT]",
            description = "Rank 0's host (default: from Slurm, or MASTER_ADDR).")
    private @Nullable String coordinator;

    @Option(
            names = "--rank",
            paramLabel = "NUMBER",
            description = "This process's rank, from 0 (default: from the launcher, or RANK).")
    private @Nullable Integer rank;

    @Option(
            names = "--ranks",
            paramLabel = "COUNT",
            description = "How many there are (default: from the launcher, or WORLD_SIZE).")
    private @Nullable Integer ranks;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "This node's name (default: its host name).")
    private @Nullable String name;

    @Option(
            names = "--switch",
            paramLabel = "NAME",
            description =
                    "This node's leaf, or its switches from the top down: spine1,leaf3 (default:"
                            + " from Slurm).")
    private @Nullable String switches;

    @Option(
            names = "--dry-run",
            description =
                    "With --topology, on one host: print what the file shows and what would be run,"
                            + " and send nothing.")
    private boolean dryRun;

    @Option(
            names = "--job",
            paramLabel = "ID",
            description = "Ranks with another ID are refused (default: the launcher's).")
    private @Nullable String job;

    @Option(
            names = "--join-timeout",
            paramLabel = "SECONDS",
            defaultValue = "60",
            converter = Seconds.class,
            description = "How long ranks wait for each other at the start (default 60).")
    private Duration joinTimeout;

    /** The entry point of the ranks that {@code --local} starts. */
    public static void main(String[] args) {
        Cli.main(new ClusterCommand(), args);
    }

    @Override
    public Integer call() {
        ParseResult parsed = spec.commandLine().getParseResult();
        Map<String, String> flags = RunFlags.given(parsed);
        if (dryRun) {
            return dryRun(parsed, flags);
        }
        var perNode = new TreeMap<>(flags);
        perNode.keySet().removeIf(flag -> !TestSpecs.isPerNode(flag));
        var own = Settings.parse(TestKind.WRITE_BW, perNode);
        Launch launch =
                local != null
                        ? localLaunch(local, own)
                        : Launch.of(
                                new Launch.Given(
                                        rank, ranks, coordinator, own.find(Flags.PORT), job, name),
                                System.getenv(),
                                HostSurvey.hostname());
        var files = new ResultFiles(out, junit);
        if (launch.rank() == 0) {
            files.setEarlierAside();
        }
        ClusterOptions options = run.options(parsed, flags, launch.ranks(), launch.rank() == 0);
        Stream.of(Flags.DEVICE, Flags.DEVICE_PORT, Flags.PORT, Flags.BIND)
                .map(Flag::name)
                .forEach(perNode::remove);
        TestSpec any = options.tests().getFirst();
        var member =
                new Member.Own(
                        launch,
                        OwnSwitches.of(
                                switches,
                                System.getenv(),
                                List.of(launch.name(), HostSurvey.hostname())),
                        DeviceWishes.of(own),
                        perNode,
                        options.settings(),
                        local != null
                                ? Hosts.resolve(launch.host())
                                : own.has(Flags.BIND) ? Hosts.resolve(own.get(Flags.BIND)) : null,
                        joinTimeout,
                        any.settings().get(Flags.TIMEOUT));
        PrintWriter err = spec.commandLine().getErr();
        ExitStatus status =
                launch.rank() == 0
                        ? new RankZero(
                                        member,
                                        options,
                                        run::readCabling,
                                        files,
                                        spec.commandLine().getOut(),
                                        err)
                                .run(local != null)
                        : new Member(
                                        member,
                                        Interrupt.watch(),
                                        notice -> err.println(Text.plain(notice)))
                                .run();
        return status.code();
    }

    private int dryRun(ParseResult parsed, Map<String, String> flags) {
        if (out != null || junit != null) {
            throw Failure.usage("--dry-run writes no files.", "leave --out and --junit out.");
        }

        Cabling cabling = run.readCabling();
        if (cabling == null) {
            throw Failure.usage(
                    "--dry-run has no nodes to plan for without a file.",
                    "add --topology FILE, with the output of ibnetdiscover.");
        }
        var plan = new DryRun(cabling);
        plan.lines(run.options(parsed, flags, plan.nodes(), true))
                .forEach(spec.commandLine().getOut()::println);
        return plan.status().code();
    }

    private Launch localLaunch(int nodes, Settings own) {
        if (rank != null || ranks != null || coordinator != null) {
            throw Failure.usage(
                    "--local starts every rank itself.",
                    "leave out --rank, --ranks and --coordinator.");
        }
        if (nodes < 2 || nodes > LocalRanks.MAX) {
            throw Failure.usage(
                    "--local must be from 2 to " + LocalRanks.MAX + ".",
                    "start a larger cluster with srun or mpirun.");
        }
        return new Launch(
                0,
                nodes,
                requireNonNullElse(job, UUID.randomUUID().toString()),
                own.has(Flags.BIND)
                        ? own.get(Flags.BIND)
                        : InetAddress.getLoopbackAddress().getHostAddress(),
                own.has(Flags.PORT) ? own.get(Flags.PORT) : 0,
                Launch.checkedName(requireNonNullElse(name, HostSurvey.hostname())),
                List.of());
    }
}
