package org.jperftest.recipes.mcast;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jperftest.cli.Cli;
import org.jperftest.cli.Guide;
import org.jperftest.cli.Interrupt;
import org.jperftest.cli.ProgressLine;
import org.jperftest.recipes.IdleWait;
import org.jperftest.report.Json;
import org.jperftest.report.OutputFile;
import org.jperftest.result.ExitStatus;
import org.jperftest.result.Failure;
import org.jperftest.result.Problem.Kind;
import org.jperftest.verbs.CloseStack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code jperftest mcast}. */
@Command(
        name = "mcast",
        mixinStandardHelpOptions = true,
        sortOptions = false,
        description = "Sends to or receives from many multicast groups on one queue pair.")
@Guide(
        examples = {
            "{} -m 239.1.1.1 -C 1000 # on each receiver",
            "{} -m 239.1.1.1 -C 1000 -s # on the sender"
        },
        common = "-m -s -C -S -b",
        groups = {
            "Length and pace: -D --run_infinitely --rate --settle --timeout",
            "Files: --segment --json"
        })
public final class McastCommand implements Callable<Integer> {
    private record CountsFile(
            int format,
            String tool,
            boolean passed,
            boolean interrupted,
            String device,
            boolean software,
            List<GroupCounts> groups) {}

    @Mixin private final McastOptions options = new McastOptions();

    @SuppressWarnings("NullAway.Init")
    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() {
        options.check();
        OutputFile json = options.json == null ? null : OutputFile.checked(options.json);
        requireDistinctFiles();
        BooleanSupplier interrupted = Interrupt.watch();
        try (var owned = new CloseStack()) {
            var run = new McastRun(options, openSegments(owned), interrupted);
            MulticastGroups groups =
                    owned.push(
                            MulticastGroups.join(
                                    options.bind,
                                    options.groups,
                                    options.timeout,
                                    options.send ? null : run::deliver));
            groups.requireFits(options.testMessageBytes());
            err().printf(
                            "Joined %d group(s) on queue pair %#x of %s%s.%n",
                            options.groups.size(),
                            groups.queuePair(),
                            groups.device().name(),
                            groups.device().software() ? ", a software device" : "");
            err().flush();
            boolean whole = true;
            Failure brokeOff = null;
            try (var _ =
                    new ProgressLine(
                            err(), () -> run.messages() + (options.send ? " sent" : " received"))) {
                whole = options.send ? run.send(groups) : run.receive(groups);
            } catch (RuntimeException e) {
                brokeOff = Failure.of(e);
            }
            List<GroupCounts> counts =
                    whole || options.send
                            ? groups.counts()
                            : groups.counts().stream()
                                    .map(group -> group.expecting(options.messagesPerGroup()))
                                    .toList();
            printTable(counts);
            printNotices(counts, whole, groups.strays());
            Failure failure = verdict(counts, brokeOff);
            if (failure == null && !options.send && sum(counts, GroupCounts::received) > 0) {
                err().println(passed(counts));
            }
            int exit = failure == null ? ExitStatus.PASSED.code() : Cli.print(failure, err());
            if (json != null) {
                try {
                    json.write(
                            Json.write(
                                    new CountsFile(
                                            1,
                                            "mcast",
                                            failure == null,
                                            interrupted.getAsBoolean(),
                                            groups.device().name(),
                                            groups.device().software(),
                                            counts)));
                } catch (Failure unwritten) {
                    int code = Cli.print(unwritten, err());
                    // A full disk must not hide damaged data.
                    return failure == null ? code : exit;
                }
            }
            return exit;
        }
    }

    private void requireDistinctFiles() {
        var outputs = new ArrayList<Path>();
        var inputs = new ArrayList<Path>();
        (options.send ? inputs : outputs).addAll(options.segmentFiles().values());
        if (options.json != null) {
            outputs.add(options.json);
        }
        OutputFile.requireDistinct(outputs, inputs);
    }

    private Map<Integer, SegmentFile> openSegments(CloseStack owned) {
        Map<Integer, SegmentFile> segments = new HashMap<>();
        options.segmentFiles()
                .forEach(
                        (group, path) ->
                                segments.put(
                                        group,
                                        owned.push(
                                                options.send
                                                        ? SegmentFile.forReading(path)
                                                        : SegmentFile.forWriting(path))));
        return segments;
    }

    private void printTable(List<GroupCounts> counts) {
        PrintWriter out = spec.commandLine().getOut();
        int width = counts.stream().mapToInt(group -> group.group().length()).max().orElseThrow();
        String row =
                "%-"
                        + width
                        + "s %10s %12s %10s"
                        + (options.send ? "" : " %8s %8s %10s %9s %8s")
                        + "%n";
        out.printf(
                row,
                "group",
                options.send ? "sent" : "received",
                "messages/s",
                "Mb/s",
                "senders",
                "lost",
                "duplicated",
                "reordered",
                "corrupt");
        for (GroupCounts group : counts) {
            double rate = group.messagesPerSecond();
            double megabits =
                    rate * group.bytes() / Math.max(1, group.messages()) * Byte.SIZE / 1e6;
            out.printf(
                    row,
                    group.group(),
                    group.messages(),
                    "%.1f".formatted(rate),
                    "%.3f".formatted(megabits),
                    group.senders(),
                    group.lost(),
                    group.duplicated(),
                    group.reordered(),
                    group.corrupt());
        }
        out.flush();
    }

    private void printNotices(List<GroupCounts> counts, boolean whole, long strays) {
        if (options.sizeOverrulesLength()) {
            err().println("-S 0 only joins and leaves, whatever -C, -D or --run_infinitely say.");
        }
        if (!whole) {
            err().printf(
                            "Stopped short of %d per group: no new message for %s.%n",
                            options.messagesPerGroup(), new IdleWait(options.timeout).limit());
        }
        long unsequenced = sum(counts, GroupCounts::unsequenced);
        if (unsequenced > 0) {
            err().printf(
                            "%d messages had no sequence check, as mckey's cannot: gaps and"
                                    + " duplicates among them are not seen.%n",
                            unsequenced);
        }
        if (strays > 0) {
            err().printf("%d datagrams were for no joined group, and were left out.%n", strays);
        }
    }

    /** Damage outranks whatever broke the run off after it. */
    private @Nullable Failure verdict(List<GroupCounts> counts, @Nullable Failure brokeOff) {
        String damaged = names(counts, group -> group.corrupt() > 0);
        if (!damaged.isEmpty()) {
            if (brokeOff != null) {
                Cli.print(brokeOff, err());
            }
            return new Failure(
                    ExitStatus.DAMAGED,
                    "Messages for " + damaged + " were damaged, or belong to another group.",
                    "check the adapter's error counters; on InfiniBand, use groups that differ in"
                            + " their low 28 bits.");
        }
        String silent = names(counts, group -> group.messages() == 0);
        if (brokeOff != null || silent.isEmpty() || options.messagesPerGroup() == 0) {
            return brokeOff;
        }
        return options.send
                ? Failure.of(
                        Kind.STALL,
                        "Nothing was sent to " + silent + ".",
                        "start the program that writes its segment, or raise --timeout.")
                : Failure.of(
                        Kind.STALL,
                        "Nothing arrived for " + silent + ".",
                        "start a sender within --timeout, on the same network (-b), and check that"
                                + " the switches forward multicast.");
    }

    /** A receiver's verdict line. Only a test message has contents that a receiver can know. */
    static String passed(List<GroupCounts> counts) {
        long bytes = sum(counts, GroupCounts::bytes);
        long compared = sum(counts, GroupCounts::bytesCompared);
        long received = sum(counts, GroupCounts::received);
        String messages =
                sum(counts, GroupCounts::unsequenced) == received
                        ? "%,d messages without sequence numbers".formatted(received)
                        : "%,d messages (%,d lost, %,d duplicated, %,d reordered)"
                                .formatted(
                                        received,
                                        sum(counts, GroupCounts::lost),
                                        sum(counts, GroupCounts::duplicated),
                                        sum(counts, GroupCounts::reordered));
        if (compared == bytes) {
            return "Validation passed: " + messages + ", every byte compared.";
        }
        String why = " (a receiver cannot know what mckey, a segment or a program sends).";
        return compared == 0
                ? "Not validated: " + messages + ", no byte compared" + why
                : "Validation passed: %s, %d%% of their bytes compared%s"
                        .formatted(messages, 100 * compared / bytes, why);
    }

    private static long sum(List<GroupCounts> counts, ToLongFunction<GroupCounts> field) {
        return counts.stream().mapToLong(field).sum();
    }

    private static String names(List<GroupCounts> counts, Predicate<GroupCounts> which) {
        return String.join(", ", counts.stream().filter(which).map(GroupCounts::group).toList());
    }

    private PrintWriter err() {
        return spec.commandLine().getErr();
    }
}
