package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Optional;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.ExitStatus;
import org.jspecify.annotations.Nullable;

/** What is wrong with a file, or with a part of one. The message reads on from the file's name. */
public final class UnusableFile extends RuntimeException {
    /** What it is, from the least grave up, with its share in a command's conclusion. */
    public enum Kind {
        /** Something else, which may well lie beside results. */
        FOREIGN(ExitStatus.PASSED, "file", "gave no result"),
        /** Options in a sweep that a device or the server rules out, which is an answer too. */
        REFUSED(ExitStatus.PASSED, "run", "of a sweep could not start with the options given"),
        /** A failure in a sweep that was resumed. */
        REPEATED(ExitStatus.PASSED, "run", "of a sweep failed, and passed when repeated"),
        /** A run that measured soundly, and so is a sample all the same. */
        MISSED_LIMIT(ExitStatus.LIMIT_MISSED, "run", "missed a limit"),
        SLOW_CLUSTER(ExitStatus.LIMIT_MISSED, "cluster run", "found a slow node or missed a limit"),
        UNFINISHED(ExitStatus.BROKEN, "sweep", "did not finish"),
        /** A result that is cut short, malformed, or from a run that did not finish. */
        BROKEN(ExitStatus.BROKEN, "run", "failed or left no whole result"),
        /** The record of a run that found damaged data. */
        DAMAGED(ExitStatus.DAMAGED, "run", "found damaged data");

        private final ExitStatus status;
        private final String noun;
        private final String predicate;

        Kind(ExitStatus status, String noun, String predicate) {
            this.status = status;
            this.noun = noun;
            this.predicate = predicate;
        }

        ExitStatus status() {
            return status;
        }

        public Tone tone() {
            return status == ExitStatus.PASSED ? Tone.DOUBTFUL : Tone.BAD;
        }

        /** Such as {@code 2 runs missed a limit}. */
        String count(long count) {
            return Text.count(count, noun) + " " + predicate;
        }
    }

    private final Kind kind;
    private final transient @Nullable Run run;
    private final String evidence;

    UnusableFile(Kind kind, String cause) {
        this(kind, cause, null, "");
    }

    private UnusableFile(Kind kind, @Nullable String cause, @Nullable Run run, String evidence) {
        super(cause);
        this.kind = kind;
        this.run = run;
        this.evidence = evidence;
    }

    /** The same, with the run as far as it came and with its own words on the failure. */
    UnusableFile about(@Nullable Run failed, String itsWords) {
        return new UnusableFile(kind, getMessage(), failed, itsWords);
    }

    static UnusableFile unreadable(IOException e) {
        return broken(
                "cannot be read: "
                        + (e instanceof AccessDeniedException
                                ? "permission denied"
                                : e.getMessage()));
    }

    static UnusableFile broken(String cause) {
        return new UnusableFile(Kind.BROKEN, cause);
    }

    static UnusableFile foreign(String cause) {
        return new UnusableFile(Kind.FOREIGN, cause);
    }

    public Kind kind() {
        return kind;
    }

    /** The run that failed, if the file says enough of it. Its figures are no sample. */
    public Optional<Run> run() {
        return Optional.ofNullable(run);
    }

    /** All that the run said of its failure, or nothing. */
    public String evidence() {
        return evidence;
    }
}
