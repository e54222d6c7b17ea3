package org.jperftest.analysis.runs;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import picocli.CommandLine.Option;

/** Loads the files and folders that a command was given, and remembers what it left out. */
public final class Inputs {
    private static final int MOST_PROBLEMS_SHOWN = 10;

    /** Hidden files, and what our own commands and a README put beside results. */
    private static final Pattern NEVER_A_RESULT =
            Pattern.compile("(.*/)?\\.[^/].*|.*\\.(md|html|csv|png|hlog|plan|error|partial)");

    @Option(
            names = "--skip-bad",
            description =
                    "Leave out files that are truncated or record a failed run, and name them."
                            + " Damaged data still gives exit 3.")
    private boolean skipBad;

    private final List<String> leftOut = new ArrayList<>();
    private boolean damage;

    /** The runs in a file, or in a folder and those below it, by test. */
    public SortedMap<String, List<Run>> load(Path path) {
        if (!Files.exists(path)) {
            throw Failure.usage(
                    Text.plain(path + " does not exist."),
                    "name a result file or a folder of them.");
        }
        boolean folder = Files.isDirectory(path);
        var runs = new ArrayList<Run>();
        var problems = new ArrayList<String>();
        var foreign = new ArrayList<String>();
        for (Path file : folder ? filesBelow(path) : List.of(path)) {
            try {
                runs.addAll(ResultFile.read(file));
            } catch (UnusableFile e) {
                damage |= e.kind() == Kind.DAMAGED;
                (folder && e.kind() == Kind.FOREIGN ? foreign : problems)
                        .add(Text.plain(file + " " + e.getMessage() + "."));
            }
        }
        if (runs.isEmpty()) {
            problems.addAll(foreign);
            throw refusal(
                    problems.isEmpty()
                            ? List.of(Text.plain(path + " holds no results."))
                            : problems,
                    "give a --json file of a run that passed, JMH's JSON, or all that perftest"
                            + " printed.");
        }
        if (!problems.isEmpty() && !skipBad) {
            throw refusal(problems, "repeat the run, remove the file, or give --skip-bad.");
        }
        leftOut.addAll(problems);
        leftOut.addAll(foreign);
        return oneEndOnly(path, runs).stream()
                .collect(groupingBy(Run::test, TreeMap::new, toList()));
    }

    /** A sentence for each file that gave no sample. */
    public List<String> notes() {
        return leftOut.stream().distinct().map(problem -> "Left out: " + problem).toList();
    }

    /** The verdict, unless a file that was left out records damage. */
    public ExitStatus unlessDamaged(ExitStatus verdict) {
        return damage ? ExitStatus.DAMAGED : verdict;
    }

    /** Both ends report the same run, and counting it twice would feign certainty. */
    private List<Run> oneEndOnly(Path path, List<Run> runs) {
        Set<String> fromClients =
                runs.stream().filter(run -> !run.server()).map(Run::test).collect(toSet());
        List<Run> kept =
                runs.stream()
                        .filter(run -> !run.server() || !fromClients.contains(run.test()))
                        .toList();
        if (kept.size() < runs.size()) {
            leftOut.add("the server's results in " + path + ", since the client's are there too.");
        }
        return kept;
    }

    private Failure refusal(List<String> problems, String remedy) {
        var shown = new ArrayList<>(problems.stream().limit(MOST_PROBLEMS_SHOWN).toList());
        if (problems.size() > shown.size()) {
            shown.add("And " + (problems.size() - shown.size()) + " more.");
        }
        return new Failure(unlessDamaged(ExitStatus.BROKEN), String.join("\n", shown), remedy);
    }

    private static List<Path> filesBelow(Path folder) {
        try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return all.filter(Files::isRegularFile)
                    .filter(
                            file ->
                                    !NEVER_A_RESULT
                                            .matcher(folder.relativize(file).toString())
                                            .matches())
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
