package org.jperftest.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.CompletableFuture;
import org.jperftest.cli.Cli;

/** What a command printed, and its exit code. */
public record Outcome(int exit, String out, String err) {
    /** Runs a picocli command in this JVM. */
    public static Outcome of(Object command, String... args) {
        var out = new StringWriter();
        var err = new StringWriter();
        int exit = Cli.run(command, new PrintWriter(out), new PrintWriter(err), args);
        return new Outcome(exit, out.toString(), err.toString());
    }

    /** The same on a thread of its own, for a server. */
    public static CompletableFuture<Outcome> inBackground(Object command, String... args) {
        return CompletableFuture.supplyAsync(
                () -> of(command, args), task -> Thread.ofPlatform().daemon().start(task));
    }

    /** Asserts the exit code, showing all output if it differs. */
    public Outcome expect(int code) {
        assertThat(exit).as("exit code after%n%s%s", out, err).isEqualTo(code);
        return this;
    }
}
