package org.jperftest.analysis.sweep;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jperftest.cli.NewJvm;
import org.jperftest.connect.ExitStatus;
import org.jperftest.verbs.Resource;

/** One end of a run, in a new JVM like this one. Closing it ends it. */
final class ChildJvm implements Resource {
    /** Short enough for both ends to stop within the time that Ctrl-C allows us. */
    private static final Duration TO_WIND_DOWN = Duration.ofMillis(1500);

    private final Process process;
    private final Path stderr;

    ChildJvm(Class<?> main, List<String> args, Path stderr) throws IOException {
        this.stderr = stderr;
        process =
                NewJvm.of(main, List.of(), args)
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(stderr.toFile())
                        .start();
    }

    boolean endsWithin(Duration time) throws InterruptedException {
        return process.waitFor(time);
    }

    boolean hasFailed() {
        return !process.isAlive() && process.exitValue() != 0;
    }

    /** Damage is a verdict, which the other end shares and is about to write down. */
    boolean couldNotRun() {
        return hasFailed() && process.exitValue() != ExitStatus.DAMAGED.code();
    }

    /** Only once it has ended. */
    Attempt attempt() throws IOException {
        return new Attempt(process.exitValue(), new String(Files.readAllBytes(stderr), UTF_8));
    }

    @Override
    public void close() {
        process.destroy();
        try {
            if (!process.waitFor(TO_WIND_DOWN)) {
                process.destroyForcibly();
            }
        } catch (InterruptedException e) {
            process.destroyForcibly();
            Thread.currentThread().interrupt();
        }
    }
}
