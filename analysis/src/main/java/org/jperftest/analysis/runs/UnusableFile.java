package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Why a file, or a part of one, gives no sample. The message reads on from the file's name. */
public final class UnusableFile extends RuntimeException {
    /** How much it matters. */
    public enum Kind {
        /** Something else, which may well lie beside results. */
        FOREIGN,
        /** A result that is cut short, malformed, or from a run that did not finish. */
        BROKEN,
        /** The record of a run that found damaged data. */
        DAMAGED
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
