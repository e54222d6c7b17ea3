package org.jperftest.connect;

import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.Arrays;
import org.jperftest.verbs.VerbsException;

/** Ends a command with a cause, a remedy and an exit status. */
public class Failure extends RuntimeException {
    private final ExitStatus status;

    public Failure(ExitStatus status, String cause, String remedy) {
        this(status, cause + "\nFix: " + remedy);
    }

    Failure(ExitStatus status, String message) {
        super(message);
        this.status = status;
    }

    public static Failure broken(String cause, String remedy) {
        return new Failure(ExitStatus.BROKEN, cause, remedy);
    }

    public static Failure usage(String cause, String remedy) {
        return new Failure(ExitStatus.BAD_USAGE, cause, remedy);
    }

    /** Anything thrown, as a failure that can be shown to a user. */
    public static Failure of(Throwable thrown) {
        return switch (thrown) {
            case Failure failure -> failure;
            case VerbsException verbs ->
                    new Failure(ExitStatus.BROKEN, String.valueOf(verbs.getMessage()));
            case UncheckedIOException io ->
                    broken(
                            "Input or output failed: " + io.getCause() + ".",
                            "check the path, its permissions and the free space.");
            case InvalidPathException path ->
                    usage(
                            "Cannot use the path "
                                    + path.getInput()
                                    + ": "
                                    + path.getReason()
                                    + ".",
                            "choose a name in ASCII, or set LC_ALL to a UTF-8 locale.");
            case OutOfMemoryError memory ->
                    broken(
                            "Out of memory: " + memory.getMessage() + ".",
                            "ask for less, or give the JVM more with -Xmx.");
            default ->
                    broken(
                            "Internal error: "
                                    + thrown
                                    + Arrays.stream(thrown.getStackTrace())
                                            .filter(
                                                    frame ->
                                                            frame.getClassName()
                                                                    .startsWith("org.jperftest"))
                                            .findFirst()
                                            .map(frame -> " in " + frame)
                                            .orElse("")
                                    + ".",
                            "this is a bug in jperftest; please report it with the command that you"
                                    + " ran.");
        };
    }

    /** The same failure, saying which part of a run it ended. */
    public Failure during(String phase) {
        return new Failure(status, text() + "\nPhase: " + phase);
    }

    public ExitStatus status() {
        return status;
    }

    /** The cause and the remedy. */
    public String text() {
        return String.valueOf(getMessage());
    }
}
