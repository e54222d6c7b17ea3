package org.jperftest.rping;

import java.io.PrintWriter;
import java.io.Writer;
import java.util.function.BooleanSupplier;

/** Where an end prints, and how it learns that the user wants it to stop. */
final class Terminal {
    final PrintWriter err;

    /** Callers test these first, so that a quiet run builds no text. */
    final boolean verbose;

    final boolean debugging;

    private final PrintWriter out;
    private final BooleanSupplier interrupted;
    private volatile boolean readerGone;

    Terminal(
            PrintWriter out,
            PrintWriter err,
            boolean verbose,
            boolean debugging,
            BooleanSupplier interrupted) {
        this.out = out;
        this.err = err;
        this.verbose = verbose;
        this.debugging = debugging;
        this.interrupted = interrupted;
    }

    static Terminal silent() {
        var nowhere = new PrintWriter(Writer.nullWriter());
        return new Terminal(nowhere, nowhere, false, false, () -> false);
    }

    /** The same, but also stopped by {@code reason}. */
    Terminal alsoStoppedBy(BooleanSupplier reason) {
        return new Terminal(out, err, verbose, debugging, () -> stopped() || reason.getAsBoolean());
    }

    void print(String line) {
        out.println(line);
        // The JVM ignores SIGPIPE, so `rping -v | head` would never end.
        if (out.checkError()) {
            readerGone = true;
        }
    }

    void debug(String line) {
        if (debugging) {
            print(line);
        }
    }

    boolean stopped() {
        return readerGone || interrupted.getAsBoolean();
    }
}
