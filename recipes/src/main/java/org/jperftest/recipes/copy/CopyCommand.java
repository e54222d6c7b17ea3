package org.jperftest.recipes.copy;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jperftest.cli.ByteSize;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.cli.ProgressLine;
import org.jperftest.cli.Seconds;
import org.jperftest.recipes.copy.FileCopy.Progress;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jperftest copy}. */
@Command(
        name = "copy",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        customSynopsis = {
            "jperftest copy --server --dir DIR [OPTION...]",
            "       jperftest copy FILE HOST [OPTION...]",
            "       jperftest copy FILE --loopback --dir DIR [OPTION...]"
        },
        description = "Copies a file of any size over one queue pair, and verifies it.")
@SuppressWarnings("NullAway.Init") // picocli injects the spec.
@Guide(
        examples = {"{} --server --dir DIR # on the receiver", "{} FILE HOST # on the sender"},
        common = "--server --dir --force --loopback",
        groups = {
            "The transfer: --mode --chunk-size --pool-memory",
            "The connection: -p --bind -d -i -x --timeout"
        })
public final class CopyCommand implements Callable<Integer> {
    @Spec private CommandSpec spec;

    @Parameters(index = "0", arity = "0..1", paramLabel = "FILE", description = "The file to send.")
    private @Nullable Path file;

    @Parameters(index = "1", arity = "0..1", paramLabel = "HOST", description = "The receiver.")
    private @Nullable String host;

    @Option(names = "--server", description = "Receive one file (also the meaning of no FILE).")
    private boolean server;

    @Option(names = "--loopback", description = "Run both ends in one command.")
    private boolean loopback;

    @Option(names = "--dir", paramLabel = "DIR", description = "Receiver: where the file goes.")
    private @Nullable Path folder;

    @Option(names = "--force", description = "Receiver: replace a file of the same name.")
    private boolean force;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Receiver: listen only on this address.")
    private @Nullable InetAddress bind;

    @Option(
            names = "--mode",
            paramLabel = "send|write|read",
            description = "Sender: how the chunks travel (default: write).")
    private @Nullable Mode mode;

    @Option(
            names = "--chunk-size",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description =
                    "Sender: the bytes in one message, if both ports and pools allow (default:"
                            + " 1M).")
    private @Nullable Long chunkBytes;

    @Option(
            names = "--pool-memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description =
                    "Cap on this end's pool (default: 16M, or a third of what memlock leaves).")
    private @Nullable Long poolBytes;

    @Option(
            names = {"-p", "--port"},
            paramLabel = "PORT",
            description = "The side channel's TCP port (default: " + FileCopy.DEFAULT_PORT + ").")
    private @Nullable Integer port;

    @Option(
            names = {"-d", "--ib-dev"},
            paramLabel = "DEVICE",
            description = "The device.")
    private @Nullable String device;

    @Option(
            names = {"-i", "--ib-port"},
            paramLabel = "PORT",
            description = "The device's port.")
    private @Nullable Integer devicePort;

    @Option(
            names = {"-x", "--gid-index"},
            paramLabel = "INDEX",
            description = "The GID entry.")
    private @Nullable Integer gidIndex;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "The longest silence (default: 10).")
    private @Nullable Duration timeout;

    private volatile @Nullable Progress progress;
    private volatile long startNanos;

    @Override
    public Integer call() {
        checkRole();
        PrintWriter err = spec.commandLine().getErr();
        Copied copied;
        try (var line = new ProgressLine(err, this::progressText)) {
            Set<String> said = ConcurrentHashMap.newKeySet(); // Under --loopback both ends speak.
            copied =
                    run(
                            settings()
                                    .onNotice(
                                            notice -> {
                                                if (said.add(notice)) {
                                                    line.above(() -> err.println(notice));
                                                }
                                            }));
        }
        if (chunkBytes != null && copied.chunkBytes() < chunkBytes) {
            err.printf(
                    "--chunk-size was lowered to %d, to fit both ports and half of each pool.%n",
                    copied.chunkBytes());
        }
        print(copied);
        return ExitStatus.PASSED.code();
    }

    private void checkRole() {
        if (loopback) {
            forbid("--loopback", "--server", "--bind", "--port");
            require(file != null && host == null && folder != null);
        } else if (file == null) {
            forbid("the receiver", "--mode", "--chunk-size");
            require(folder != null);
        } else {
            forbid("the sender", "--dir", "--force", "--bind");
            require(host != null && !server);
        }
    }

    private void forbid(String role, String... options) {
        for (String option : options) {
            if (spec.commandLine().getParseResult().hasMatchedOption(option)) {
                throw Failure.usage(
                        option + " is not for " + role + ".",
                        "leave it out; `jperftest copy --help` says which end takes what.");
            }
        }
    }

    private static void require(boolean complete) {
        if (!complete) {
            throw Failure.usage(
                    "The arguments name neither a receiver nor a sender.",
                    "use `copy --server --dir DIR`, `copy FILE HOST` or `copy FILE --loopback --dir"
                            + " DIR`.");
        }
    }

    private FileCopy settings() {
        var copy =
                new FileCopy()
                        .device(device, devicePort, gidIndex)
                        .bind(bind)
                        .replace(force)
                        .interruptedWhen(Interrupt.watch())
                        .onProgress(this::note);
        Optional.ofNullable(mode).ifPresent(copy::mode);
        Optional.ofNullable(chunkBytes).ifPresent(copy::chunkBytes);
        Optional.ofNullable(poolBytes).ifPresent(copy::poolBytes);
        Optional.ofNullable(port).ifPresent(copy::port);
        Optional.ofNullable(timeout).ifPresent(copy::timeout);
        return copy;
    }

    private Copied run(FileCopy copy) {
        if (file == null) {
            return copy.receive(requireNonNull(folder));
        }
        return loopback
                ? copy.loopback(file, requireNonNull(folder))
                : copy.send(file, requireNonNull(host));
    }

    private synchronized void note(Progress now) {
        Progress last = progress;
        if (last == null) {
            startNanos = System.nanoTime();
        }
        if (last == null || now.bytes() > last.bytes()) {
            progress = now;
        }
    }

    private String progressText() {
        Progress now = progress;
        if (now == null || now.fileBytes() == 0) {
            return "";
        }
        return "%s  %.0f of %.0f MB  %s"
                .formatted(
                        ProgressLine.bar((double) now.bytes() / now.fileBytes()),
                        now.bytes() / 1e6,
                        now.fileBytes() / 1e6,
                        now.bytes() == now.fileBytes()
                                ? "syncing"
                                : "%.0f MB/s"
                                        .formatted(
                                                now.bytes()
                                                        * 1e3
                                                        / (System.nanoTime() - startNanos)));
    }

    private void print(Copied copied) {
        double rate = copied.bytes() / copied.seconds();
        spec.commandLine()
                .getOut()
                .printf(
                        "%s: %d bytes in %.2f s, %.1f MB/s (%.2f Gb/s), CRC32C %08x verified and"
                                + " synced%n",
                        copied.file(),
                        copied.bytes(),
                        copied.seconds(),
                        rate / 1e6,
                        rate * Byte.SIZE / 1e9,
                        copied.crc32c());
        spec.commandLine()
                .getErr()
                .printf(
                        "Mode %s on %s%s, through %d slot(s) of %d bytes.%n",
                        copied.mode().name().toLowerCase(Locale.ROOT),
                        copied.device(),
                        copied.software() ? " (software)" : "",
                        copied.slots(),
                        copied.chunkBytes());
        spec.commandLine()
                .getErr()
                .printf(
                        "Validation passed: %,d chunk(s) in order, every byte checked against the"
                                + " sender's CRC32C.%n",
                        Math.ceilDiv(copied.bytes(), copied.chunkBytes()));
    }
}
