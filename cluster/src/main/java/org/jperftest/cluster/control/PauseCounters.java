package org.jperftest.cluster.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jperftest.cluster.result.NodeInventory;

/**
 * An Ethernet port's pause frames. Drivers count them on the network interface, where only ethtool
 * reads them, and not among the RDMA port's counters.
 */
final class PauseCounters {
    private static final Pattern LINE =
            Pattern.compile("^\\s*(\\S*(?:pause|pfc|xoff)\\S*): (\\d{1,18})$", Pattern.MULTILINE);
    private static final Duration LIMIT = Duration.ofSeconds(2);

    private PauseCounters() {}

    /** Empty if the port has no interface, or ethtool is not installed. */
    static Map<String, Long> read(NodeInventory.Port port) {
        if (port.gidIndex() == null) {
            return Map.of();
        }
        try {
            Path attribute =
                    Path.of(
                            "/sys/class/infiniband",
                            port.device(),
                            "ports/" + port.port(),
                            "gid_attrs/ndevs/" + port.gidIndex());
            Process ethtool =
                    new ProcessBuilder("ethtool", "-S", Files.readString(attribute).strip())
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start();
            CompletableFuture.delayedExecutor(LIMIT.toNanos(), TimeUnit.NANOSECONDS)
                    .execute(ethtool::destroyForcibly);
            return parse(new String(ethtool.getInputStream().readAllBytes(), UTF_8));
        } catch (IOException e) {
            return Map.of();
        }
    }

    static Map<String, Long> parse(String statistics) {
        return LINE.matcher(statistics)
                .results()
                .collect(
                        toMap(
                                line -> "ethtool/" + line.group(1),
                                line -> Long.valueOf(line.group(2)),
                                Long::sum));
    }
}
