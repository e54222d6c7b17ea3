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

    /** One of our errors may have this many lines before its remedy. */
    private static final int LONGEST_ERROR = 12;

    /** What a line is about, if not a table or a banner. */
    enum Topic {
        NONE,
        /** perftest or a launcher gave up, which may be before the run's title. */
        GAVE_UP,
        /** Damage, or our own error. It follows the closing dashes of its run. */
        VERDICT,
        /** The run measured soundly, but missed a limit. */
        LIMIT
    }

    private static final Phrases DAMAGE =
            new Phrases(
                    "Validation FAILED",
                    "VALIDATION: FAILED",
                    "Error: Messages were damaged or lost");

    private static final Phrases LIMIT =
            new Phrases(
                    "Error: BW result is below",
                    "Error: Msg rate is below",
                    "Error: Missed --m",
                    "Error: The |.* is below the limit of");

    /** What perftest was at when it says "Couldn't", "Unable to" or "Failed to". */
    private static final String STEP =
            "(?!destroy|deallocate|deregister).{0,50}?\\b(?:[MPT][RD]|AH|R?CQs?|QPs?|Qp|SRQ|XRC|HCA|IB"
                + " |RDMA[ _]CM|RDMA contexts|rdma(?:_[cs]|"
                + " resources)|M(?:ulti)?[cC]ast|U?MAD|DMAH|CUDA|ROCm|GPU context|socket"
                + " connection|socket/|Infiniband/RoCE|run_iter|post (?:send|recv|receive)|work"
                + " buf|hugepage|completion channel|comm struct|context for the device|query"
                + " (?:port|device)|init memory|negotiate parameters|between (?:server|client)"
                + " and|listen to port|connect to [\\w.:-]+:\\d+$|connect \\(retries|set the link"
                + " layer|allocate context|create mr|payload file|source address|CM node|UD"
                + " connection|qp_timeout|validation (?:context|kernel)|stopping"
                + " validation|PAD|dek|mkey|Eth MTU|dynamic polling)";

    private static final Phrases GAVE_UP =
            new Phrases(
                    "Couldn't |" + STEP,
                    "Unable to |" + STEP,
                    "ailed to |" + STEP,
                    "Completion with error at",
                    "Failed status |\\d+: wr_id",
                    "Bad wc status",
                    " CQ |(?:failed|error status|ne=|to clean credit failed)",
                    "A completion with |(?:Error|flags mismatch)",
                    "Function ibv_|\\w+ failed",
                    "Error when trying to query |(?:port|EFA)",
                    "OOO unsupported by HCA",
                    " size in |(?:UD|SRD) cannot be greater",
                    "Failed: |(?:margin is not|Unknown rate limit|couldn't acquire cpu)",
                    "not compatible with versions older than",
                    "No IB devices found",
                    "Did not detect devices",
                    "IB device |\\S+ not found",
                    "Port number |\\d+ state is",
                    " exited with Error",
                    "Error occurred |(?:in run_iter|while running(?:!| infinitely))",
                    "Problems with warm up",
                    "Problem in resolving basic address",
                    "Found Incompatibility issue with GID",
                    "Can't produce a report",
                    "Incompatible OOO settings",
                    "VALIDATION: ERROR",
                    "rdma_|(?:bind_addr|listen|resolve_\\w+|create_\\w+|accept|connect) failed",
                    "nexpected CM event",
                    "ethernet_read_|\\w+: Couldn't read",
                    // It refuses options in its parser, and exits there.
                    "Invalid |(?:Command line|Connection type|Atomic type|Minimum \\w+ Limit)",
                    " connection |(?:only|not) possible in",
                    "only |(?:available|valid|supports) (?:on|in|for|) ?(?:BW|bw|READ|SEND)",
                    "vailable only on Latency tests",
                    "feature not available on |(?:READ|WRITE)",
                    "Perftest |(?:still )?doesn't support ",
                    "run_infinitely |(?:does not|exists only|mode is not)",
                    "Duration mode |(?:currently )?doesn't",
                    "Message |(?:Size should be between|size cannot be changed)",
                    " should be between |\\d+ and \\d+$",
                    "please check that DURATION",
                    " must be a multiple of |(?:CQ moderation|(?:receive )?post list)",
                    "Unsupported memory type",
                    "ib_|\\w+_(?:bw|lat): (?:command not found|error while loading|unrecognized)",
                    // Our launchers, which have no remedy on a line of its own.
                    "Error: |.*(?:needs (?:Java \\d|Maven)|must be built, and|Set JAVA_HOME to"
                            + "|The build did not finish|Java cannot run a jar|did not wind down)");

    /**
     * Each phrase is plain text, which is quick to look for, and then after a bar a pattern that
     * must follow it.
     */
    private static final class Phrases {
        private final List<String> texts = new ArrayList<>();
        private final List<Pattern> patterns = new ArrayList<>();

        Phrases(String... phrases) {
            for (String phrase : phrases) {
                String[] parts = (phrase.contains("|") ? phrase : phrase + "|").split("\\|", 2);
                texts.add(parts[0]);
                patterns.add(Pattern.compile(Pattern.quote(parts[0]) + parts[1]));
            }
        }

        boolean anyIn(String line) {
            for (int i = 0; i < texts.size(); i++) {
                if (line.contains(texts.get(i)) && patterns.get(i).matcher(line).find()) {
                    return true;
                }
            }
            return false;
        }
    }

    private final List<Line> lines = new ArrayList<>();
    private @Nullable Line damage;
    private @Nullable Line error;
    private int linesSinceError;

    /** Takes each line of a log in turn. What it finds is not kept until {@link #add}. */
    Topic topic(Line line) {
        String text = line.text();
        linesSinceError++;
        if (DAMAGE.anyIn(text)) {
            error = null;
            return Topic.VERDICT;
        }
        if (LIMIT.anyIn(text)) {
            error = null;
            return Topic.LIMIT;
        }
        // Any program prints "Error:". Ours are those that a remedy follows.
        if (text.contains("Error: ")) {
            error = line;
            linesSinceError = 0;
        }
        if (error != null && linesSinceError <= LONGEST_ERROR && text.contains("Fix: ")) {
            lines.add(error);
            error = null;
            return Topic.VERDICT;
        }
        return GAVE_UP.anyIn(text) ? Topic.GAVE_UP : Topic.NONE;
    }

    void add(Line line) {
        if (damage == null && DAMAGE.anyIn(line.text())) {
            damage = line;
            lines.add(line);
        } else if (lines.size() < MOST_LINES_KEPT) {
            lines.add(line);
        }
    }

    boolean isEmpty() {
        return lines.isEmpty();
    }

    /** The failure that the lines so far describe. They are then forgotten. */
    UnusableFile take(String label, @Nullable Run run) {
        Line first = damage == null ? lines.getFirst() : damage;
        Kind kind = damage == null ? Kind.BROKEN : Kind.DAMAGED;
        String evidence = String.join("\n", lines.stream().map(Line::text).distinct().toList());
        lines.clear();
        damage = null;
        return new UnusableFile(
                        kind,
                        "%s at line %d%s: %s"
                                .formatted(
                                        kind == Kind.BROKEN
                                                ? "shows that its run failed"
                                                : "records damaged data",
                                        first.number(),
                                        label.isEmpty() ? "" : " (" + label + ")",
                                        first.text().replaceFirst("\\.$", "")))
                .about(run, evidence);
    }
}
