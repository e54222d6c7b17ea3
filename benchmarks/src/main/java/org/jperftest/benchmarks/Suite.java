package org.jperftest.benchmarks;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.spec.Flag;
import org.jperftest.spec.Flags;
import org.jperftest.verbs.CloseStack;
import org.jperftest.verbs.VerbsException;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** What every benchmark shares: its forks and iterations, and how it owns things and fails. */
@State(Scope.Thread)
@Fork(4)
@Warmup(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public abstract class Suite {
    static final String AUTO = "auto";
    static final String LOOPBACK = "loopback";

    final CloseStack owned = new CloseStack();

    /** Connects or allocates, once for each fork. */
    abstract void open(BenchmarkParams params);

    /** Throws unless all that the fork moved was as it should be. */
    abstract void verify();

    @Setup(Level.Trial)
    public final void setUp(BenchmarkParams params) {
        try {
            open(params);
        } catch (Failure | VerbsException e) {
            throw abandon(e);
        }
    }

    @TearDown(Level.Trial)
    public final void tearDown() {
        try {
            verify();
        } catch (Failure | VerbsException e) {
            throw abandon(e);
        }
        owned.close();
    }

    /** JMH skips the teardown after a failure, and would print a stack trace. */
    final Failure abandon(RuntimeException thrown) {
        owned.close();
        Failure failure = Failure.of(thrown);
        failure.setStackTrace(new StackTraceElement[0]);
        return failure;
    }

    /** Reads a parameter as the tools read this flag. */
    static <T> T parse(String parameter, Flag<T> flag, String value) {
        try {
            return flag.syntax().parse(value);
        } catch (IllegalArgumentException e) {
            throw Failure.usage(
                    parameter + " cannot be '" + value + "': " + e.getMessage() + ".",
                    "give -p " + parameter + "= a value that " + flag + " takes.");
        }
    }

    static int bytes(String size) {
        List<Long> sizes = parse("size", Flags.SIZE, size);
        return Math.toIntExact(sizes.getFirst());
    }

    static void requireChecking(boolean unchecked) {
        if (unchecked) {
            throw Failure.usage("It has no validation=off.", "choose auto, sequence or full.");
        }
    }

    static Failure damage(String what) {
        return new Failure(
                ExitStatus.DAMAGED,
                what,
                "suspect the adapter, its firmware or the host's memory.");
    }
}
