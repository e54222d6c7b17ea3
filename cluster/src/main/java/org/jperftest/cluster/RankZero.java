package org.jperftest.cluster;

import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.api.TestSpec;
import org.jperftest.channel.LinkListener;
import org.jperftest.channel.TcpListener;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Interrupt;
import org.jperftest.cluster.control.Coordinator;
import org.jperftest.cluster.control.Member;
import org.jperftest.cluster.control.RemoteNodes;
import org.jperftest.cluster.launch.Launch;
import org.jperftest.cluster.launch.LocalRanks;
import org.jperftest.cluster.plan.Cluster;
import org.jperftest.cluster.plan.ClusterOptions;
import org.jperftest.cluster.plan.TrafficPattern;
import org.jperftest.cluster.report.ClusterFile;
import org.jperftest.cluster.report.ClusterPage;
import org.jperftest.cluster.report.VerdictText;
import org.jperftest.cluster.result.ClusterResult;
import org.jperftest.cluster.run.ClusterRun;
import org.jperftest.host.PortChoice;
import org.jperftest.report.OutputFile;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flags;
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
    private final @Nullable Path folder;
    private final PrintWriter out;
    private final PrintWriter err;
    private final BooleanSupplier interrupt = Interrupt.watch();
    private final List<String> notices = new ArrayList<>();

    RankZero(
            Member.Own own,
            ClusterOptions options,
            @Nullable Path folder,
            PrintWriter out,
            PrintWriter err) {
        this.own = own;
        this.options = options;
        this.folder = folder;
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
                List<OutputFile> files = checkedFiles(coordinator, local);
                if (local) {
                    others.start(ClusterCommand.class, launch, localArguments());
                }
                node =
                        Thread.ofPlatform()
                                .daemon()
                                .name("cluster-node")
                                .start(() -> takePart(launch));
                coordinator.awaitRanks(own.joinTimeout());
                status = test(new RemoteNodes(coordinator, notices::add), files);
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
        List<TestSpec> tests =
                Stream.concat(options.tests().stream(), Stream.ofNullable(options.probe()))
                        .toList();
        int senders = options.pattern() == TrafficPattern.PAIRS ? 1 : launch.ranks() - 1;
        // Each sender may have a probe too. One more place is for a test that is still ending.
        int clients = senders * (options.probe() == null ? 1 : 2) + 1;
        return new Coordinator.Terms(
                launch, options.settings(), own.devices(), tests, clients, own.timeout());
    }

    /** The result file, then the page; none without {@code --out}. */
    private List<OutputFile> checkedFiles(Coordinator coordinator, boolean local) {
        if (folder == null) {
            return List.of();
        }
        try {
            try {
                Files.createDirectories(folder);
            } catch (IOException e) {
                throw Failure.usage(
                        "Cannot make the folder " + folder + ".",
                        "give --out a folder that rank 0 may write in.");
            }
            return List.of(
                    OutputFile.checked(folder.resolve(ClusterFile.NAME)),
                    OutputFile.checked(folder.resolve(ClusterPage.NAME)));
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

    private ExitStatus test(Cluster fabric, List<OutputFile> files) {
        VerdictText.inventory(fabric.nodes(), options.rails()).forEach(out::println);
        out.flush();
        notices.addAll(VerdictText.stuckCounters(fabric.nodes()));
        ClusterResult result = new ClusterRun(options, fabric, this::progress).run(notices);
        out.println();
        new VerdictText(result).lines().forEach(out::println);
        var status =
                Stream.of(ExitStatus.values())
                        .filter(known -> known.code() == result.exitCode())
                        .findFirst()
                        .orElseThrow();
        if (files.isEmpty()) {
            progress("With --out DIR, every pair is kept and drawn as a heat map.");
            return status;
        }
        try {
            files.getFirst().write(ClusterFile.json(result));
            files.getLast().write(ClusterPage.of(result).html());
            progress("Wrote " + files.getFirst().path() + " and " + files.getLast().path());
            return status;
        } catch (Failure e) {
            Cli.print(e, err);
            return status == ExitStatus.DAMAGED ? status : e.status();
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
