package org.jperftest.toolkit.serve;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jperftest.channel.Link;
import org.jperftest.channel.SideChannel;
import org.jperftest.cli.ChildJvm;
import org.jperftest.cli.NewJvm;
import org.jperftest.result.Failure;
import org.jperftest.verbs.Resource;
import org.jspecify.annotations.Nullable;

/**
 * A new JVM that runs one test as a {@link FreshServer}. The side channel is relayed over its stdin
 * and stdout, so that a firewall needs no second port.
 */
final class FreshJvm implements Resource {
    /** The JVM's own messages must stay out of the side channel. */
    private static final List<String> QUIET_STDOUT =
            List.of("-XX:+DisplayVMOutputToStderr", "-Xlog:all=off:stdout");

    private static final Duration TO_START = Duration.ofSeconds(60);
    private static final Duration START_NAP = Duration.ofMillis(20);
    private static final int BUFFER_BYTES = 16 * 1024;

    private final Link link;
    private final Duration timeout;
    private final ChildJvm jvm;
    private final Process process;
    private volatile @Nullable String outcome;
    private volatile boolean linkEnded;

    /** Returns once the JVM has written. Until then it sends heartbeats, and reads nothing. */
    FreshJvm(Terms terms, int clients, Link link, Consumer<String> err) {
        this.link = link;
        timeout = terms.timeout();
        var arguments = new ArrayList<>(terms.asArguments(clients));
        arguments.add(link.localAddress().getHostAddress());
        arguments.add(link.peerAddress().getHostAddress());
        jvm =
                new ChildJvm(
                        NewJvm.of(FreshServer.class, QUIET_STDOUT, arguments),
                        line -> note(line, err));
        process = jvm.process();
        try {
            awaitFirstByte();
        } catch (IOException | InterruptedException e) {
            close();
            throw notStarted(String.valueOf(e.getMessage()));
        }
    }

    private static Failure notStarted(String why) {
        return Failure.broken(
                "Cannot start a new JVM for --fresh-server: " + why + ".",
                "look at the server's output, and restart it if its jar or Java has been"
                        + " replaced.");
    }

    private void awaitFirstByte() throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (process.getInputStream().available() == 0) {
            SideChannel.beatOnce(link);
            if (process.waitFor(START_NAP)) {
                throw new IOException("it ended with exit code " + process.exitValue());
            }
            if (System.nanoTime() - start > TO_START.toNanos()) {
                throw new IOException("it was silent for " + TO_START.toSeconds() + " s");
            }
        }
    }

    /** Runs until the JVM has ended, and returns its line for the log. */
    String relay(BooleanSupplier stopping, Runnable beforeTeardown) {
        pump(this::toJvm);
        Thread toClient = pump(this::toClient);
        if (!jvm.await(() -> linkEnded || stopping.getAsBoolean()) && !linkEnded) {
            jvm.interrupt();
            jvm.await(() -> linkEnded);
        }
        beforeTeardown.run();
        int exit = jvm.endWithin(timeout);
        try {
            toClient.join(timeout);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        String told = outcome;
        return (told != null ? told : "failed: its JVM ended with exit code " + exit + ".")
                + " (new JVM)";
    }

    private void toJvm() {
        byte[] buffer = new byte[BUFFER_BYTES];
        try (OutputStream stdin = process.getOutputStream()) {
            int count;
            while ((count = link.read(buffer, 0, buffer.length, Integer.MAX_VALUE)) >= 0) {
                stdin.write(buffer, 0, count);
                stdin.flush();
            }
        } catch (IOException e) {
            // The JVM has ended, and its exit code says how.
        }
        linkEnded = true;
    }

    private void toClient() {
        byte[] buffer = new byte[BUFFER_BYTES];
        try (InputStream stdout = process.getInputStream()) {
            int count;
            while ((count = stdout.read(buffer)) >= 0) {
                link.write(Arrays.copyOf(buffer, count));
            }
        } catch (IOException e) {
            // As above.
        }
        linkEnded = true;
    }

    private void note(String line, Consumer<String> err) {
        if (line.startsWith(FreshServer.OUTCOME)) {
            outcome = line.substring(FreshServer.OUTCOME.length());
        } else {
            err.accept(line);
        }
    }

    private static Thread pump(Runnable body) {
        return Thread.ofPlatform().daemon().name("relay").start(body);
    }

    /** Ends the JVM if it still runs. The relay's threads end with it and the link. */
    @Override
    public void close() {
        jvm.endWithin(Duration.ZERO);
    }
}
