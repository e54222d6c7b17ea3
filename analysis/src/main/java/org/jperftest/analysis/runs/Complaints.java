package org.jperftest.analysis.runs;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jperftest.analysis.runs.Log.Line;
import org.jperftest.analysis.runs.UnusableFile.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a log that say that a run failed. A log has no exit code, so the words are all there
 * is. They are the tools' own phrases, because the rest of a CI log has its errors too.
 */
final class Complaints {
    private static final int MOST_LINES_KEPT = 20;

    private static final Pattern DAMAGE =
            Pattern.compile("Validation FAILED|Error: Messages were damaged or lost");

    /** perftest gives up with one of these, whatever went wrong before. */
    private static final Pattern PERFTEST =
            Pattern.compile(
                    String.join(
                            "|",
                            "Unable to (init the socket connection|set up socket connection"
                                    + "|find the Infiniband|Connect the HCA|perform rdma_"
                                    + "|create (RDMA_CM|rdma|the) resources)",
                            "Couldn't (connect to \\S+:\\d+|listen to port|create IB resources"
                                    + "|get context for the device)",
                            "Failed to (complete run_iter|exchange data between server"
                                    + "|create RDMA CM connection|modify QP \\d+ to)",
                            "Completion with error at",
                            "No IB devices found",
                            "IB device \\S+ not found",
                            "Port number \\d+ state is"));

    private final List<Line> lines = new ArrayList<>();

    /** Whether it comes from perftest. */
    static boolean isPerftests(String line) {
        return PERFTEST.matcher(line).find();
    }

    /** Whether the line at this index is our verdict of damage, or part of one of our errors. */
    static boolean isOurs(List<Line> log, int index) {
        String line = log.get(index).text();
        // Any program prints "Error:". Ours are those that a remedy follows.
        return DAMAGE.matcher(line).find()
                || (line.contains("Error: ")
                        && log.subList(index, Math.min(index + 6, log.size())).stream()
                                .anyMatch(later -> later.text().contains("Fix: ")));
    }

    void add(Line line) {
        if (lines.size() < MOST_LINES_KEPT || DAMAGE.matcher(line.text()).find()) {
            lines.add(line);
        }
    }

    boolean isEmpty() {
        return lines.isEmpty();
    }

    /** The failure that the lines so far describe. They are then forgotten. */
    UnusableFile take(String label, @Nullable Run run) {
        Line damage =
                lines.stream()
                        .filter(line -> DAMAGE.matcher(line.text()).find())
                        .findFirst()
                        .orElse(null);
        Line first = damage == null ? lines.getFirst() : damage;
        String evidence = String.join("\n", lines.stream().map(Line::text).toList());
        lines.clear();
        return new UnusableFile(
                        damage == null ? Kind.BROKEN : Kind.DAMAGED,
                        "%s at line %d%s: %s"
                                .formatted(
                                        damage == null
                                                ? "shows that its run failed"
                                                : "records damaged data",
                                        first.number(),
                                        label.isEmpty() ? "" : " (" + label + ")",
                                        first.text().replaceFirst("\\.$", "")))
                .about(run, evidence);
    }
}
