package org.jperftest.rping;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.jperftest.cli.Cli;
import org.jperftest.testing.Outcome;

/** The command on shm0 and on a thread of its own, with a Ctrl-C of its own. */
final class Run implements AutoCloseable {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();
    private final CompletableFuture<Integer> exit;
    private volatile boolean interrupted;

    private Run(String arguments) {
        var command = new RpingCommand(() -> () -> interrupted);
        String[] args = ("--shm --warmup 0 --timeout 60 " + arguments).strip().split(" +");
        exit =
                CompletableFuture.supplyAsync(
                        () -> Cli.run(command, new PrintWriter(out), new PrintWriter(err), args),
                        task -> Thread.ofPlatform().daemon().start(task));
    }

    static Run of(String arguments) {
        return new Run(arguments);
    }

    /** On loopback and a free port. */
    static Run server(String arguments) {
        return new Run("-s -a 127.0.0.1 -p 0 " + arguments);
    }

    Run client(String arguments) {
        return new Run("-c -a 127.0.0.1 -p " + address().getPort() + " " + arguments);
    }

    InetSocketAddress address() {
        var port = Pattern.compile("Listening on \\S+ port (\\d+)\\.");
        awaitOutput(".\n");
        var found = port.matcher(err.toString());
        assertThat(found.find()).as("a port in %s", err).isTrue();
        return new InetSocketAddress(
                InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(found.group(1)));
    }

    Run awaitOutput(String text) {
        long deadline = System.nanoTime() + SECONDS.toNanos(60);
        while (true) {
            boolean hopeless = exit.isDone() || System.nanoTime() - deadline > 0;
            if (out.getBuffer().indexOf(text) >= 0 || err.getBuffer().indexOf(text) >= 0) {
                return this;
            }
            assertThat(hopeless).as("no '%s' in %s", text, err).isFalse();
            LockSupport.parkNanos(2_000_000);
        }
    }

    Run interrupt() {
        interrupted = true;
        return this;
    }

    Outcome expect(int code) {
        int actual = exit.orTimeout(90, SECONDS).join();
        return new Outcome(actual, out.toString(), err.toString()).expect(code);
    }

    @Override
    public void close() {
        interrupted = true;
        exit.orTimeout(90, SECONDS).join();
    }
}
