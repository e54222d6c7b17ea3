package org.jperftest.analysis.sweep;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jperftest.connect.ExitStatus;

/** Makes one run, in a fresh JVM on both ends. */
record Launcher(
        Class<?> main, Tool tool, SweepPlan plan, SweepFolder folder, BooleanSupplier interrupted) {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String REMOTE = "remote-";
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration FOR_THE_OTHER_END = Duration.ofSeconds(10);
    private static final Duration TO_HEAR_THE_CAUSE = Duration.ofSeconds(3);
    private static final Attempt INTERRUPTED = Attempt.broken("Interrupted.");

    /** Leaves the result, if there is one, in the folder's draft. */
    Attempt run(Combination combination) throws IOException, InterruptedException {
        var options = new HashMap<>(plan.fixed());
        options.putAll(combination.options());
        folder.discardDraft();
        return plan.host() == null ? onLoopback(options) : against(plan.host(), options);
    }

    private Attempt against(String host, Map<String, String> options)
            throws IOException, InterruptedException {
        try (ChildJvm client = client(options, "--fresh-server", host)) {
            return awaitEnd(client, () -> false) ? client.attempt() : INTERRUPTED;
        }
    }

    private Attempt onLoopback(Map<String, String> options)
            throws IOException, InterruptedException {
        options.putIfAbsent("port", String.valueOf(freePort()));
        try (ChildJvm server =
                        start(
                                serverOptions(options),
                                folder.scratch("server"),
                                List.of("--server", "--bind", LOOPBACK));
                ChildJvm client = client(options, LOOPBACK)) {
            awaitEnd(client, server::couldNotRun);
            if (interrupted.getAsBoolean()) {
                return INTERRUPTED;
            }
            // A client that never gets through would go on trying for the length of its timeout.
            if (!client.endsWithin(TO_HEAR_THE_CAUSE)) {
                return server.attempt();
            }
            return verdict(client.attempt(), server);
        }
    }

    /** A server that cannot start knows why, while its client sees only a closed connection. */
    private static Attempt verdict(Attempt ofClient, ChildJvm server)
            throws IOException, InterruptedException {
        if (ofClient.mayBeRefusal() || !server.endsWithin(FOR_THE_OTHER_END)) {
            return ofClient;
        }
        Attempt ofServer = server.attempt();
        boolean knowsBetter =
                ofClient.is(ExitStatus.PASSED)
                        || (ofClient.is(ExitStatus.BROKEN) && ofServer.mayBeRefusal());
        return server.hasFailed() && knowsBetter ? ofServer : ofClient;
    }

    /** The client's options, as perftest's users give them, but for its own device and cores. */
    private static Map<String, String> serverOptions(Map<String, String> options) {
        var server = new HashMap<>(options);
        server.keySet().removeIf(name -> name.startsWith(REMOTE) || name.equals("cpus"));
        options.forEach(
                (name, value) -> {
                    if (name.startsWith(REMOTE)) {
                        server.put(name.substring(REMOTE.length()), value);
                    }
                });
        return server;
    }

    private ChildJvm client(Map<String, String> options, String... target) throws IOException {
        var more = new ArrayList<>(List.of("--json", folder.draft().toString()));
        more.addAll(List.of(target));
        return start(options, folder.scratch("client"), more);
    }

    private ChildJvm start(Map<String, String> options, Path stderr, List<String> more)
            throws IOException {
        var args = new ArrayList<>(tool.arguments(options));
        args.addAll(more);
        return new ChildJvm(main, args, stderr);
    }

    /** Needs no deadline: every tool ends by itself when its peer falls silent. */
    private boolean awaitEnd(ChildJvm child, BooleanSupplier hopeless) throws InterruptedException {
        while (!child.endsWithin(POLL)) {
            if (interrupted.getAsBoolean() || hopeless.getAsBoolean()) {
                return false;
            }
        }
        return true;
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.ofLiteral(LOOPBACK))) {
            return socket.getLocalPort();
        }
    }
}
