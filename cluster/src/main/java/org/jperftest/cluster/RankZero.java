package org.jperftest.cluster;

import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.TcpListener;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Interrupt;
import org.jperftest.cluster.control.Coordinator;
import org.jperftest.cluster.control.Member;
import org.jperftest.cluster.control.RemoteNodes;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.launch.LocalRanks;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.NodeState;
import org.jperftest.cluster.report.InventoryText;
import org.jperftest.cluster.report.ResultFiles;
import org.jperftest.cluster.report.VerdictText;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.result.NodeInventory.Port;
import org.jperftest.cluster.run.ClusterRun;
import org.jperftest.cluster.run.PortPlaces;
import org.jperftest.cluster.topology.Cabling;
import org.jperftest.cluster.topology.Topology;
import org.jperftest.host.PortChoice;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.Remedies;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's whole life: it gathers the ranks, runs the tests, writes the files and dismisses them.
 */
final class RankZero {
    /** If rank 0 cannot start, how long it stays to tell the ranks that are starting with it. */
    private static final Duration TO_TELL_OTHERS = Duration.ofSeconds(5);

    private static final Duration FOR_OWN_NODE = Duration.ofSeconds(1);

    private final Member.Own own;
    private final ClusterOptions options;
    private final Supplier<@Nullable Cabling> topologyFile;
    private final ResultFiles files;
    private final PrintWriter out;
    private final PrintWriter err;
    private final BooleanSupplier interrupt = Interrupt.watch();

    RankZero(
            Member.Own own,
            ClusterOptions options,
            Supplier<@Nullable Cabling> topologyFile,
            ResultFiles files,
            PrintWriter out,
            PrintWriter err) {
        this.own = own;
        this.options = options;
        this.topologyFile = topologyFile;
        this.files = files;
        this.out = out;
        this.err = err;
    }

    /**
     * @param local whether to start the other ranks on this host
     */
    ExitStatus run(boolean local) {
        LinkListener listener = listen();
        Launch launch = own.launch().at(own.launch().host(), listener.port());
        ExitStatus status = ExitStatus.BROKEN;
        try (var others = new LocalRanks();
                var coordinator =
                        new Coordinator(listener, terms(launch), interrupt, this::progress)) {
            Thread node = null;
            try {
                Cabling cabling = openFiles(coordinator, local);
                if (local) {
                    others.start(ClusterCommand.class, launch, localArguments());
                }
                node =
                        Thread.ofPlatform()
                                .daemon()
                                .name("cluster-node")
                                .start(() -> takePart(launch));
                coordinator.awaitRanks(own.joinTimeout());
                status = test(new RemoteNodes(coordinator), cabling);
            } catch (Failure e) {
                status = e.status();
                Cli.print(e, err);
            } finally {
                // A launcher may end rank 0 as soon as another rank exits with a failure.
                out.flush();
                err.flush();
                coordinator.finish(status);
                awaitEnd(node);
            }
        }
        return status;
    }

    private LinkListener listen() {
        try {
            return new TcpListener(own.bind(), own.launch().port());
        } catch (Failure e) {
            throw Failure.broken(
                    e.problem().cause(),
                    "if another job's rank 0 has it, give this job another with --port; --bind"
                            + " takes only this host's addresses.");
        }
    }

    private Coordinator.Terms terms(Launch launch) {
        return new Coordinator.Terms(launch, options.settings(), own.wishes(), own.timeout());
    }

    private @Nullable Cabling openFiles(Coordinator coordinator, boolean local) {
        try {
            files.check();
            return topologyFile.get();
        } catch (Failure e) {
            if (!local) {
                coordinator.awaitRanks(TO_TELL_OTHERS);
            }
            throw e;
        }
    }

    private List<String> localArguments() {
        var arguments = new ArrayList<String>();
        own.flags().forEach((flag, value) -> arguments.add("--" + flag + "=" + value));
        if (!own.switches().isEmpty()) {
            arguments.add("--switch=" + String.join(",", own.switches()));
        }
        String timeout = options.settings().get(Flags.TIMEOUT.name());
        if (timeout != null) {
            arguments.add(Flags.TIMEOUT + "=" + timeout);
        }
        return arguments;
    }

    /** Rank 0's own node joins like any other. */
    private void takePart(Launch launch) {
        try {
            new Member(
                            own.with(launch.at(ownAddress(launch), launch.port())),
                            () -> false,
                            this::progress)
                    .run();
        } catch (Failure e) {
            Cli.print(e, err);
        }
    }

    /**
     * The address that the other ranks call, if it is this host's: the choice of a GID follows it.
     */
    private String ownAddress(Launch launch) {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        if (own.bind() != null && !own.bind().isAnyLocalAddress()) {
            return own.bind().getHostAddress();
        }
        try {
            InetAddress named = InetAddress.getByName(launch.host());
            return (PortChoice.sameHost(loopback, named) ? named : loopback).getHostAddress();
        } catch (UnknownHostException e) {
            return loopback.getHostAddress();
        }
    }

    private ExitStatus test(RemoteNodes fabric, @Nullable Cabling cabling) {
        Topology topology = PortPlaces.of(fabric.nodes(), fabric.rails(), cabling);
        List<Port> ports =
                fabric.nodes().stream()
                        .map(NodeState::inventory)
                        .filter(Objects::nonNull)
                        .flatMap(node -> node.adapters().stream())
                        .filter(Port::usable)
                        .toList();
        var notices = new ArrayList<>(InventoryText.stuckCounters(fabric.nodes()));
        if (own.wishes().devices().isEmpty() && ports.stream().anyMatch(Port::inSharedMemory)) {
            notices.add(Remedies.HERE.sharedMemoryNotice());
        }
        // Scripts give -R from habit, and an InfiniBand fabric often has no IPoIB for it.
        boolean noCm = options.usesCm() && ports.stream().allMatch(port -> port.address() == null);
        ClusterOptions possible = noCm ? options.withoutCm() : options;
        fabric.open(possible);
        InventoryText.differences(fabric.nodes(), fabric.rails()).forEach(out::println);
        InventoryText.cabling(topology).forEach(out::println);
        out.flush();
        ClusterResult result =
                new ClusterRun(possible, fabric, topology, this::progress, this::save)
                        .run(
                                notices,
                                noCm
                                        ? List.of(
                                                "rdma_cm (no port has an IP address, so the tests"
                                                        + " connected without it)")
                                        : List.of());
        out.println();
        new VerdictText(result).lines().forEach(out::println);
        var status =
                Stream.of(ExitStatus.values())
                        .filter(known -> known.code() == result.exitCode())
                        .findFirst()
                        .orElseThrow();
        try {
            files.write(result).forEach(this::progress);
            return status;
        } catch (Failure e) {
            Cli.print(e, err);
            return status == ExitStatus.DAMAGED ? status : e.status();
        }
    }

    /** A disk that is full for a while must not end a burn-in. */
    private void save(ClusterResult soFar) {
        try {
            files.rewrite(soFar);
        } catch (Failure e) {
            Cli.print(e, err);
        }
    }

    private void progress(String line) {
        err.println(Text.plain(line));
        err.flush();
    }

    private static void awaitEnd(@Nullable Thread node) {
        try {
            if (node != null) {
                node.join(FOR_OWN_NODE);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
