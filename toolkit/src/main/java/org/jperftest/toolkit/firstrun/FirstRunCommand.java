package org.jperftest.toolkit.firstrun;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.api.Node;
import org.jperftest.api.NodeOptions;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.Service;
import org.jperftest.channel.SideChannel;
import org.jperftest.channel.TcpLink;
import org.jperftest.channel.TcpListener;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Host;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import org.jperftest.toolkit.DevicesCommand;
import org.jperftest.toolkit.firstrun.FirstRunFile.HostInventory;
import org.jperftest.toolkit.firstrun.FirstRunFile.ToolResult;
import org.jperftest.toolkit.firstrun.FirstRunFile.ToolRun;
import org.jperftest.toolkit.firstrun.FirstRunFile.Transcript;
import org.jperftest.verbs.Devices;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest first-run}. */
@Command(
        name = "first-run",
        mixinStandardHelpOptions = true,
        description = {
            "Run each tool briefly between two hosts, beside stock perftest where both have it, and"
                    + " write the ratios and both hosts' inventory into one file.",
            "Start it on the server, and then on the client with the server's address as HOST."
        })
@Guide(
        examples = {
            "{} # on one host",
            "{} HOST # on the other",
            "{} --loopback --tools write-bw,read-lat # both ends here"
        },
        common = "-d --use_cuda --out --loopback",
        groups = {"The connection: -p --bind -i -x -R", "The runs: --seconds --tools"})
public final class FirstRunCommand implements Callable<Integer> {
    static final Duration SILENCE = Duration.ofSeconds(30);

    private final Class<?> main;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Parameters(
            arity = "0..1",
            paramLabel = "HOST",
            description = "The server. Leave it out to be the server.")
    private @Nullable String host;

    @Option(names = "--loopback", description = "Run both ends on this host.")
    private boolean loopback;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description =
                    "The one TCP port that all runs use (default 18515; a free one with"
                            + " --loopback).")
    private @Nullable Integer port;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "The server waits only on this address. Stock's servers listen on all.")
    private @Nullable String bind;

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "DEVICE",
            description = "This end's device (default: the one that has the connection's address).")
    private @Nullable String device;

    @Option(
            names = {"-i", "--ib-port"},
            paramLabel = "PORT",
            description = "Its port (default: chosen likewise).")
    private @Nullable Integer devicePort;

    @Option(
            names = {"-x", "--gid-index"},
            paramLabel = "INDEX",
            description = "Its GID table entry (default: chosen likewise).")
    private @Nullable Integer gidIndex;

    @Option(
            names = "--use_cuda",
            paramLabel = "GPU",
            description =
                    "Put this end's pools on this GPU: its number, or auto for the one nearest to"
                            + " the adapter.")
    private @Nullable String gpu;

    @Option(
            names = {"-R", "--rdma_cm"},
            description = "On the client: connect with rdma_cm, as iWARP must.")
    private boolean overCm;

    @Option(
            names = "--seconds",
            paramLabel = "COUNT",
            description =
                    "On the client: the length of a bandwidth run (default 2). A latency run takes"
                            + " 5,000 samples for each.")
    private int seconds = 2;

    @Option(
            names = "--tools",
            split = ",",
            paramLabel = "TOOL",
            description = "On the client: only these, such as write-bw,read-lat.")
    private List<String> tools = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "FILE",
            description = "On the client: the file (default first-run.json).")
    private Path out = Path.of("first-run.json");

    /** {@code main} runs any of the tools by its name. */
    public FirstRunCommand(Class<?> main) {
        this.main = main;
    }

    @Override
    public Integer call() {
        if ((host != null && (loopback || host.isEmpty() || bind != null))
                || (port != null && (port < 1 || port > 65535))) {
            throw Failure.usage(
                    "HOST goes with neither --loopback nor --bind, and a port is from 1 to 65535.",
                    "see `jperftest first-run --help`.");
        }
        var choices =
                new Lockstep.Choices(
                        tools.isEmpty()
                                ? List.of(TestKind.values())
                                : tools.stream().map(FirstRunCommand::kind).toList(),
                        seconds,
                        overCm);
        BooleanSupplier stop = Interrupt.watch();
        OutputFile file = host != null || loopback ? OutputFile.checked(out) : null;
        int asked =
                requireNonNullElse(
                        port, loopback ? 0 : Settings.of(TestKind.SEND_BW).get(Flags.PORT));
        try (Node node = Node.open(options())) {
            if (host != null) {
                return lead(
                        node,
                        new InetSocketAddress(Hosts.resolve(host), asked),
                        choices,
                        requireNonNull(file),
                        stop);
            }
            InetAddress local =
                    bind != null
                            ? Hosts.resolve(bind)
                            : loopback ? InetAddress.getLoopbackAddress() : null;
            var listener = new TcpListener(local, asked);
            var address = new InetSocketAddress(local, listener.port());
            if (file == null) {
                int bound = address.getPort();
                err().println("Waiting for `jperftest first-run` to call port " + bound + ".");
                return conclude(follow(node, listener, choices, stop, this::print));
            }
            CompletableFuture<?> server =
                    CompletableFuture.supplyAsync(
                            () -> follow(node, listener, choices, stop, _ -> {}),
                            body -> Thread.ofPlatform().daemon().start(body));
            try {
                return lead(node, address, choices, file, stop);
            } finally {
                server.exceptionally(_ -> null)
                        .join(); // Whatever ended it has ended the client too.
            }
        }
    }

    private static TestKind kind(String tool) {
        return TestKind.named(tool)
                .orElseThrow(
                        () ->
                                Failure.usage(
                                        "There is no tool " + tool + ".",
                                        "give --tools names such as write-bw or read-lat."));
    }

    private NodeOptions options() {
        NodeOptions options =
                NodeOptions.of(gpu == null ? Map.of() : Map.of(Flags.CUDA.name(), gpu));
        options = device == null ? options : options.device(device);
        options = devicePort == null ? options : options.port(devicePort);
        return gidIndex == null ? options : options.gidIndex(gidIndex);
    }

    private int lead(
            Node node,
            InetSocketAddress server,
            Lockstep.Choices choices,
            OutputFile file,
            BooleanSupplier stop) {
        Link link = Service.FIRST_RUN.greet(TcpLink.connect(server, SILENCE, stop));
        var results = runTools(node, link, server.getPort(), choices, file, stop, this::print);
        err().println("Wrote " + file.path() + ". It names both hosts and their addresses.");
        return conclude(results);
    }

    private List<ToolResult> follow(
            Node node,
            TcpListener listener,
            Lockstep.Choices own,
            BooleanSupplier stop,
            Consumer<ToolResult> shown) {
        int testPort = listener.port();
        Link link;
        try (listener) {
            link = Service.FIRST_RUN.acceptOne(listener, SILENCE, stop, err()::println);
        }
        return runTools(node, link, testPort, own, null, stop, shown);
    }

    /** Runs one end, and closes the link. The end that has the file is the client. */
    private List<ToolResult> runTools(
            Node node,
            Link link,
            int testPort,
            Lockstep.Choices own,
            @Nullable OutputFile file,
            BooleanSupplier stop,
            Consumer<ToolResult> shown) {
        String startedAt = Instant.now().toString();
        var results = new ArrayList<ToolResult>();
        try (link;
                var channel = new SideChannel(link, file != null, SILENCE, stop)) {
            try {
                HostInventory mine = inventory(node, link);
                var end = new Lockstep(main, link, channel, testPort, mine);
                HostInventory theirs = end.exchange(mine, HostInventory.class);
                Lockstep.Choices peers = end.exchange(own, Lockstep.Choices.class);
                Lockstep.Choices choices = file != null ? own : peers;
                while (true) {
                    boolean complete = results.size() == choices.tools().size();
                    // Written anew after each tool, so that a run that breaks off leaves a file.
                    if (file != null) {
                        file.write(
                                Json.write(
                                        new FirstRunFile(
                                                FirstRunFile.FORMAT,
                                                startedAt,
                                                complete,
                                                mine,
                                                theirs,
                                                results)));
                    }
                    if (complete) {
                        return results;
                    }
                    results.add(end.compare(choices.tools().get(results.size()), choices, theirs));
                    shown.accept(results.getLast());
                }
            } catch (RuntimeException e) {
                throw channel.abort(e);
            }
        }
    }

    private PrintWriter err() {
        return spec.commandLine().getErr();
    }

    private static HostInventory inventory(Node node, Link link) {
        Host here = node.host(link.localAddress());
        var devices = new StringWriter();
        var text = new PrintWriter(devices);
        Cli.run(
                new DevicesCommand(),
                text,
                text,
                "--address",
                link.localAddress().getHostAddress());
        boolean rdma = !here.adapter().name().equals(Devices.SHARED_MEMORY);
        return new HostInventory(
                Cli.version(),
                here,
                devices.toString(),
                Arrays.stream(TestKind.values())
                        .filter(kind -> rdma && ToolProcess.stock(kind).isPresent())
                        .map(ToolProcess::stockName)
                        .toList());
    }

    private void print(ToolResult result) {
        Double percent = result.jperftest().bytesCheckedPercent();
        PrintWriter table = spec.commandLine().getOut();
        table.printf(
                "%-10s  jperftest %-16s  stock %-16s  %-10s%s%n",
                result.tool(),
                cell(result.jperftest(), result.unit()),
                cell(result.stock(), result.unit()),
                result.ratio() == null ? "" : "ratio %.2f".formatted(result.ratio()),
                percent == null ? "" : "  " + coverage(percent));
        table.flush();
        ToolRun ours = result.jperftest();
        if (ours.figure() == null) {
            Transcript failed = ours.client().exit() != 0 ? ours.client() : ours.server();
            err().println(Failure.printable(String.valueOf(failed.output())));
        }
    }

    private static String cell(@Nullable ToolRun run, String unit) {
        return run == null
                ? "not run"
                : run.figure() == null ? "failed" : "%.2f %s".formatted(run.figure(), unit);
    }

    private static String coverage(double percent) {
        return percent == 100
                ? "every byte compared"
                : BigDecimal.valueOf(percent).stripTrailingZeros().toPlainString()
                        + "% of the bytes compared";
    }

    /** Prints the verdict and returns its code. A stock tool that fails is only a finding. */
    private int conclude(List<ToolResult> results) {
        var damaged = new ArrayList<String>();
        var failed = new ArrayList<String>();
        double least = 100;
        for (ToolResult result : results) {
            ToolRun run = result.jperftest();
            int code = ExitStatus.DAMAGED.code();
            if (run.client().exit() == code || run.server().exit() == code) {
                damaged.add(result.tool());
            } else if (run.bytesCheckedPercent() == null) {
                failed.add(result.tool());
            } else {
                least = Math.min(least, run.bytesCheckedPercent());
            }
        }
        var parts = new ArrayList<String>();
        if (!damaged.isEmpty()) {
            parts.add("Validation FAILED in " + String.join(", ", damaged) + ".");
        }
        if (!failed.isEmpty()) {
            parts.add("No result from " + String.join(", ", failed) + ".");
        }
        int passed = results.size() - damaged.size() - failed.size();
        if (passed > 0) {
            parts.add(
                    "Validation passed in %d of %d tools, with %s%s in each."
                            .formatted(
                                    passed,
                                    results.size(),
                                    least == 100 ? "" : "at least ",
                                    coverage(least)));
        }
        if (results.stream().anyMatch(result -> result.stock() != null)) {
            parts.add("Stock's runs checked no order and no bytes.");
        }
        err().println(String.join(" ", parts));
        return (!damaged.isEmpty()
                        ? ExitStatus.DAMAGED
                        : failed.isEmpty() ? ExitStatus.PASSED : ExitStatus.BROKEN)
                .code();
    }
}
