package org.jperftest.cluster.internal.launch;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jperftest.cli.NewJvm;
import org.jperftest.connect.Failure;
import org.jperftest.verbs.Resource;

/** The other ranks of {@code --local}, each in a JVM like this one. Closing ends them. */
public final class LocalRanks implements Resource {
    public static final int MAX = 64;
    private static final Duration TO_END = Duration.ofSeconds(2);

    private final List<Process> processes = new ArrayList<>();

    /** Starts ranks 1 and up, with {@code args} besides their place in the job. */
    public void start(Class<?> main, Launch launch, List<String> args) {
        for (int rank = 1; rank < launch.ranks(); rank++) {
            var line = new ArrayList<>(args);
            line.add("--rank=" + rank);
            line.add("--ranks=" + launch.ranks());
            line.add("--job=" + launch.job());
            line.add("--name=" + launch.name());
            line.add("--bind=" + launch.host());
            line.add("--coordinator=[" + launch.host() + "]:" + launch.port());
            try {
                processes.add(
                        NewJvm.of(main, List.of(), line)
                                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                                .redirectError(ProcessBuilder.Redirect.INHERIT)
                                .start());
            } catch (IOException e) {
                throw Failure.broken(
                        "Cannot start rank " + rank + ": " + e.getMessage() + ".",
                        "give --local fewer nodes.");
            }
        }
    }

    @Override
    public void close() {
        long deadline = System.nanoTime() + TO_END.toNanos();
        try {
            for (Process process : processes) {
                process.waitFor(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            processes.forEach(Process::destroyForcibly);
        }
    }
}
