package org.jperftest.analysis.sweep;

import java.util.List;
import java.util.regex.Pattern;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;

/** How one run ended: the exit code and stderr of the end that tells the most. */
record Attempt(int exit, String stderr) {
    private static final String ERROR = "Error: ";

    /** As serve says it, and not as in the text of EBUSY. */
    private static final Pattern BUSY = Pattern.compile("(?<!resource )\\bbusy\\b");

    private static final Pattern NO_SERVER =
            Pattern.compile("Cannot connect to |The host .* is not known");
    private static final Pattern MISHAP =
            Pattern.compile(
                    "The peer (closed|has been silent)|Interrupted|The result |Internal error");

    static Attempt broken(String cause) {
        return new Attempt(ExitStatus.BROKEN.code(), ERROR + cause + "\n");
    }

    boolean is(ExitStatus status) {
        return exit == status.code();
    }

    boolean foundServerBusy() {
        return is(ExitStatus.BROKEN) && BUSY.matcher(cause()).find();
    }

    boolean foundNoServer() {
        return is(ExitStatus.BROKEN) && NO_SERVER.matcher(cause()).lookingAt();
    }

    /** Whether it may be the answer to these options, as opposed to a crash or a lost peer. */
    boolean mayBeRefusal() {
        return stderr.contains(ERROR) && !foundNoServer() && !MISHAP.matcher(cause()).lookingAt();
    }

    /** The error's first line, or else the last thing said. */
    String cause() {
        List<String> lines =
                stderr.lines().filter(line -> !line.isBlank()).map(Text::plain).toList();
        return lines.stream()
                .filter(line -> line.startsWith(ERROR))
                .map(line -> line.substring(ERROR.length()))
                .findFirst()
                .orElseGet(
                        () ->
                                (lines.isEmpty() ? "No message" : lines.getLast())
                                        + " (exit "
                                        + exit
                                        + ")");
    }
}
