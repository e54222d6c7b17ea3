package org.jperftest.analysis.runs;

/** Why a file gives no sample. The message reads on from the file's name. */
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

    UnusableFile(Kind kind, String cause) {
        super(cause);
        this.kind = kind;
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
}
