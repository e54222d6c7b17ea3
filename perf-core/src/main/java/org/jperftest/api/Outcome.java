package org.jperftest.api;

import static java.util.Objects.requireNonNull;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Optional;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem;
import org.jperftest.result.Tally;
import org.jperftest.result.TestResult;
import org.jperftest.session.Verdict;

/** What came of a test: its figures if it got far enough, and its problem unless it passed. */
public final class Outcome {
    private final Verdict verdict;

    Outcome(Verdict verdict) {
        this.verdict = verdict;
    }

    /** Whether the test ran to its end, with no damage and no missed limit. */
    public boolean passed() {
        return verdict.failure() == null;
    }

    /** The verdict, whose code the command line would exit with. */
    public ExitStatus status() {
        return failure().map(Failure::status).orElse(ExitStatus.PASSED);
    }

    /**
     * Returns this outcome if the test passed.
     *
     * @throws Failure with the problem, if it did not
     */
    public Outcome requirePassed() {
        if (verdict.failure() != null) {
            throw verdict.failure();
        }
        return this;
    }

    /** Why the test did not pass. */
    public Optional<Problem> problem() {
        return failure().map(Failure::problem);
    }

    /** The problem as an exception, whose cause is the one behind it, if any. */
    public Optional<Failure> failure() {
        return Optional.ofNullable(verdict.failure());
    }

    /** False if the test ended before it had a device. */
    public boolean hasResult() {
        return verdict.result() != null;
    }

    /**
     * The content of a result file. A test that failed has one too, as far as it got.
     *
     * @throws Failure with the problem, unless it {@link #hasResult}
     */
    public TestResult result() {
        TestResult result = verdict.result();
        if (result == null) {
            throw requireNonNull(verdict.failure());
        }
        return result;
    }

    /**
     * Writes the {@link #result} to a file in one step, as {@code --json} does, for {@code
     * jperftest compare}, {@code report} and {@code trend}.
     *
     * @throws Failure if there is no result, or the file cannot be written
     */
    public void save(Path file) {
        OutputFile.checked(file).write(Json.write(result()));
    }

    /** All that both ends checked or counted, the margins of a timed run included. */
    public Tally counts() {
        return verdict.counts();
    }

    /** The other end of the side channel, if there was one. */
    public Optional<InetAddress> peer() {
        return Optional.ofNullable(verdict.peer());
    }

    @Override
    public String toString() {
        return failure().map(Failure::text).orElse("passed");
    }
}
