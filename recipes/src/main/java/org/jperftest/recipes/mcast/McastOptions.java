package org.jperftest.recipes.mcast;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jperftest.cli.ByteSize;
import org.jperftest.cli.Seconds;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code jperftest mcast}. */
final class McastOptions {
    private static final int MCKEY_COUNT = 10;
    private static final long MCKEY_SIZE = 100;
    private static final Duration MCKEY_SETTLE = Duration.ofSeconds(3);

    @Option(
            names = {"-m", "--group"},
            paramLabel = "ADDRESS",
            required = true,
            description = "An IPv4 or IPv6 multicast group. Repeat it for more.")
    List<InetAddress> groups = new ArrayList<>();

    @Option(
            names = {"-b", "--bind"},
            paramLabel = "ADDRESS",
            description =
                    "A local address, which selects the device (default: the route to the first"
                            + " group).")
    @Nullable InetAddress bind;

    @Option(
            names = {"-s", "--send"},
            description = "Send, and do not receive.")
    boolean send;

    @Option(
            names = {"-C", "--count"},
            paramLabel = "N",
            description = "Messages per group (default: 10). 0 only joins and leaves.")
    @Nullable Long count;

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "Run this long, instead of counting.")
    @Nullable Duration duration;

    @Option(names = "--run_infinitely", description = "Run until Ctrl-C, instead of counting.")
    boolean endless;

    @Option(
            names = {"-S", "--size"},
            paramLabel = "BYTES",
            converter = ByteSize.class,
            description =
                    "The size of a test message (default: 100), and the largest message to accept"
                            + " (default: the MTU). 0 only joins and leaves.")
    @Nullable Long size;

    @Option(
            names = "--segment",
            paramLabel = "GROUP=FILE",
            description =
                    "Publish the group's newest message in this mapped file; with -s, send what"
                            + " another process puts there.")
    List<String> segments = new ArrayList<>();

    @Option(
            names = "--rate",
            paramLabel = "N",
            description = "With -s: at most this many messages a second to each group.")
    @Nullable Double rate;

    @Option(
            names = "--settle",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description =
                    "With -s: the pause after joining, in which switches learn the groups (default:"
                            + " 3, as in mckey).")
    @Nullable Duration settle;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description =
                    "The longest wait for a join, for a send, and with -C for the next message"
                            + " (default: 10).")
    Duration timeout = Duration.ofSeconds(10);

    @Option(names = "--json", paramLabel = "FILE", description = "Write the counts to this file.")
    @Nullable Path json;

    void check() {
        if ((count != null ? 1 : 0) + (duration != null ? 1 : 0) + (endless ? 1 : 0) > 1) {
            throw Failure.usage(
                    "-C, -D and --run_infinitely each say when to stop.", "give only one of them.");
        }
        if (count != null && count < 0) {
            throw Failure.usage("-C is " + count + ".", "give a count of 0 or more.");
        }
        if (!send && (rate != null || settle != null)) {
            throw Failure.usage(
                    "--rate and --settle are for a sender.", "add -s, or leave them out.");
        }
        if (rate != null && !(rate >= 0.001)) {
            throw Failure.usage(
                    "--rate is " + rate + ".", "give at least 0.001 messages a second.");
        }
        if (timeout.isZero() || Duration.ZERO.equals(duration)) {
            throw Failure.usage("--timeout and -D cannot be 0.", "give a time in seconds.");
        }
        GroupTable.requireJoinable(groups);
    }

    /** Whether the run ends at a count, and not by the clock or Ctrl-C. */
    boolean counts() {
        return duration == null && !endless;
    }

    long messagesPerGroup() {
        if (size != null && size == 0) {
            return 0;
        }
        return counts() ? requireNonNullElse(count, (long) MCKEY_COUNT) : Long.MAX_VALUE;
    }

    boolean sizeOverrulesLength() {
        return size != null && size == 0 && (!counts() || (count != null && count > 0));
    }

    long testMessageBytes() {
        return requireNonNullElse(size, MCKEY_SIZE);
    }

    Duration settleTime() {
        return requireNonNullElse(settle, MCKEY_SETTLE);
    }

    /** The segment files, by the group's place in {@link #groups}. */
    Map<Integer, Path> segmentFiles() {
        Map<Integer, Path> files = new HashMap<>();
        for (String segment : segments) {
            String[] parts = segment.split("=", 2);
            int group = parts.length == 2 && !parts[1].isEmpty() ? indexOf(parts[0]) : -1;
            if (group < 0) {
                throw Failure.usage(
                        "--segment " + segment + " does not name a joined group and a file.",
                        "write it as GROUP=FILE, with a GROUP that is also given to -m.");
            }
            if (files.put(group, Path.of(parts[1])) != null) {
                throw Failure.usage(
                        "The group " + parts[0] + " has two segments.", "give it only one.");
            }
        }
        return files;
    }

    private int indexOf(String group) {
        try {
            return groups.indexOf(InetAddress.getByName(group));
        } catch (UnknownHostException _) {
            return -1;
        }
    }
}
