package org.jperftest.recipes.copy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.channel.Hosts;
import org.jperftest.channel.Link;
import org.jperftest.channel.Service;
import org.jperftest.channel.TcpLink;
import org.jperftest.channel.TcpListener;
import org.jperftest.host.PortChoice;
import org.jperftest.result.Failure;
import org.jspecify.annotations.Nullable;

/**
 * Moves a file of any size over one RC queue pair, in chunks through a bounded pool. Set it up,
 * then call {@link #receive} on one host and {@link #send} on the other. What goes wrong on either
 * end is thrown on both as a {@link Failure}.
 */
public final class FileCopy {
    static final int DEFAULT_PORT = 18520;

    private static final long SMALLEST_POOL = 4096;

    /** The bytes that this end has sent or stored so far. */
    public record Progress(long bytes, long fileBytes) {}

    PortChoice.Wishes wishes = new PortChoice.Wishes(null, null, null, true);
    Duration timeout = Duration.ofSeconds(10);
    long poolBytes = 16 << 20;
    boolean poolBytesChosen;
    BooleanSupplier interrupted = () -> false;
    Consumer<Progress> progress = _ -> {};
    Consumer<String> notices = _ -> {};
    private int port = DEFAULT_PORT;
    private @Nullable InetAddress bind;
    private Mode mode = Mode.WRITE;
    private int chunkBytes = 1 << 20;
    private boolean replace;

    /** The device, its port and the GID index. What is null is chosen. */
    public FileCopy device(
            @Nullable String name, @Nullable Integer port, @Nullable Integer gidIndex) {
        wishes = new PortChoice.Wishes(name, port, gidIndex, true);
        return this;
    }

    /** The TCP port of the side channel. */
    public FileCopy port(int port) {
        require(port >= 1 && port <= 0xffff, "The port is " + port, "1 to 65535");
        this.port = port;
        return this;
    }

    /** The one address on which the receiver listens; null for all. */
    public FileCopy bind(@Nullable InetAddress address) {
        bind = address;
        return this;
    }

    /** The sender's choice; {@link Mode#WRITE} unless set. */
    public FileCopy mode(Mode mode) {
        this.mode = mode;
        return this;
    }

    /** The chunk size that the sender asks for. Either end's port or pool may lower it. */
    public FileCopy chunkBytes(long bytes) {
        require(
                bytes >= 1 && bytes <= ChunkLayout.LARGEST_CHUNK,
                "The chunk size is " + bytes,
                "1 byte to 1G");
        chunkBytes = (int) bytes;
        return this;
    }

    /** The most memory that this end registers. The memlock limit may lower it. */
    public FileCopy poolBytes(long bytes) {
        require(bytes >= SMALLEST_POOL, "The pool memory is " + bytes, "at least 4K");
        poolBytes = bytes;
        poolBytesChosen = true;
        return this;
    }

    /** How long the peer may be silent. The receiver waits for its sender without limit. */
    public FileCopy timeout(Duration timeout) {
        require(
                timeout.toSeconds() >= 1,
                "The timeout is " + timeout.toMillis() + " ms",
                "at least 1 second");
        this.timeout = timeout;
        return this;
    }

    /** Whether the receiver replaces an existing file. */
    public FileCopy replace(boolean replace) {
        this.replace = replace;
        return this;
    }

    /** A request to give up, which is polled from several threads. */
    public FileCopy interruptedWhen(BooleanSupplier interrupted) {
        this.interrupted = interrupted;
        return this;
    }

    /** Called after each chunk, on the thread that sends or receives. */
    public FileCopy onProgress(Consumer<Progress> progress) {
        this.progress = progress;
        return this;
    }

    /** Called with a line for the user, such as the choice of a software device. */
    public FileCopy onNotice(Consumer<String> notices) {
        this.notices = notices;
        return this;
    }

    /** Sends the file, and returns once the receiver has it on its disk. */
    public Copied send(Path file, String host) {
        try (var source = new SourceFile(file)) {
            PortChoice.check(wishes);
            return send(source, connect(Hosts.resolve(host), port));
        }
    }

    /** Waits for one sender, and stores its file in the folder. */
    public Copied receive(Path folder) {
        prepareToReceive(folder);
        Link link;
        try (var listener = new TcpListener(bind, port)) {
            notices.accept("Waiting for a file on port " + port + ".");
            link = Service.COPY.acceptOne(listener, timeout, interrupted, notices);
        }
        return receive(folder, link);
    }

    /** Runs both ends in this process, and returns the receiver's result. */
    Copied loopback(Path file, Path folder) {
        prepareToReceive(folder);
        if (replace && Files.isRegularFile(file)) {
            IncomingFile.requireReplaceable(folder.resolve(file.getFileName()), List.of(file));
        }
        InetAddress local = InetAddress.getLoopbackAddress();
        try (var source = new SourceFile(file);
                var listener = new TcpListener(local, 0);
                Link near = connect(local, listener.port());
                Link far = Service.COPY.acceptOne(listener, timeout, interrupted, notices)) {
            var sending =
                    CompletableFuture.runAsync(
                            () -> send(source, near),
                            task -> Thread.ofPlatform().daemon().name("copy-sender").start(task));
            try {
                return receive(folder, far);
            } finally {
                sending.exceptionally(_ -> null)
                        .join(); // The receiver reports the sender's failure.
            }
        }
    }

    private Link connect(InetAddress host, int hostPort) {
        return Service.COPY.greet(
                TcpLink.connect(new InetSocketAddress(host, hostPort), timeout, interrupted));
    }

    private Copied send(SourceFile source, Link link) {
        return CopyEnd.run(
                this, link, true, end -> new FileSender(end, source, mode, chunkBytes).run());
    }

    private Copied receive(Path folder, Link link) {
        return CopyEnd.run(this, link, false, end -> new FileReceiver(end, folder, replace).run());
    }

    private void prepareToReceive(Path folder) {
        if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
            throw Failure.usage(
                    "Cannot store files in "
                            + folder
                            + ": "
                            + (Files.isDirectory(folder)
                                    ? "permission denied."
                                    : "there is no such folder."),
                    "create it, or name another with --dir.");
        }
        PortChoice.check(wishes);
    }

    private static void require(boolean condition, String what, String range) {
        if (!condition) {
            throw Failure.usage(what + ".", "use " + range + ".");
        }
    }
}
