package org.jperftest.cluster.launch;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jperftest.analysis.text.Text;
import org.jperftest.result.Failure;

/** Slurm's short form of a list of hosts, such as {@code node[01-16,18],login}. */
public final class HostList {
    private static final Pattern HOST = Pattern.compile("(?:[^,\\[\\]]|\\[[^\\[\\]]*+\\])++");
    private static final Pattern BRACKETS = Pattern.compile("\\[([^\\]]*)\\]");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
    private static final Pattern NUMBERED = Pattern.compile("(.*?)(\\d{1,9})");

    private static final Pattern DIGITS = Pattern.compile("\\d+");

    /** Puts mlx5_2 before mlx5_10. */
    public static final Comparator<String> IN_NUMERIC_ORDER =
            Comparator.<String, String>comparing(
                    name ->
                            DIGITS.matcher(name)
                                    .replaceAll(number -> "%20s".formatted(number.group())));

    private HostList() {}

    /** The hosts, in the list's order. */
    public static List<String> expand(String list) {
        var hosts = new ArrayList<String>();
        List<String> entries = HOST.matcher(list).results().map(match -> match.group()).toList();
        if (entries.isEmpty() || !String.join(",", entries).equals(list)) {
            throw unreadable(list);
        }
        entries.forEach(entry -> expand(entry, list, hosts));
        return hosts;
    }

    private static void expand(String entry, String list, List<String> hosts) {
        Matcher brackets = BRACKETS.matcher(entry);
        if (!brackets.find()) {
            if (hosts.size() == Launch.MAX_RANKS) {
                throw unreadable(list);
            }
            hosts.add(entry);
            return;
        }
        String before = entry.substring(0, brackets.start());
        String after = entry.substring(brackets.end());
        for (String part : brackets.group(1).split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            if (!range.matches()) {
                throw unreadable(list);
            }
            int first = Integer.parseInt(range.group(1));
            int last = Integer.parseInt(requireNonNullElse(range.group(2), range.group(1)));
            if (last < first) {
                throw unreadable(list);
            }
            for (int number = first; number <= last; number++) {
                expand(before + padded(number, range.group(1).length()) + after, list, hosts);
            }
        }
    }

    /** The short form, which {@code sbatch --nodelist} and {@code --exclude} take. */
    public static String compress(Collection<String> hosts) {
        var numbersByPrefix = new LinkedHashMap<String, List<String>>();
        var entries = new ArrayList<String>();
        for (String host : new LinkedHashSet<>(hosts)) {
            Matcher name = NUMBERED.matcher(host);
            if (name.matches()) {
                numbersByPrefix
                        .computeIfAbsent(name.group(1), _ -> new ArrayList<>())
                        .add(name.group(2));
            } else {
                entries.add(host);
            }
        }
        numbersByPrefix.forEach(
                (prefix, numbers) ->
                        entries.add(
                                prefix
                                        + (numbers.size() == 1
                                                ? numbers.getFirst()
                                                : "[" + ranges(numbers) + "]")));
        return String.join(",", entries);
    }

    private static String ranges(List<String> numbers) {
        numbers.sort(comparingInt(String::length).thenComparing(Comparator.naturalOrder()));
        var ranges = new ArrayList<String>();
        int at = 0;
        while (at < numbers.size()) {
            String first = numbers.get(at);
            String last = first;
            while (++at < numbers.size()
                    && numbers.get(at).equals(padded(Integer.parseInt(last) + 1, first.length()))) {
                last = numbers.get(at);
            }
            ranges.add(first.equals(last) ? first : first + "-" + last);
        }
        return String.join(",", ranges);
    }

    private static String padded(int number, int width) {
        String digits = Integer.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    private static Failure unreadable(String list) {
        return Failure.usage(
                "'%s' is not a Slurm host list of at most %d hosts."
                        .formatted(Text.plain(list), Launch.MAX_RANKS),
                "give each rank --rank, --ranks and --coordinator.");
    }
}
