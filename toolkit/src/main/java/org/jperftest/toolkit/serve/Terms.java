package org.jperftest.toolkit.serve;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jperftest.cli.ByteSize;
import org.jperftest.result.Failure;
import org.jperftest.session.LocalNode;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.spec.Settings;
import org.jperftest.spec.TestKind;
import picocli.CommandLine.Option;

/** The options that hold for every test of a server, in its own JVM or a new one. */
final class Terms {
    private final Map<String, String> given = new LinkedHashMap<>();

    @Option(
            names = "--max-memory",
            paramLabel = "BYTES",
            converter = ByteSize.class,
            description =
                    "The most that the tests' pools and queues may take together (default 1G). Each"
                            + " client has an equal share; its pools shrink to fit, and a test that"
                            + " still does not is refused.")
    private long maxMemory = 1L << 30;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "The longest that a client may be silent (default 10).")
    void timeout(String value) {
        give(Flags.TIMEOUT, value);
    }

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "DEVICE",
            description =
                    "The device (default: the client's --remote-ib-dev, or else the one that has"
                            + " the address that the client called).")
    void device(String value) {
        give(Flags.DEVICE, value);
    }

    @Option(
            names = {"-i", "--ib-port"},
            paramLabel = "PORT",
            description = "The device's port (default: chosen likewise).")
    void devicePort(String value) {
        give(Flags.DEVICE_PORT, value);
    }

    @Option(
            names = {"-x", "--gid-index"},
            paramLabel = "INDEX",
            description = "The GID table entry (default: chosen likewise).")
    void gidIndex(String value) {
        give(Flags.GID_INDEX, value);
    }

    @Option(
            names = "--use_cuda",
            paramLabel = "GPU",
            description =
                    "Put every test's pools on this GPU: its number, or auto for the one nearest to"
                            + " the adapter (default: the client's --remote-cuda, or else host"
                            + " memory).")
    void gpu(String value) {
        give(Flags.CUDA, value);
    }

    private void give(Flag<?> flag, String value) {
        given.put(flag.name(), value);
    }

    /** Throws on a bad value, or if the device, port, GID or GPU could serve no client. */
    LocalNode openNode(BooleanSupplier stopping) {
        return LocalNode.open(settings(), true, maxMemory, LocalNode.DEFAULT_THREADS, stopping);
    }

    private Settings settings() {
        try {
            return Settings.parse(TestKind.SEND_BW, given);
        } catch (Failure e) {
            throw Failure.usage(e.problem().cause(), "see `jperftest serve --help`.");
        }
    }

    Duration timeout() {
        return settings().get(Flags.TIMEOUT);
    }

    /** For the JVM of one of so many clients. */
    List<String> asArguments(int clients) {
        var arguments = new ArrayList<>(List.of("--max-memory=" + maxMemory / clients));
        given.forEach((name, value) -> arguments.add("--" + name + "=" + value));
        return arguments;
    }
}
