package org.jperftest.analysis.runs;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The lines that one process wrote into a log, without what launchers and CI put before them.
 *
 * @param label who wrote them, such as {@code node1} or {@code rank 3}; empty if the log does not
 *     say
 */
record Log(String label, List<Line> lines) {
    /**
     * A line with single spaces.
     *
     * @param date the last one that the log gave, up to and including this line
     */
    record Line(int number, String text, @Nullable Instant date) {}

    private static final int LONGEST_PREFIX = 200;
    private static final Pattern NOISE = Pattern.compile("\u001b\\[[0-9;?]*[a-zA-Z]|\\^C");
    private static final Pattern SPACES = Pattern.compile("\\h+");

    /** The look-arounds keep the bytes of a GID from passing for a time. */
    private static final Pattern TIMESTAMP =
            Pattern.compile(
                    "\\[?(?<![\\d:])(?:(?<day>\\d{4}-\\d\\d-\\d\\d)[T ]|\\p{Lu}\\p{Ll}{2} \\d\\d?"
                        + " )?(?<time>\\d\\d:\\d\\d:\\d\\d)(?:[.,]\\d+)?(?<zone>Z|[+-]\\d\\d:?\\d\\d)?(?!:?\\d)]?:?(?:"
                        + " \\d\\d[OE]\\+?)? ?" // GitLab numbers its streams.
                            + "|^\\[ ?\\d+\\.\\d+] ?");

    /** A line that the date command wrote. */
    private static final Pattern DATE_LINE =
            Pattern.compile("\\w{3} (\\w{3} \\d\\d? [\\d:]{8} \\w+ \\d{4})");

    private static final DateTimeFormatter DATE_FORMAT =
            DateTimeFormatter.ofPattern("MMM d HH:mm:ss z yyyy", Locale.US);

    /** How perftest's lines of dashes and table headers start. What stands before is a prefix. */
    private static final Pattern LANDMARK = Pattern.compile("(?<!-)-{30,}+$|#bytes #iterations");

    private static final Pattern RANK = Pattern.compile("\\[?(?:[^]]*,)?(\\d+)]?(?:<stdout>)?:?");

    /**
     * Sorts the lines by their prefix. Prefixes are learnt from the text, and not listed, because
     * every launcher has its own and perftest's own lines look like some: {@code GID: 00:00}.
     */
    static List<Log> split(String text) {
        List<Line> lines = undated(text);
        List<String> prefixes = prefixes(lines);
        var logs = new LinkedHashMap<String, Log>();
        for (Line line : lines) {
            String prefix =
                    prefixes.stream().filter(one -> begins(line, one)).findFirst().orElse("");
            String rest = line.text().substring(prefix.length()).strip();
            logs.computeIfAbsent(prefix, _ -> new Log(label(prefix), new ArrayList<>()))
                    .lines()
                    .add(new Line(line.number(), rest, line.date()));
        }
        return List.copyOf(logs.values());
    }

    private static List<Line> undated(String text) {
        var lines = new ArrayList<Line>();
        Instant date = null;
        for (String raw : NOISE.matcher(text).replaceAll("").lines().toList()) {
            String line = SPACES.matcher(raw).replaceAll(" ").strip();
            Matcher stamp =
                    TIMESTAMP.matcher(line).region(0, Math.min(line.length(), LONGEST_PREFIX));
            if (stamp.find()) {
                Instant found = date(line, stamp);
                date = found == null ? date : found;
                line = (line.substring(0, stamp.start()) + line.substring(stamp.end())).strip();
            }
            // mpirun tags the two streams of one process apart.
            lines.add(new Line(lines.size() + 1, line.replace("]<stderr>", "]<stdout>"), date));
        }
        return lines;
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

    /** Longest first. Words that begin only one line are a message that lacks its line end. */
    private static List<String> prefixes(List<Line> lines) {
        var candidates = new HashSet<String>();
        for (Line line : lines) {
            Matcher landmark = LANDMARK.matcher(line.text());
            if (landmark.find() && landmark.start() > 0 && landmark.start() <= LONGEST_PREFIX) {
                candidates.add(line.text().substring(0, landmark.start()).strip());
            }
        }
        return candidates.stream()
                .filter(
                        prefix ->
                                lines.stream()
                                        .filter(line -> begins(line, prefix))
                                        .skip(1)
                                        .findAny()
                                        .isPresent())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** As a whole word, so that node1 does not take the lines of node10. */
    private static boolean begins(Line line, String prefix) {
        String text = line.text();
        return text.startsWith(prefix)
                && (text.length() == prefix.length()
                        || !Character.isLetterOrDigit(prefix.charAt(prefix.length() - 1))
                        || text.charAt(prefix.length()) == ' ');
    }

    private static String label(String prefix) {
        Matcher rank = RANK.matcher(prefix);
        return rank.matches()
                ? "rank " + rank.group(1)
                : prefix.replaceAll("^[>#*/ ]+|[:|> ]+$", "").replaceFirst("^\\[([^]]*)]$", "$1");
    }
}
