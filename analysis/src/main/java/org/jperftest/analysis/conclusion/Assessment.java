package org.jperftest.analysis.conclusion;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jperftest.analysis.text.Text;
import org.jperftest.cli.Cli;
import org.jperftest.report.JUnitXml;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;

/**
 * The verdict on all that a command read. The terminal, Markdown, JUnit XML, the page and the exit
 * code only show it.
 *
 * @param statements at least one, the gravest first
 * @param notes what a reader should know besides
 */
public record Assessment(List<Statement> statements, List<String> notes) {
    private static final int MOST_DETAILS_PRINTED = 10;

    private static final List<ExitStatus> GRAVEST_FIRST =
            List.of(
                    ExitStatus.DAMAGED,
                    ExitStatus.BROKEN,
                    ExitStatus.BAD_USAGE,
                    ExitStatus.LIMIT_MISSED,
                    ExitStatus.PASSED);

    public Assessment {
        statements =
                statements.stream()
                        .distinct()
                        .sorted(
                                comparing(Statement::tone)
                                        .thenComparingInt(
                                                one -> GRAVEST_FIRST.indexOf(one.status())))
                        .toList();
        notes = notes.stream().map(Text::plain).distinct().toList();
    }

    public ExitStatus status() {
        return statements.getFirst().status();
    }

    /** One line. That of a failure has only bad news, so that no script finds a pass in it. */
    public String headline() {
        return statements.stream()
                .filter(this::isInHeadline)
                .map(Statement::text)
                .collect(joining(" "));
    }

    /** Prints the errors and their remedies to {@code err}, and all else to {@code out}. */
    public void print(PrintWriter out, PrintWriter err) {
        var lines = new ArrayList<>(notes);
        for (Statement one : statements) {
            if (one.remedy().isEmpty()) {
                lines.addAll(aboveHeadline(one));
            } else {
                out.flush();
                String cause =
                        one.text()
                                + details(one).stream()
                                        .map(line -> "\n  " + line)
                                        .collect(joining());
                Cli.print(new Failure(one.status(), cause, one.remedy()), err);
            }
        }
        lines.forEach(out::println);
        out.println((lines.isEmpty() ? "" : "\n") + headline());
    }

    public String markdown() {
        String list =
                Stream.concat(
                                notes.stream(),
                                statements.stream().flatMap(one -> aboveHeadline(one).stream()))
                        .map(line -> "- " + Text.markdown(line) + "\n")
                        .collect(joining());
        return list + (list.isEmpty() ? "" : "\n") + Text.markdown(headline()) + "\n";
    }

    /** A suite with the one case {@code verdict}. A pass that is not plain counts as skipped. */
    String junit(String command, Duration took) {
        JUnitXml.State state =
                switch (status()) {
                    case DAMAGED, LIMIT_MISSED -> JUnitXml.State.FAILURE;
                    case BROKEN, BAD_USAGE -> JUnitXml.State.ERROR;
                    case PASSED ->
                            statements.getFirst().tone() == Statement.Tone.GOOD
                                    ? JUnitXml.State.PASSED
                                    : JUnitXml.State.SKIPPED;
                };
        var lines = new ArrayList<>(List.of(headline()));
        statements.forEach(one -> lines.addAll(aboveHeadline(one)));
        lines.addAll(notes);
        return JUnitXml.write(
                command,
                took,
                List.of(new JUnitXml.Case("verdict", state, String.join("\n", lines))));
    }

    private boolean isInHeadline(Statement one) {
        return status() == ExitStatus.PASSED || one.tone() == Statement.Tone.BAD;
    }

    private List<String> aboveHeadline(Statement one) {
        var lines = new ArrayList<>(details(one));
        if (!isInHeadline(one)) {
            lines.add(one.text());
        }
        return lines;
    }

    private static List<String> details(Statement one) {
        var lines = new ArrayList<>(one.details().stream().limit(MOST_DETAILS_PRINTED).toList());
        if (lines.size() < one.details().size()) {
            lines.add("And " + (one.details().size() - lines.size()) + " more.");
        }
        return lines;
    }
}
