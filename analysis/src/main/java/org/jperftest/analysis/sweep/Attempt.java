package org.jperftest.analysis.sweep;

import java.util.regex.Pattern;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;

/** How one run ended: the exit code and stderr of the end that tells the most. */
record Attempt(int exit, String stderr) {
    private static final String ERROR = "Error: ";

    /** As serve says it, and not as in the text of EBUSY. */
    private static final Pattern BUSY = Pattern.compile("(?<!resource )\\bbusy\\b");

    static Attempt broken(String cause) {
        return new Attempt(ExitStatus.BROKEN.code(), ERROR + cause + "\n");
    }

    boolean is(ExitStatus status) {
        return exit == status.code();
    }

    boolean foundServerBusy() {
        return is(ExitStatus.BROKEN) && BUSY.matcher(cause()).find();
    }

    /** The error's first line, or else the last thing said. */
    String cause() {
        return Text.plain(
                stderr.lines()
                        .filter(line -> line.startsWith(ERROR))
                        .map(line -> line.substring(ERROR.length()))
                        .findFirst()
                        .or(
                                () ->
                                        stderr.lines()
                                                .filter(line -> !line.isBlank())
                                                .reduce((_, last) -> last + " (exit " + exit + ")"))
                        .orElse("The run ended with exit " + exit + "."));
    }
}
