package org.jperftest.cluster.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * An Ethernet port's pause frames. Drivers count them on the network interface, where only ethtool
 * reads them, and not among the RDMA port's counters.
 */
record PauseCounters(List<String> interfaces) {
    private static final Pattern LINE =
            Pattern.compile("^\\s*(\\S*(?:pause|pfc|xoff)\\S*): (\\d{1,18})$", Pattern.MULTILINE);
    private static final Duration LIMIT = Duration.ofSeconds(2);

    /**
     * The sums over the interfaces. Empty if they have no such counter, or ethtool is not
     * installed.
     */
    Map<String, Long> read() {
        return parse(interfaces.stream().map(PauseCounters::statistics).collect(joining("\n")));
    }

    private static String statistics(String name) {
        // A user's PATH often lacks the folders where ethtool is installed.
        String path =
                "PATH=" + System.getenv().getOrDefault("PATH", "/usr/bin") + ":/usr/sbin:/sbin";
        try {
            Process ethtool =
                    new ProcessBuilder("env", path, "ethtool", "-S", name)
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start();
            CompletableFuture.delayedExecutor(LIMIT.toNanos(), TimeUnit.NANOSECONDS)
                    .execute(ethtool::destroyForcibly);
            return new String(ethtool.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException e) {
            return "";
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
