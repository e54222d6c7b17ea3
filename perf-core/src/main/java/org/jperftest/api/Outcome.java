package org.jperftest.api;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.util.Optional;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.TestResult;
import org.jperftest.session.Conclusion;
import org.jspecify.annotations.Nullable;

/** What came of a test: its figures if it got far enough, and its problem unless it passed. */
public final class Outcome {
    private final Conclusion conclusion;
    private final @Nullable InetAddress peer;

    Outcome(Conclusion conclusion, @Nullable InetAddress peer) {
        this.conclusion = conclusion;
        this.peer = peer;
    }

    /** For a test that ended before it had a session. */
    static Outcome of(Throwable thrown, @Nullable InetAddress peer) {
        Failure failure = Failure.of(thrown);
        return new Outcome(new Conclusion(failure.status(), null, Tally.EMPTY, failure), peer);
    }

    /** Whether the test ran to its end, with no damage and no missed limit. */
    public boolean passed() {
        return conclusion.failure() == null;
    }

    /** The verdict, whose code the command line would exit with. */
    public ExitStatus status() {
        return conclusion.status();
    }

    /**
     * Returns this outcome if the test passed.
     *
     * @throws Failure with the problem, if it did not
     */
    public Outcome requirePassed() {
        if (conclusion.failure() != null) {
            throw conclusion.failure();
        }
        return this;
    }

    /** Why the test did not pass. */
    public Optional<Problem> problem() {
        return failure().map(Failure::problem);
    }

    /** The problem as an exception, whose cause is the one behind it, if any. */
    public Optional<Failure> failure() {
        return Optional.ofNullable(conclusion.failure());
    }

    /** False if the test ended before it had a device. */
    public boolean hasResult() {
        return conclusion.result() != null;
    }

    /**
     * The content of a result file. A test that failed has one too, as far as it got.
     *
     * @throws Failure with the problem, unless it {@link #hasResult}
     */
    public TestResult result() {
        TestResult result = conclusion.result();
        if (result == null) {
            throw requireNonNull(conclusion.failure());
        }
        return result;
    }

    /** All that both ends checked or counted, the margins of a timed run included. */
    public Tally counts() {
        return conclusion.total();
    }

    /** The other end of the side channel, if there was one. */
    public Optional<InetAddress> peer() {
        return Optional.ofNullable(peer);
    }

    @Override
    public String toString() {
        return failure().map(Failure::text).orElse("passed");
    }
}
