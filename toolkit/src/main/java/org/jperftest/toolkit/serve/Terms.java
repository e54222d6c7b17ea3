package org.jperftest.toolkit.serve;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jperftest.cli.ByteSize;
import org.jperftest.cli.Cli;
import org.jperftest.connect.Failure;
import org.jperftest.connect.PortChoice;
import org.jperftest.plan.Flag;
import org.jperftest.plan.Flags;
import org.jperftest.plan.Settings;
import org.jperftest.plan.TestKind;
import org.jperftest.session.Environment;
import org.jperftest.session.Site;
import picocli.CommandLine.Option;

/** The options that hold for every test of a server, in its own JVM or a new one. */
final class Terms {
    private final Map<String, String> given = new LinkedHashMap<>();

    @Option(
            names = "--max-memory",
            paramLabel = "BYTES",
            converter = ByteSize.class,
            description =
                    "The most that a test's pools and queues may take (default 1G). The pools"
                            + " shrink to fit; a test that still does not is refused.")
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

    private void give(Flag<?> flag, String value) {
        given.put(flag.name(), value);
    }

    /** Throws on a bad value, or if the device, port or GID could serve no client. */
    void check() {
        given.forEach(
                (name, value) -> {
                    try {
                        requireNonNull(Flags.named(name)).syntax().parse(value);
                    } catch (IllegalArgumentException e) {
                        throw Failure.usage(
                                "--%s cannot be '%s': %s.".formatted(name, value, e.getMessage()),
                                "see `jperftest serve --help`.");
                    }
                });
        PortChoice.check(Site.wishes(settings(TestKind.SEND_BW), true));
    }

    Settings settings(TestKind kind) {
        return new Settings(kind, given);
    }

    Duration timeout() {
        return settings(TestKind.SEND_BW).get(Flags.TIMEOUT);
    }

    Environment environment(BooleanSupplier stopping) {
        return Environment.of(Cli.version(), true, stopping).cappedAt(maxMemory);
    }

    List<String> asArguments() {
        var arguments = new ArrayList<>(List.of("--max-memory=" + maxMemory));
        given.forEach((name, value) -> arguments.add("--" + name + "=" + value));
        return arguments;
    }
}
