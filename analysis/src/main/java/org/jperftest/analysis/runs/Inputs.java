package org.jperftest.analysis.runs;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jperftest.analysis.conclusion.Assessment;
import org.jperftest.analysis.conclusion.Statement;
import org.jperftest.analysis.conclusion.Statement.Tone;
import org.jperftest.analysis.runs.Found.Rejected;
import org.jperftest.analysis.runs.Found.Soak;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.spec.TestKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * Loads the files and folders that a command was given, and brings all bad news in them to its
 * conclusion.
 */
public final class Inputs {
    private static final int MOST_FILES_IN_HEADLINE = 3;

    /**
     * What a command adds to the name of an earlier run's file, which is then no part of its
     * folder's result.
     */
    public static final String SET_ASIDE = ".previous";

    /** What our own commands and a README put beside results. */
    private static final Pattern NEVER_A_RESULT =
            Pattern.compile("(?s).*\\.(md|html|csv|png|hlog|partial|xml)");

    @Option(
            names = "--skip-bad",
            description =
                    "Do not fail for runs that failed or missed a limit, or for unreadable files."
                            + " The verdict still names them, and damaged data still gives exit 3.")
    private boolean skipBad;

    private @Nullable String untitledTest;
    private final List<String> notes = new ArrayList<>();
    private final List<Rejected> rejected = new ArrayList<>();
    private final List<Statement> statements = new ArrayList<>();

    /** Whether a path had nothing but failures, so that --skip-bad would leave no sample. */
    private boolean onlyFailures;

    @Option(
            names = "--test",
            paramLabel = "NAME",
            description = "The test of perftest tables that have no title, such as write-bw.")
    void untitledTest(String name) {
        untitledTest = name.replaceFirst("^ib_", "").replace('_', '-');
        if (TestKind.named(untitledTest).isEmpty()) {
            throw Failure.usage(
                    Text.plain("--test " + name + " is not one of perftest's tests."),
                    "give send-, write-, read- or atomic- with bw or lat.");
        }
    }

    @Option(
            names = "--pool-hosts",
            description =
                    "Take runs between different hosts as repeats, as when pods get new names.")
    private boolean poolHosts;

    /** Reads all that the paths hold, and refuses only a path that does not exist. */
    public Found find(List<Path> paths) {
        return find(paths, (_, _) -> {});
    }

    /**
     * The same, and each file of intervals goes to {@code draw}, since they are too large to keep.
     */
    public Found find(List<Path> paths, BiConsumer<IntervalFile, IntervalSeries> draw) {
        for (Path path : paths) {
            if (!Files.exists(path)) {
                throw Failure.usage(
                        Text.plain(path + " does not exist."),
                        "name a result file or a folder of them.");
            }
        }
        var tree = new FileTree(paths);
        notes.addAll(tree.notes);
        String name =
                paths.size() > 3
                        ? Text.count(paths.size(), "path")
                        : paths.stream().map(Path::toString).collect(joining(", "));
        var found =
                new Found(
                        name,
                        new ArrayList<>(),
                        new ArrayList<>(tree.unreadable),
                        new ArrayList<>());
        for (Path file : tree.files) {
            if (file.toString().endsWith(SET_ASIDE) && !paths.contains(file)) {
                continue;
            }
            Optional<IntervalFile> intervals = IntervalFile.of(file);
            if (intervals.isPresent()) {
                readIntervals(intervals.get(), found, draw);
            } else if (SweepRecords.isOne(file)) {
                SweepRecords.read(file)
                        .ifPresent(why -> found.rejected().add(new Rejected(file, why)));
            } else if (ClusterJson.isAt(file)) {
                found.rejected().add(ClusterJson.read(file));
            } else if (paths.equals(List.of(file))
                    || !NEVER_A_RESULT.matcher(file.toString()).matches()) {
                readRuns(file, found);
            }
        }
        return found;
    }

    /**
     * The runs by test. All else that was found goes into the conclusion, and so does having no
     * run.
     *
     * @param soaksWillDo whether the command can do with files of intervals alone
     */
    public SortedMap<String, List<Run>> samples(Found found, boolean soaksWillDo) {
        keepBadNews(found);
        List<Rejected> foreign =
                found.rejected().stream().filter(one -> one.kind() == Kind.FOREIGN).toList();
        if (!found.runs().isEmpty() || (soaksWillDo && !found.soaks().isEmpty())) {
            rejected.addAll(foreign);
        } else if (found.rejected().stream()
                .anyMatch(one -> one.kind().status() != ExitStatus.PASSED)) {
            rejected.addAll(foreign);
            onlyFailures = true;
        } else {
            var why = new ArrayList<>(foreign.stream().map(Rejected::sentence).toList());
            for (Soak soak : found.soaks()) {
                why.add(soak.file() + " holds intervals, which only `jperftest report` draws.");
            }
            statements.add(
                    Statement.of(Tone.BAD, found.name() + " holds no results.", why)
                            .failing(
                                    ExitStatus.BROKEN,
                                    "give a --json file of a run that passed, JMH's JSON, or all"
                                            + " that perftest printed."));
        }
        return oneEndOnly(found).stream().collect(groupingBy(Run::test, TreeMap::new, toList()));
    }

    /** For a command that takes no samples from the paths. */
    public void keepBadNews(Found found) {
        found.rejected().stream().filter(one -> one.kind() != Kind.FOREIGN).forEach(rejected::add);
        found.soaks().forEach(soak -> statements.addAll(soak.statements()));
    }

    /** Joins what a command made of its samples with all that was wrong with its inputs. */
    public Assessment conclude(List<Statement> findings, List<String> moreNotes) {
        var all = new ArrayList<Statement>();
        rejected.stream()
                .collect(groupingBy(Rejected::kind, TreeMap::new, toList()))
                .reversed()
                .forEach((kind, some) -> all.add(statement(kind, some)));
        all.addAll(statements);
        all.addAll(findings);
        return new Assessment(all, Stream.concat(notes.stream(), moreNotes.stream()).toList());
    }

    private Statement statement(Kind kind, List<Rejected> some) {
        // The same folder may be on both sides of a comparison.
        List<String> sentences = some.stream().map(Rejected::sentence).distinct().toList();
        List<String> files = some.stream().map(one -> one.file().toString()).distinct().toList();
        boolean skippable =
                kind.status() != ExitStatus.PASSED && kind != Kind.DAMAGED && !onlyFailures;
        boolean skipped = skippable && skipBad;
        String text =
                "%s%s: %s."
                        .formatted(
                                kind.count(kind == Kind.FOREIGN ? files.size() : sentences.size()),
                                skipped ? " (allowed by --skip-bad)" : "",
                                Text.shortList(files, MOST_FILES_IN_HEADLINE));
        Statement statement = Statement.of(kind.tone(), text, sentences);
        return skipped || kind.status() == ExitStatus.PASSED
                ? statement
                : statement.failing(
                        kind.status(),
                        "find the cause, then repeat the run or resume the sweep"
                                + (skippable ? ", or give --skip-bad." : "."));
    }

    private void readRuns(Path file, Found found) {
        Contents contents = ResultFile.contents(file, untitledTest);
        contents.problems.forEach(problem -> found.rejected().add(new Rejected(file, problem)));
        if (poolHosts) {
            contents.poolHosts();
        }
        for (Run run : contents.runs) {
            found.runs().add(run);
            String words = run.provenance().missedLimit();
            if (words != null) {
                var missed =
                        new UnusableFile(
                                Kind.MISSED_LIMIT, "missed a limit, and counts as a sample");
                found.rejected().add(new Rejected(file, missed.about(run, words)));
            }
        }
    }

    private void readIntervals(
            IntervalFile file, Found found, BiConsumer<IntervalFile, IntervalSeries> draw) {
        Path path = file.path();
        IntervalSeries series = IntervalSeries.read(file);
        Instant date = series.count() == 0 ? null : Instant.ofEpochSecond((long) series.start());
        series.problem()
                .ifPresent(problem -> found.rejected().add(new Rejected(path, problem, date)));
        if (date == null) {
            return;
        }
        String cut = "Left out: the last line of " + path + ", which a kill may have cut short: ";
        series.cutLine().ifPresent(why -> notes.add(cut + why + "."));
        var bad = new ArrayList<Statement>();
        if (series.problem().isEmpty() && !series.badMessages().isEmpty()) {
            bad.add(
                    Statement.of(
                            Tone.DOUBTFUL,
                            path + ": of its messages, " + series.badMessages() + "."));
        }
        DoubleSummaryStatistics outages = series.outageSeconds;
        if (outages.getCount() > 0) {
            bad.add(
                    Statement.of(
                            Tone.BAD,
                            "%s: %s in %s, %s %s."
                                    .formatted(
                                            path,
                                            Text.count(outages.getCount(), "outage"),
                                            Text.duration(series.end() - series.start()),
                                            outages.getCount() == 1 ? "of" : "the longest of",
                                            Text.duration(outages.getMax()))));
        }
        found.soaks().add(new Soak(path, date, bad));
        draw.accept(file, series);
    }

    /** Both ends report the same run, and counting it twice would make the intervals too narrow. */
    private List<Run> oneEndOnly(Found found) {
        Set<String> fromClients =
                found.runs().stream().filter(run -> !run.server()).map(Run::test).collect(toSet());
        List<Run> kept =
                found.runs().stream()
                        .filter(run -> !run.server() || !fromClients.contains(run.test()))
                        .toList();
        if (kept.size() < found.runs().size()) {
            notes.add(
                    "Left out: the server's results in "
                            + found.name()
                            + ", since the client's are there too.");
        }
        return kept;
    }
}
