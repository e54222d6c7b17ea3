package org.jperftest.result;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A {@link Problem} that ends a command or a call, with the exception behind it as its cause. */
public class Failure extends RuntimeException {
    private static final String FIX = "\nFix: ";
    private static final String PHASE = "\nPhase: ";

    /** The remedy where two ends do not understand each other. */
    public static final String SAME_FLAGS =
            "run the same tool on both ends, with the same -s, -n, -a, -b, -q, -c, -D, -R, -z and"
                    + " --reversed, and with -x on both or neither";

    private final ExitStatus status;
    private final transient Problem problem;

    public Failure(ExitStatus status, String cause, String remedy) {
        this(status, problem(kindOf(status), cause, remedy), null);
    }

    public Failure(Kind kind, String cause, String remedy) {
        this(statusOf(kind), problem(kind, cause, remedy), null);
    }

    private Failure(ExitStatus status, Problem problem, @Nullable Throwable thrown) {
        this(status, problem.cause() + FIX + problem.remedy(), problem, thrown);
    }

    private Failure(ExitStatus status, String text, Problem problem, @Nullable Throwable thrown) {
        super(text, thrown);
        this.status = status;
        this.problem = problem;
    }

    public static Failure of(Kind kind, String cause, String remedy) {
        return new Failure(kind, cause, remedy);
    }

    /** For a reason that has no kind of its own. */
    public static Failure broken(String cause, String remedy) {
        return new Failure(Kind.OTHER, cause, remedy);
    }

    public static Failure usage(String cause, String remedy) {
        return new Failure(Kind.USAGE, cause, remedy);
    }

    /** Options that are fine in themselves, and that this device or peer cannot run. */
    public static Failure unsupported(String cause, String remedy) {
        return new Failure(Kind.UNSUPPORTED, cause, remedy);
    }

    /** The peer sent something that is no part of the protocol. */
    public static Failure garbled(String what) {
        return of(
                Kind.PROTOCOL,
                "The peer sent " + what + ".",
                "check that the port belongs to jperftest or perftest, and " + SAME_FLAGS + ".");
    }

    /** A peer's or a user's words, without the control characters that would act on a terminal. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}&&[^\\n]]", "?");
    }

    /** The verdict of a run that was told to stop. */
    public static Failure interrupted() {
        return of(
                Kind.INTERRUPTED,
                "The run was interrupted, so its result is partial.",
                "let it finish for a whole one.");
    }

    /** Anything thrown, as a failure that can be shown to a user. */
    public static Failure of(Throwable thrown) {
        if (thrown instanceof Failure failure) {
            return failure;
        }
        Problem problem =
                switch (thrown) {
                    case VerbsException verbs ->
                            parse(Kind.DEVICE, null, String.valueOf(verbs.getMessage()));
                    case UncheckedIOException io -> of(requireNonNull(io.getCause())).problem;
                    case IOException io ->
                            problem(
                                    Kind.OUTPUT,
                                    "Input or output failed: " + words(io) + ".",
                                    "check the path, its permissions and the free space.");
                    case InvalidPathException path ->
                            problem(
                                    Kind.USAGE,
                                    "Cannot use the path %s: %s."
                                            .formatted(path.getInput(), path.getReason()),
                                    "choose a name in ASCII, or set LC_ALL to a UTF-8 locale.");
                    case OutOfMemoryError memory ->
                            problem(
                                    Kind.OTHER,
                                    "Out of memory: " + memory.getMessage() + ".",
                                    "ask for less, or give the JVM more with -Xmx.");
                    default ->
                            problem(
                                    Kind.INTERNAL,
                                    "Internal error.",
                                    "this is a bug in jperftest; please run the command again with"
                                            + " JPERFTEST_TRACE=1, and report what it prints.");
                };
        return new Failure(statusOf(problem.kind()), problem, thrown);
    }

    /** A failure that the peer has sent as its {@link #text}. */
    public static Failure reportedBy(
            Problem.End peer, ExitStatus status, @Nullable Kind kind, String text) {
        String reported =
                "The " + (peer == Problem.End.CLIENT ? "client" : "server") + " reports: " + text;
        boolean fits = kind != null && statusOf(kind) == status;
        return new Failure(
                status,
                reported,
                parse(fits ? requireNonNull(kind) : kindOf(status), peer, reported),
                null);
    }

    /** The same failure, saying which part of a run it ended. */
    public Failure during(String phase) {
        return new Failure(status, text() + PHASE + phase, problem, getCause());
    }

    /** The same, and its problem names the phase, and this end unless it came from the peer. */
    public Failure during(Problem.Phase phase, boolean client) {
        Problem.End end =
                requireNonNullElse(problem.end(), client ? Problem.End.CLIENT : Problem.End.SERVER);
        var placed = new Problem(problem.kind(), end, phase, problem.cause(), problem.remedy());
        return new Failure(status, text() + PHASE + phase.words(), placed, getCause());
    }

    /** The same words and exit status, where the caller knows better what kind of problem it is. */
    public Failure as(Kind kind) {
        if (statusOf(kind) != status || problem.kind() == Kind.INTERNAL) {
            return this;
        }
        var known =
                new Problem(
                        kind, problem.end(), problem.phase(), problem.cause(), problem.remedy());
        return new Failure(status, text(), known, getCause());
    }

    public ExitStatus status() {
        return status;
    }

    public Problem problem() {
        return problem;
    }

    /** The cause and the remedy. */
    public String text() {
        return String.valueOf(getMessage());
    }

    private static Problem problem(Kind kind, String cause, String remedy) {
        return new Problem(kind, null, null, cause, remedy);
    }

    private static Problem parse(Kind kind, Problem.@Nullable End end, String text) {
        String[] parts = text.split(PHASE, 2)[0].split(FIX, 2);
        return new Problem(kind, end, null, parts[0], parts.length > 1 ? parts[1] : "");
    }

    /** Some exceptions have only the path as their message, and the reason in their class. */
    private static String words(IOException io) {
        return requireNonNullElse(io.getMessage(), "no reason was given")
                + switch (io) {
                    case NoSuchFileException _ -> " does not exist";
                    case AccessDeniedException _ -> ": permission denied";
                    case FileAlreadyExistsException _ -> " exists already";
                    case NotDirectoryException _ -> " is not a folder";
                    default -> "";
                };
    }

    private static Kind kindOf(ExitStatus status) {
        return switch (status) {
            case BAD_USAGE -> Kind.USAGE;
            case DAMAGED -> Kind.DAMAGE;
            case LIMIT_MISSED -> Kind.LIMIT;
            case PASSED, BROKEN -> Kind.OTHER;
        };
    }

    private static ExitStatus statusOf(Kind kind) {
        return switch (kind) {
            case USAGE -> ExitStatus.BAD_USAGE;
            case DAMAGE -> ExitStatus.DAMAGED;
            case LIMIT -> ExitStatus.LIMIT_MISSED;
            default -> ExitStatus.BROKEN;
        };
    }
}
