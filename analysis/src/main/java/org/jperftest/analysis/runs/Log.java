package org.jperftest.analysis.runs;

import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log line by line, and takes off what launchers and CI put before each. Prefixes are
 * learnt from the text, and not listed, because every launcher has its own and perftest's own lines
 * look like some: {@code GID: 00:00}.
 */
final class Log {
    /**
     * A line with single spaces.
     *
     * @param date the last one that the log gave, up to and including this line
     */
    record Line(int number, String text, @Nullable Instant date) {}

    private static final int LONGEST_LINE = 4096;
    private static final int MOST_PREFIXES = 20_000;
    private static final int LONGEST_PREFIX = 200;
    private static final Pattern NOISE = Pattern.compile("\u001b\\[[0-9;?]*[a-zA-Z]|\\^C|\\uFEFF");

    /** A row of a Markdown table. Its bars, escapes and emphasis mean nothing to us. */
    private static final Pattern BARS = Pattern.compile("(?:[^|]*+\\|){3}");

    /** The look-arounds keep the bytes of a GID from passing for a time. */
    private static final Pattern TIMESTAMP =
            Pattern.compile(
                    "\\[?(?<![\\d:])(?:(?<day>\\d{4}-\\d\\d-\\d\\d)[T ]|\\p{Lu}\\p{Ll}{2} \\d\\d?"
                        + " )?(?<time>\\d\\d:\\d\\d:\\d\\d)(?:[.,]\\d+)?(?<zone>Z|[+-]\\d\\d:?\\d\\d)?(?!:?\\d)]?:?(?:"
                        + " \\d\\d[OE]\\+?)? ?"); // GitLab numbers its streams.

    private static final int LONGEST_DAY = "[2027-01-04T".length();
    private static final Pattern UPTIME = Pattern.compile("\\[ ?\\d+\\.\\d+] ?");

    /** A line that the date command wrote. */
    private static final Pattern DATE_LINE =
            Pattern.compile("\\w{3} (\\w{3} \\d\\d? [\\d:]{8} \\w+ \\d{4})");

    private static final DateTimeFormatter DATE_FORMAT =
            DateTimeFormatter.ofPattern("MMM d HH:mm:ss z yyyy", Locale.US);

    private static final String DASHES = "-".repeat(30);
    private static final Pattern RANK = Pattern.compile("\\[?(?:[^]]*,)?(\\d+)]?(?:<stdout>)?:?");

    private Set<String> prefixes = Set.of();

    /** Their lengths, the longest first. */
    private int[] lengths = {};

    private @Nullable Instant date;
    private String lastStamp = "";

    private Log() {}

    /** Passes on each line with its prefix, which may be empty. */
    static void read(Path file, BiConsumer<String, Line> action) throws IOException {
        var log = new Log();
        log.learnPrefixes(file);
        log.date = null;
        log.lastStamp = "";
        TextFile.forEachLine(
                file,
                LONGEST_LINE,
                (raw, number) -> {
                    if (raw.isEmpty()) {
                        return;
                    }
                    String text = log.plain(raw);
                    String prefix = log.prefixOf(text);
                    action.accept(
                            prefix,
                            new Line(number, text.substring(prefix.length()).strip(), log.date));
                });
    }

    /** Words that begin only one line are no prefix, but a message that lacks its line end. */
    private void learnPrefixes(Path file) throws IOException {
        var lines = new HashMap<String, Integer>();
        TextFile.forEachLine(
                file,
                LONGEST_LINE,
                (raw, _) -> {
                    if (raw.contains(DASHES) || raw.contains("#bytes")) {
                        String text = plain(raw);
                        int at = landmark(text);
                        if (at > 0 && at <= LONGEST_PREFIX) {
                            lines.merge(text.substring(0, at).strip(), 1, Integer::sum);
                        }
                        if (lines.size() > MOST_PREFIXES) {
                            throw UnusableFile.broken(
                                    "has more than the limit of 20,000 different prefixes before"
                                            + " its lines");
                        }
                    }
                });
        adopt(lines.keySet());
        if (lines.containsValue(1)) {
            lines.clear();
            TextFile.forEachLine(
                    file,
                    LONGEST_LINE,
                    (raw, _) -> lines.merge(prefixOf(plain(raw)), 1, Integer::sum));
            lines.values().removeIf(count -> count < 2);
            adopt(lines.keySet());
        }
    }

    /** Where perftest's line of dashes or table header starts, or -1. A prefix stands before it. */
    private static int landmark(String text) {
        int dashes = text.length();
        while (dashes > 0 && text.charAt(dashes - 1) == '-') {
            dashes--;
        }
        return text.endsWith(DASHES) ? dashes : text.indexOf("#bytes #iterations");
    }

    private void adopt(Set<String> learnt) {
        prefixes = new HashSet<>(learnt);
        lengths =
                prefixes.stream()
                        .map(String::length)
                        .filter(length -> length > 0)
                        .distinct()
                        .sorted(Comparator.reverseOrder())
                        .mapToInt(Integer::intValue)
                        .toArray();
    }

    /** As a whole word, so that node1 does not take the lines of node10. */
    private String prefixOf(String text) {
        for (int length : lengths) {
            boolean endsAWord =
                    text.length() == length
                            || (text.length() > length
                                    && (text.charAt(length) == ' '
                                            || !Character.isLetterOrDigit(
                                                    text.charAt(length - 1))));
            if (endsAWord && prefixes.contains(text.substring(0, length))) {
                return text.substring(0, length);
            }
        }
        return "";
    }

    /** Without colours, markup and timestamp. Each pattern is tried only where it could match. */
    private String plain(String raw) {
        String line = raw;
        if (line.indexOf('\u001b') >= 0 || line.indexOf('^') >= 0 || line.indexOf('\uFEFF') >= 0) {
            line = NOISE.matcher(line).replaceAll("");
        }
        if (line.indexOf('|') >= 0 && BARS.matcher(line).lookingAt()) {
            line = line.replace('|', ' ').replaceAll("[\\\\*`]", "");
        }
        line = withSingleSpaces(line);
        int clock = clock(line);
        if (clock >= 0) {
            Matcher stamp =
                    TIMESTAMP
                            .matcher(line)
                            .useTransparentBounds(true)
                            .region(
                                    Math.max(clock - LONGEST_DAY, 0),
                                    Math.min(line.length(), LONGEST_PREFIX));
            if (stamp.find()) {
                noteDate(line, stamp);
                line = (line.substring(0, stamp.start()) + line.substring(stamp.end())).strip();
            }
        }
        Matcher uptime = line.startsWith("[") ? UPTIME.matcher(line) : null;
        if (uptime != null && uptime.lookingAt()) {
            line = line.substring(uptime.end());
        }
        // mpirun tags the two streams of one process apart.
        return line.replace("]<stderr>", "]<stdout>");
    }

    private static String withSingleSpaces(String line) {
        char[] text = line.toCharArray();
        int length = 0;
        for (char c : text) {
            boolean space = c == ' ' || c == '\t' || (c >= 0xa0 && Character.isSpaceChar(c));
            if (!space || (length > 0 && text[length - 1] != ' ')) {
                text[length++] = space ? ' ' : c;
            }
        }
        return new String(text, 0, length).strip();
    }

    /** Where a time of day may begin, or -1. */
    private static int clock(String line) {
        for (int at = line.indexOf(':', 2);
                at >= 0 && at < LONGEST_PREFIX;
                at = line.indexOf(':', at + 1)) {
            if (line.startsWith(":", at + 3)) {
                return at - 2;
            }
        }
        return -1;
    }

    /** Many lines share a second, and parsing a date takes longer than all else in a line. */
    private void noteDate(String line, Matcher stamp) {
        String upToSecond = line.substring(stamp.start(), stamp.end("time"));
        if (!upToSecond.equals(lastStamp)) {
            Instant found = date(line, stamp);
            date = found == null ? date : found;
            // What the date command wrote has its year after the time.
            lastStamp = stamp.group("day") == null ? "" : upToSecond;
        }
    }

    private static @Nullable Instant date(String line, Matcher stamp) {
        try {
            Matcher whole = DATE_LINE.matcher(line);
            if (whole.matches()) {
                return ZonedDateTime.parse(whole.group(1), DATE_FORMAT).toInstant();
            }
            String zone = stamp.group("zone");
            return stamp.group("day") == null
                    ? null
                    : LocalDateTime.parse(stamp.group("day") + "T" + stamp.group("time"))
                            .toInstant(zone == null ? ZoneOffset.UTC : ZoneOffset.of(zone));
        } catch (DateTimeException e) {
            return null;
        }
    }

    /** Who wrote the lines with this prefix, such as {@code node1} or {@code rank 3}. */
    static String label(String prefix) {
        Matcher rank = RANK.matcher(prefix);
        return rank.matches()
                ? "rank " + rank.group(1)
                : prefix.replaceAll("^[>#*/ ]+|[:|> ]+$", "").replaceFirst("^\\[([^]]*)]$", "$1");
    }
}
