package org.jperftest.toolkit.firstrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jperftest.channel.Link;
import org.jperftest.channel.SideChannel;
import org.jperftest.cli.NewJvm;
import org.jperftest.report.Json;
import org.jperftest.result.Adapter;
import org.jperftest.result.Failure;
import org.jperftest.result.Memory;
import org.jperftest.spec.TestKind;
import org.jperftest.toolkit.firstrun.FirstRunFile.HostInventory;
import org.jperftest.toolkit.firstrun.FirstRunFile.ToolResult;
import org.jperftest.toolkit.firstrun.FirstRunFile.ToolRun;
import org.jperftest.toolkit.firstrun.FirstRunFile.Transcript;

/**
 * Runs the tools on one of the two hosts. The two go through the same list in step, and each builds
 * its own command lines, so that a client can choose nothing on the server but the tools and their
 * length.
 */
final class Lockstep {
    private static final Duration LONGEST_SETUP = Duration.ofMinutes(2);
    private static final Duration SERVER_GRACE = Duration.ofSeconds(10);
    static final int MOST_SECONDS = 60;

    /** What the client chooses. */
    record Choices(List<TestKind> tools, int seconds, boolean overCm) {
        Choices {
            tools = tools.stream().distinct().sorted().toList();
            if (seconds < 1 || seconds > MOST_SECONDS) {
                throw Failure.usage(
                        "--seconds must be from 1 to " + MOST_SECONDS + ".",
                        "choose another length.");
            }
        }
    }

    private final Class<?> main;
    private final Link link;
    private final SideChannel channel;
    private final int port;
    private final HostInventory inventory;

    Lockstep(Class<?> main, Link link, SideChannel channel, int port, HostInventory inventory) {
        this.main = main;
        this.link = link;
        this.channel = channel;
        this.port = port;
        this.inventory = inventory;
    }

    <T> T exchange(T mine, Class<T> type) {
        channel.send(0, Json.write(mine).getBytes(UTF_8));
        try {
            T theirs = Json.mapper().readValue(channel.receive(0, FirstRunCommand.SILENCE), type);
            if (theirs != null) {
                return theirs;
            }
        } catch (IOException _) {
            // Refused below, like a null.
        }
        throw Failure.garbled("something other than the next message of first-run");
    }

    /** Runs our tool, and then stock's if both hosts have it. */
    ToolResult compare(TestKind kind, Choices choices, HostInventory peer) {
        String name = ToolProcess.stockName(kind);
        boolean stock = inventory.stock().contains(name) && peer.stock().contains(name);
        ToolRun ours = run(kind, choices, false, peer);
        return ToolResult.of(kind, ours, stock ? run(kind, choices, true, peer) : null);
    }

    private ToolRun run(TestKind kind, Choices choices, boolean stock, HostInventory peer) {
        Duration longestRun = LONGEST_SETUP.plusSeconds(choices.seconds());
        Transcript client;
        Transcript server;
        if (channel.isClient()) {
            channel.receive(0, FirstRunCommand.SILENCE);
            try (ToolProcess tool = start(kind, choices, stock, peer)) {
                client = tool.finish(longestRun, channel::stopRequested);
            }
            channel.send(0, new byte[0]);
            server = exchange(client, Transcript.class);
        } else {
            try (ToolProcess tool = start(kind, choices, stock, peer)) {
                if (stock) {
                    tool.awaitListening(port, choices.overCm());
                }
                channel.send(0, new byte[0]);
                channel.receive(0, longestRun.plus(FirstRunCommand.SILENCE));
                server = tool.finish(SERVER_GRACE, channel::stopRequested);
            }
            client = exchange(server, Transcript.class);
        }
        if (channel.stopRequested()) {
            throw Failure.interrupted();
        }
        boolean passed = client.exit() == 0 && server.exit() == 0;
        String output = String.valueOf(client.output());
        Double figure = passed ? ToolProcess.figure(kind, output) : null;
        return new ToolRun(
                figure,
                figure == null ? null : ToolProcess.bytesCheckedPercent(output),
                client,
                server);
    }

    private ToolProcess start(TestKind kind, Choices choices, boolean stock, HostInventory peer) {
        Adapter adapter = inventory.host().adapter();
        var flags = new ArrayList<>(List.of("-F", "-p", "" + port, "-d", adapter.name()));
        if (choices.overCm()) {
            flags.add("-R");
        } else {
            // Stock gets the port and GID that we choose, so that both take the same path.
            flags.addAll(List.of("-i", "" + adapter.port()));
            flags.addAll(
                    adapter.gidIndex() == null
                            ? List.of()
                            : List.of("-x", "" + adapter.gidIndex()));
        }
        flags.addAll(
                kind.isLatency()
                        ? List.of("-n", "" + 5000 * choices.seconds())
                        : List.of("-D", "" + choices.seconds(), "--report_gbits"));
        Memory memory = Memory.of(inventory.host());
        if (memory.onGpu()) {
            // Stock neither finds the nearest GPU nor tries dma-buf by itself.
            flags.add("--use_cuda=" + memory.index());
            flags.addAll(
                    "dmabuf".equals(memory.registration())
                            ? List.of("--use_cuda_dmabuf")
                            : List.of());
        }
        if (kind == TestKind.WRITE_LAT && (memory.onGpu() || Memory.of(peer.host()).onGpu())) {
            flags.add("--write_with_imm");
        }
        flags.addAll(stock ? List.of() : List.of("--timeout", "30"));
        if (channel.isClient()) {
            flags.add(link.peerAddress().getHostAddress());
        } else if (!stock) {
            flags.addAll(List.of("--bind", link.localAddress().getHostAddress()));
        }
        flags.addFirst(
                stock
                        ? ToolProcess.stock(kind)
                                .map(Path::toString)
                                .orElse(ToolProcess.stockName(kind))
                        : kind.tool());
        return stock
                ? new ToolProcess(new ProcessBuilder(flags), flags)
                : new ToolProcess(
                        NewJvm.of(main, List.of(), flags),
                        Stream.concat(Stream.of("jperftest"), flags.stream()).toList());
    }
}
