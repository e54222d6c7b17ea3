package org.jperftest.analysis.runs;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.analysis.runs.internal.Found;
import org.jperftest.analysis.runs.internal.Found.Rejected;
import org.jperftest.analysis.runs.internal.IntervalFile;
import org.jperftest.analysis.text.Text;
import org.jperftest.connect.ExitStatus;
import org.jperftest.connect.Failure;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Loads the files and folders that a command was given, and remembers what it left out. */
public final class Inputs {
    private static final int MOST_PROBLEMS_SHOWN = 10;

    /** What our own commands and a README put beside results. */
    private static final Pattern NEVER_A_RESULT =
            Pattern.compile("(?s).*\\.(md|html|csv|png|hlog|plan|partial|xml)");

    private static final Pattern TEST_NAME =
            Pattern.compile("(ib_)?(send|write|read|atomic)[-_](bw|lat)");

    @Option(
            names = "--skip-bad",
            description =
                    "Leave out files that are truncated or record a failed run, and name them."
                            + " Damaged data still gives exit 3.")
    private boolean skipBad;

    private @Nullable String untitledTest;
    private final List<String> notes = new ArrayList<>();
    private boolean damage;

    /** Scripts abbreviated --skip-bad like this before other flags began with an s. */
    @Option(names = "--s", hidden = true)
    void skipBad(boolean skip) {
        skipBad = skip;
    }

    @Option(
            names = "--test",
            paramLabel = "NAME",
            description = "The test of perftest tables that have no title, such as write-bw.")
    void untitledTest(String name) {
        if (!TEST_NAME.matcher(name).matches()) {
            throw Failure.usage(
                    Text.plain("--test " + name + " is not one of perftest's tests."),
                    "give send-, write-, read- or atomic- with bw or lat.");
        }
        untitledTest = name.replace("ib_", "").replace('_', '-');
    }

    @Option(
            names = "--pool-hosts",
            description =
                    "Take runs between different hosts as repeats, as when pods get new names.")
    private boolean poolHosts;

    /** The runs in a file, or in a folder and those below it, by test. */
    public SortedMap<String, List<Run>> load(Path path) {
        return samples(find(List.of(path)));
    }

    /** Reads all that the paths hold, and refuses only a path that does not exist. */
    public Found find(List<Path> paths) {
        for (Path path : paths) {
            if (!Files.exists(path)) {
                throw Failure.usage(
                        Text.plain(path + " does not exist."),
                        "name a result file or a folder of them.");
            }
        }
        var tree = new FileTree(paths);
        var runs = new ArrayList<Run>();
        var rejected = new ArrayList<>(tree.skipped);
        var intervalFiles = new ArrayList<IntervalFile>();
        for (Path file : tree.files) {
            Optional<IntervalFile> intervals = IntervalFile.of(file);
            if (intervals.isPresent()) {
                intervalFiles.add(intervals.get());
            } else if (paths.equals(List.of(file))
                    || !NEVER_A_RESULT.matcher(file.toString()).matches()) {
                Contents contents = ResultFile.contents(file, untitledTest);
                contents.runs.forEach(run -> runs.add(poolHosts ? run.withHostsPooled() : run));
                contents.problems.forEach(problem -> rejected.add(new Rejected(file, problem)));
            }
        }
        return new Found(
                paths.size() > 3
                        ? Text.count(paths.size(), "path")
                        : paths.stream().map(Path::toString).collect(joining(", ")),
                runs,
                rejected.stream().filter(one -> one.reason().kind() != Kind.FOREIGN).toList(),
                rejected.stream().filter(one -> one.reason().kind() == Kind.FOREIGN).toList(),
                intervalFiles);
    }

    /** The runs by test. Throws if there is none, or if one failed and there is no --skip-bad. */
    public SortedMap<String, List<Run>> samples(Found found) {
        damage |= found.failed().stream().anyMatch(Rejected::isDamage);
        if (found.runs().isEmpty()) {
            throw nothingIn(found);
        }
        List<String> failures = found.failed().stream().map(Rejected::sentence).toList();
        if (!failures.isEmpty() && !skipBad) {
            throw refusal(failures, "repeat the run, remove the file, or give --skip-bad.");
        }
        failures.forEach(this::leftOut);
        for (Run run : found.runs()) {
            if (run.provenance().missedLimit() != null) {
                notes.add(Text.plain(run.file() + " missed a limit, and counts as a sample."));
            }
        }
        return samplesBesideFailures(found);
    }

    /** The runs by test, for a command that shows the failed ones itself. There may be none. */
    public SortedMap<String, List<Run>> samplesBesideFailures(Found found) {
        found.foreign().forEach(one -> leftOut(one.sentence()));
        return oneEndOnly(found).stream().collect(groupingBy(Run::test, TreeMap::new, toList()));
    }

    /** Says why there is no sample. */
    public Failure nothingIn(Found found) {
        damage |= found.failed().stream().anyMatch(Rejected::isDamage);
        List<String> problems =
                Stream.concat(
                                Stream.concat(found.failed().stream(), found.foreign().stream())
                                        .map(Rejected::sentence),
                                found.intervalFiles().stream()
                                        .map(
                                                file ->
                                                        Text.plain(file.path().toString())
                                                                + " holds intervals, which only"
                                                                + " `jperftest report` draws."))
                        .toList();
        return refusal(
                problems.isEmpty()
                        ? List.of(Text.plain(found.name() + " holds no results."))
                        : problems,
                "give a --json file of a run that passed, JMH's JSON, or all that perftest"
                        + " printed.");
    }

    /** Whether failed runs may be left out. */
    public boolean skipsBad() {
        return skipBad;
    }

    /** A sentence for each file that gave no sample, or a doubtful one. */
    public List<String> notes() {
        return notes.stream().distinct().toList();
    }

    /** The verdict, unless a file that was left out records damage. */
    public ExitStatus unlessDamaged(ExitStatus verdict) {
        return damage ? ExitStatus.DAMAGED : verdict;
    }

    private void leftOut(String sentence) {
        notes.add("Left out: " + sentence);
    }

    /** Both ends report the same run, and counting it twice would feign certainty. */
    private List<Run> oneEndOnly(Found found) {
        Set<String> fromClients =
                found.runs().stream().filter(run -> !run.server()).map(Run::test).collect(toSet());
        List<Run> kept =
                found.runs().stream()
                        .filter(run -> !run.server() || !fromClients.contains(run.test()))
                        .toList();
        if (kept.size() < found.runs().size()) {
            leftOut(
                    "the server's results in "
                            + found.name()
                            + ", since the client's are there too.");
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
}
