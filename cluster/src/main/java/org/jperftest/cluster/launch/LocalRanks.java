package org.jperftest.cluster.launch;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jperftest.cli.ChildJvm;
import org.jperftest.cli.NewJvm;
import org.jperftest.verbs.Resource;

/** The other ranks of {@code --local}, each in a JVM like this one. Closing ends them. */
public final class LocalRanks implements Resource {
    public static final int MAX = 64;
    private static final Duration TO_END = Duration.ofSeconds(2);

    private final List<ChildJvm> ranks = new ArrayList<>();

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
            ranks.add(
                    new ChildJvm(
                            NewJvm.of(main, List.of(), line)
                                    .redirectOutput(ProcessBuilder.Redirect.DISCARD),
                            System.err::println));
        }
    }

    @Override
    public void close() {
        long deadline = System.nanoTime() + TO_END.toNanos();
        for (ChildJvm rank : ranks) {
            rank.endWithin(Duration.ofNanos(deadline - System.nanoTime()));
        }
    }
}
