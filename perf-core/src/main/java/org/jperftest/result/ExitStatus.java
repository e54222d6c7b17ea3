package org.jperftest.result;

/** The verdict of a run, which both ends exit with. */
public enum ExitStatus {
    PASSED(0),
    /** Could not run or finish. */
    BROKEN(1),
    BAD_USAGE(2),
    /** Damage, or loss on RC. */
    DAMAGED(3),
    /** A limit missed, or a regression. */
    LIMIT_MISSED(4);

    private final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }
}
