package org.jperftest.analysis.conclusion;

import java.util.List;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;

/**
 * One finding of a {@link Assessment}.
 *
 * @param status the exit code that it calls for
 * @param details a line for each file or figure behind it
 * @param remedy empty unless it is an error that the user can put right
 */
public record Statement(
        Tone tone, ExitStatus status, String text, List<String> details, String remedy) {
    /** Its colour, from the gravest down. */
    public enum Tone {
        BAD,
        DOUBTFUL,
        GOOD
    }

    public Statement {
        tone = status == ExitStatus.PASSED ? tone : Tone.BAD;
        text = Text.plain(text);
        details = details.stream().map(Text::plain).toList();
    }

    /** One that leaves the exit code alone. */
    public static Statement of(Tone tone, String text) {
        return of(tone, text, List.of());
    }

    public static Statement of(Tone tone, String text, List<String> details) {
        return new Statement(tone, ExitStatus.PASSED, text, details, "");
    }

    /** An error that ended the work early. What was found before it still counts. */
    public static Statement of(Failure failure) {
        List<String> lines = failure.problem().cause().lines().toList();
        return of(Tone.BAD, lines.getFirst(), lines.subList(1, lines.size()))
                .failing(failure.status(), failure.problem().remedy());
    }

    public Statement failing(ExitStatus newStatus, String newRemedy) {
        return new Statement(tone, newStatus, text, details, newRemedy);
    }

    /** The same as the verdict of a gate: a regression fails, and with --strict so does doubt. */
    public Statement gated(boolean strictAndUnsure) {
        if (tone == Tone.BAD) {
            return failing(ExitStatus.LIMIT_MISSED, "");
        }
        String why = " --strict fails, since a regression is not ruled out in every gated figure.";
        return strictAndUnsure
                ? new Statement(tone, ExitStatus.LIMIT_MISSED, text + why, details, "")
                : this;
    }
}
